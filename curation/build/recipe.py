"""What to build. A `Plan` is what a user asks for, in flags or TOML; a `Recipe` is that worked out to counts."""

import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from curation.build import presets
from curation.build.catalog import canonical_name
from sources.errors import CurateError
from sources.own import Own

MAX_ROWS = 10_000_000

Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_ROWS)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=MAX_ROWS)]


class HeldOut(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Records of each public or generated family. A user's own family keeps all of its held-out rows."""

    calibration: Count = 100
    development: Count = 200
    test: Count = 200


class Recipe(msgspec.Struct, frozen=True):
    families: dict[str, int]  # Train records. An own family that is not here gives all that it has.
    seed: int = 0
    own: dict[str, Own] = {}
    held_out: HeldOut = HeldOut()

    @classmethod
    def from_manifest(cls, manifest: Mapping[str, Any]) -> "Recipe":
        return msgspec.convert(manifest["recipe"], cls)

    def with_counts(self, counts: Mapping[str, int]) -> "Recipe":
        """The same recipe with just these families."""
        families = {name: count for name, count in counts.items() if count}
        return Recipe(
            families, self.seed, {name: self.own[name] for name in families if name in self.own}, self.held_out
        )

    def to_toml(self) -> str:
        """As `--recipe` reads it, from any folder."""
        own = {name: _moved(source, Path.cwd()) for name, source in self.own.items()}
        return msgspec.toml.encode(msgspec.structs.replace(self, own=own)).decode()

    def portable(self) -> "Recipe":
        """With paths from the working directory, so that a shared manifest does not tell where that is."""
        own = {
            name: source if "://" in source.path else msgspec.structs.replace(source, path=os.path.relpath(source.path))
            for name, source in sorted(self.own.items())
        }
        return Recipe(dict(sorted(self.families.items())), self.seed, own, self.held_out)


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    preset: str | None = None
    families: dict[str, Amount | None] | list[str] = []
    without: list[str] = []
    rows: Count | None = None
    total: Count | None = None  # Makes every count a weight.
    seed: int = 0
    own: dict[str, Own] = {}
    held_out: HeldOut = HeldOut()

    def recipe(self) -> Recipe:
        named = self.amounts()
        amounts: dict[str, float | None] = dict.fromkeys(self.own)
        if self.preset or not (named or self.own):
            amounts |= _preset(self.preset or presets.DEFAULT)
        amounts |= {name: presets.usual_rows(name) for name in named if name not in amounts}
        if self.rows is not None:
            amounts = dict.fromkeys(amounts, self.rows)
        amounts |= {name: amount for name, amount in named.items() if amount is not None}
        if self.total is not None and not self.preset and self.rows is None and named:
            amounts |= {name: 1 for name in amounts if named.get(name) is None}
        left_out = {canonical_name(name, self.own) for name in self.without}
        amounts = {name: amount for name, amount in amounts.items() if name not in left_out and amount != 0}
        counts = _whole(amounts) if self.total is None else _shares(amounts, self.total)
        own = {name: source for name, source in self.own.items() if name in amounts and counts.get(name) != 0}
        if not (own or any(counts.values())):
            raise CurateError("The mix has no rows. Name at least one family, with a count above 0.")
        return Recipe({name: count for name, count in counts.items() if count}, self.seed, own, self.held_out)

    def amounts(self) -> dict[str, float | None]:
        """The families that are named, each with its count or weight if it has one."""
        for name in self.own:
            _check_own_name(name, self.own)
        pairs = self.families.items() if isinstance(self.families, dict) else map(_name_and_amount, self.families)
        named: dict[str, float | None] = {}
        for name, amount in pairs:
            name = canonical_name(name, self.own)
            named[name] = named.get(name) if amount is None else amount
        return named


def make_recipe(
    families: str | Sequence[str] | Mapping[str, float] = (),
    *,
    file: Path | str | None = None,
    without: str | Sequence[str] = (),
    own: Mapping[str, Own] | None = None,
    **settings: Any,
) -> Recipe:
    """A recipe from a TOML `file`, or from arguments named as its keys, which add to the file's or replace them."""
    plan = _read_plan(Path(file)) if file else Plan()
    plan = msgspec.structs.replace(plan, own=plan.own | dict(own or {}))
    named = [f"{n}:{amount}" for n, amount in families.items()] if isinstance(families, Mapping) else listed(families)
    given = {key: value for key, value in settings.items() if value is not None}
    from_file = [
        name if amount is None or "rows" in given else f"{name}:{amount}" for name, amount in plan.amounts().items()
    ]
    merged = msgspec.structs.asdict(plan) | given
    merged |= {"families": from_file + named, "without": plan.without + listed(without)}
    try:
        return msgspec.convert(merged, Plan).recipe()
    except msgspec.ValidationError as fault:
        raise CurateError(f"The recipe is not valid: {fault}") from None


def _read_plan(file: Path) -> Plan:
    try:
        text = file.read_text("utf-8-sig")
        plan = msgspec.convert(tomllib.loads(text), Plan)
    except FileNotFoundError:
        raise CurateError(f"The recipe {file} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise CurateError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as fault:
        keys = ", ".join(Plan.__struct_fields__)
        raise CurateError(f"{file} is not a valid recipe: {fault}. A recipe is TOML, with the keys {keys}.") from None
    if plan == Plan() and "=" not in text:
        raise CurateError(f"{file} is empty. Give it `families` or a `preset`.")
    return msgspec.structs.replace(plan, own={name: _moved(own, file.parent) for name, own in plan.own.items()})


def _moved(own: Own, folder: Path) -> Own:
    """With a relative path taken from `folder`."""
    return own if "://" in own.path else msgspec.structs.replace(own, path=str(folder / os.path.expanduser(own.path)))


def listed(names: str | Sequence[str]) -> list[str]:
    parts = ",".join([names] if isinstance(names, str) else names).split(",")
    return [part.strip() for part in parts if part.strip()]


def _name_and_amount(text: str) -> tuple[str, float | None]:
    name, colon, amount = text.partition(":")
    try:
        return name, msgspec.convert(float(amount), Amount) if colon else None
    except ValueError:
        raise CurateError(f"{text!r} needs a number from 0 to {MAX_ROWS:,} after its colon, as in trec:2000.") from None


def _preset(name: str) -> dict[str, int]:
    if name.lower() not in presets.PRESETS:
        raise CurateError(f"There is no preset {name!r}. The presets are: {', '.join(presets.PRESETS)}.")
    return presets.PRESETS[name.lower()]


def _check_own_name(name: str, own: Iterable[str]) -> None:
    if not name.strip() or {",", ":"} & set(name):
        raise CurateError(f"Your own family {name!r} needs a name, with no comma or colon in it.")
    try:
        taken = canonical_name(name, [other for other in own if other != name])
    except CurateError:
        return
    raise CurateError(f"Your own family {name!r} has the name of the family {taken}. Rename it, as in --own NAME=PATH.")


def _whole(amounts: Mapping[str, float | None]) -> dict[str, int]:
    for name, amount in amounts.items():
        if amount is not None and amount % 1:
            raise CurateError(f"{name} cannot have {amount} records. To use weights, give a --total as well.")
    return {name: int(amount) for name, amount in amounts.items() if amount is not None}


def _shares(weights: Mapping[str, float | None], total: int) -> dict[str, int]:
    """Whole counts that add up to `total`, the largest remainders rounded up."""
    if unweighted := [name for name, weight in weights.items() if weight is None]:
        raise CurateError(f"With a total, {unweighted[0]} needs a weight, as in --families {unweighted[0]}:1000.")
    whole = sum(filter(None, weights.values()))
    exact = {name: total * weight / whole for name, weight in sorted(weights.items()) if weight}
    rounded_up = sorted(exact, key=lambda name: -(exact[name] % 1))[: total - sum(map(int, exact.values()))]
    return {name: int(share) + (name in rounded_up) for name, share in exact.items()}
