"""Hundreds of subjects, things to claim about them, and the sentences that make those claims."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec

from generators.banks import bank
from generators.toolkit.dice import Dice
from generators.toolkit.generator import F, Scene
from generators.toolkit.grammar import capital
from generators.toolkit.pen import Pen
from generators.toolkit.predicates import Predicate, predicate
from generators.toolkit.short import Short
from generators.toolkit.vocabulary import Words, common
from sources.record import Content

_TRADES = ("Group", "Partners", "Holdings", "Ltd", "International", "& Co", "Associates")
_NUMBERS = {"n": (3, 48), "big": (100, 990), "number": (100, 9900), "year": (1950, 2023)}
_SHARED_POOLS = {"given": "given_names", "surname": "surnames", "brand": "brands"}


def drawn(dice: Dice, pool: str) -> str:
    """A city, a person, a sum of money or the like."""
    if pool in _NUMBERS:
        return str(dice.between(*_NUMBERS[pool]))
    match pool:
        case "person":
            return dice.person()
        case "company":
            return dice.company(_TRADES)
        case "ref":
            return dice.reference()
        case "money":
            return f"{dice.pick(common()['currencies'])}{dice.between(20, 2000, 5):,}"
        case "title":
            return f"The {drawn(dice, 'adjective')} {drawn(dice, 'noun')}"
    return dice.pick(common()[_SHARED_POOLS[pool]] if pool in _SHARED_POOLS else bank("subjects")["pools"][pool])


class Fillers(dict[str, Any]):
    """Slots that draw a value from the pool of their name when first used. `city2` is a city other than `city`."""

    def __init__(self, dice: Dice, **fixed: Any) -> None:
        super().__init__(fixed)
        self._dice = dice

    def __missing__(self, slot: str) -> str:
        while (value := drawn(self._dice, slot.removesuffix("2"))) in self.values():
            pass
        self[slot] = value
        return value


class Claim(msgspec.Struct, frozen=True):
    thing: str
    trait: str
    value: str

    def but(self, **changes: str) -> "Claim":
        return msgspec.structs.replace(self, **changes)


def verdict(claim: Claim, known: Sequence[Claim]) -> bool | None:
    """Whether what is known makes the claim true or false. None if it does neither."""
    value = value_of(claim, known)
    return None if value is None else value == claim.value


def value_of(asked: Claim, known: Sequence[Claim]) -> str | None:
    return next((each.value for each in known if (each.thing, each.trait) == (asked.thing, asked.trait)), None)


class AboutSubjects(Short[F]):
    """A short family whose subjects are those of the bank."""

    @cached_property
    def domains(self) -> Mapping[str, Words]:
        return {name: kind | {"it": name} for kind in bank("subjects")["kinds"].values() for name in kind["subjects"]}


def things(scene: Scene, size: int) -> list[str]:
    """Different names for things of the scene's subject."""
    subject = scene.domain["it"]
    slots = {"subject": subject, "Title": subject.title()}
    return _different(size, lambda: scene.pick(scene.domain["names"]).format_map(Fillers(scene, **slots)))


def values(scene: Scene, trait: str, size: int) -> list[str]:
    """Different values of one trait."""
    about = scene.domain["traits"][trait]
    source, unit = about["values"], about.get("unit", "")

    def one() -> str:
        if isinstance(source, str):
            return drawn(scene, source)
        if isinstance(source[0], str):
            return scene.pick(source)
        number = scene.between(*source)
        return f"${number:,}" if unit == "$" else f"{number:{',' if unit or number > 2100 else ''}} {unit}".rstrip()

    return _different(size, one)


def claims(scene: Scene, thing: str, size: int) -> list[Claim]:
    """Claims about different traits of one thing."""
    return [Claim(thing, trait, values(scene, trait, 1)[0]) for trait in scene.sample(scene.domain["traits"], size)]


def shared_out(scene: Scene, about: Sequence[Claim], rival: str) -> list[Claim]:
    """The claims, half of the time made of the rival, so that length does not tell which thing is asked about."""
    return [claim.but(thing=rival) for claim in about] if scene.chance() else list(about)


def _different(size: int, draw: Callable[[], str]) -> list[str]:
    found: dict[str, None] = {}
    while len(found) < size:
        found[draw()] = None
    return list(found)


def saying_of(pen: Pen, claim: Claim) -> Predicate:
    sayings = pen.usable(pen.domain["traits"][claim.trait]["says"])
    plain = [saying for saying in sayings if "{x}" not in saying] or pen.domain["traits"][claim.trait]["says"][:1]
    return predicate(pen.say(pen.pick(plain), v=claim.value))


def clause(pen: Pen, claim: Claim, name: str = "") -> str:
    """The claim as a sentence with no full stop, which calls the thing by `name` if one is given."""
    saying, name = pen.wording(pen.domain["traits"][claim.trait]["says"]), name or claim.thing
    if "{x}" not in saying:
        return f"{name} {predicate(pen.say(saying, v=claim.value)).does}"
    return pen.say(saying.replace("{V}", "{v}"), x=name, v=claim.value)


def question(pen: Pen, claim: Claim) -> str:
    """The question to which the claim's value is the answer."""
    return pen.say(pen.domain["traits"][claim.trait]["asks"], x=claim.thing)


def claim_slots(pen: Pen, claim: Claim) -> dict[str, str]:
    """What a template needs to ask about a claim in any of the usual ways."""
    said = saying_of(pen, claim)
    asked = f"{said.asked(claim.thing)}?"
    return {
        "x": claim.thing, "trait": claim.trait, "wh": question(pen, claim), "claim": f"{claim.thing} {said.does}",
        "question": capital(asked), "lower_question": asked,
    }  # fmt: skip


def aside(pen: Pen, name: str) -> str:
    """A sentence that bears on no trait."""
    return f"{name} {pen.say(pen.domain['asides'])}."


def describe(pen: Pen, known: Sequence[Claim], *more: str) -> Content:
    """The claims as a passage that ends with the sentences `more`. Without those, it is now and then a record."""
    pen = pen.fork()
    named = pen.shuffled(dict.fromkeys(claim.thing for claim in known))
    by_thing = [(thing, [claim for claim in known if claim.thing == thing]) for thing in named]
    if pen.level and not more and pen.chance(0.12):
        records = [{"name": thing} | {claim.trait: claim.value for claim in about} for thing, about in by_thing]
        return records if len(records) > 1 else records[0]
    return pen.passage(*(sentence for thing, about in by_thing for sentence in _sentences(pen, thing, about)), *more)


def _sentences(pen: Pen, thing: str, about: list[Claim]) -> list[str]:
    subject, person = pen.domain["it"], pen.domain.get("person")
    again = [*thing.split(), f"the {subject}"] if person else ["it", "it", f"the {subject}"]
    sentences, name = [], thing
    if subject not in thing.lower():
        if pen.chance():
            sentences.append(pen.say("{thing} is a/an {it}.", thing=thing))
            name = pen.pick(again)
        else:
            name = pen.say("{thing}, a/an {it},", thing=thing)
    while about:
        claim, *about = about
        if about and pen.chance(0.35):
            second, *about = about
            sentences.append(f"{name} {saying_of(pen, claim).does} and {saying_of(pen, second).does}.")
        else:
            sentences.append(clause(pen, claim, name).rstrip(",") + ".")
        name = pen.pick(again)
        if pen.level and pen.chance(0.15):
            sentences.append(aside(pen, name))
    return list(dict.fromkeys(sentences))
