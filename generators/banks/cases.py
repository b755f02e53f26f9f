"""People who want to do something, things that a policy sorts, and sentences that say how a case stands."""

from functools import cache

from generators.banks import bank
from generators.toolkit import Pen
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words, common


@cache
def permits() -> dict[str, Words]:
    return {act: {"act": act, "needs": needs, "bar": bar} for act, (*needs, bar) in bank("permits").items()}


@cache
def policies() -> dict[str, Words]:
    return {
        thing: {"thing": thing, "good": good, "bad": bad, "needs": needs, "bar": bar, "measure": measure}
        for thing, (good, bad, *needs, bar, measure) in bank("policies").items()
    }


def given_name(pen: Pen) -> str:
    return pen.pick(common()["given_names"])


def one_thing(pen: Pen) -> str:
    """Such as "Ana's parcel" or "this parcel"."""
    return pen.say(bank("statements")["things"], name=given_name(pen))


def said(pen: Pen, written: str, holds: bool) -> str:
    """The predicate, or one of its denials. It takes as many draws either way, so that twins stay in step."""
    forms = predicate(written)
    denial, in_other_words = pen.pick(forms.denials), pen.chance(0.4)
    return forms.does if holds else forms.opposite if forms.opposite and in_other_words else denial


def stated(pen: Pen, who: str, *facts: tuple[str, bool]) -> str:
    """One sentence that says whether each predicate holds. Its "and" or "but" gives no hint of the answer."""
    *firsts, last = [said(pen, *fact) for fact in facts]
    says = f"{', '.join(firsts)} and {last}" if firsts else last
    return pen.say(bank("statements")["known"], who=who, says=says)


def unknown(pen: Pen, who: str, written: str) -> str:
    """A sentence that leaves it open whether the predicate holds."""
    return pen.say(bank("statements")["unknown"], who=who, does=predicate(written).does)
