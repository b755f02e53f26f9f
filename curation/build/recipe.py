"""What to build. A `Plan` is what a user asks for, in flags or TOML; a `Recipe` is that worked out to counts."""

import os
import tomllib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec.structs import replace

from curation.build import presets
from curation.build.catalog import canonical_name, catalog
from curation.duplicates.settings import THRESHOLD, checked_threshold
from curation.labels.settings import ReviewSettings
from curation.selection.settings import SelectSettings
from curation.teachers.settings import Rewrite
from generators.registry import from_file
from generators.toolkit.levels import at_levels, levels_of
from sources.errors import CurateError
from sources.family import Family
from sources.own import Own

MAX_ROWS = 10_000_000

Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_ROWS)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=MAX_ROWS)]
Aimed = TypeVar("Aimed", bound=msgspec.Struct)
Moved = TypeVar("Moved", "Recipe", "Plan")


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
    dedup: float | bool = THRESHOLD  # The similarity from which a row repeats another, or false to keep repeats.
    levels: dict[int, float] = {}  # Weights for the generated families' train rows. Default: each family's own.
    generators: dict[str, str] = {}  # A user's Python files, by the name of the family that each makes.
    rewrite: Rewrite | None = None
    review: ReviewSettings | None = None
    select: SelectSettings | None = None

    @property
    def threshold(self) -> float | None:
        return (THRESHOLD if self.dedup else None) if isinstance(self.dedup, bool) else checked_threshold(self.dedup)

    def drawn_families(self, data_dir: Path | None) -> dict[str, Family]:
        """The public and generated ones, in order of name."""
        known = catalog(data_dir) | {name: from_file(path) for name, path in self.generators.items()}
        if unknown := self.families.keys() - known.keys() - self.own.keys():
            raise CurateError(f"There is no family {min(unknown)!r}. `curate families` lists them.")
        families = {name: known[name] for name in sorted(self.families.keys() - self.own.keys())}
        offered = {level for family in families.values() for level in levels_of(family)}
        if strays := self.levels.keys() - offered:
            there = (
                f"The levels are {', '.join(map(str, sorted(offered)))}" if offered else "Only generated ones have any"
            )
            raise CurateError(f"No family of the mix has level {min(strays)}. {there}.")
        return {name: at_levels(family, self.levels) for name, family in families.items()}

    def with_counts(self, counts: Mapping[str, int]) -> "Recipe":
        """The same recipe with just these families."""
        families = {name: count for name, count in counts.items() if count}
        own = {name: source for name, source in self.own.items() if name in families}
        generators = {name: path for name, path in self.generators.items() if name in families}
        return replace(self, families=families, own=own, generators=generators)

    def to_toml(self) -> str:
        """As `--recipe` reads it, from any folder."""
        keys = msgspec.to_builtins(_with_paths(self, partial(_from_folder, Path.cwd())), str_keys=True)
        return msgspec.toml.encode({key: value for key, value in keys.items() if value not in (None, {})}).decode()

    def portable(self) -> "Recipe":
        """With paths from the working directory, so that a shared manifest does not tell where that is."""
        ordered = {key: dict(sorted(getattr(self, key).items())) for key in ("families", "own", "levels", "generators")}
        return _with_paths(replace(self, **ordered), os.path.relpath)


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    preset: str | None = None
    families: dict[str, Amount | None] | list[str] = []
    without: list[str] = []
    rows: Count | None = None
    total: Count | None = None  # Makes every count a weight.
    seed: int = 0
    own: dict[str, Own] = {}
    held_out: HeldOut = HeldOut()
    dedup: float | bool = THRESHOLD
    levels: dict[int, Amount] | list[int] = {}
    generators: dict[str, str] = {}
    rewrite: Rewrite | None = None
    review: ReviewSettings | None = None
    select: SelectSettings | None = None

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
        left_out = {self._canonical(name) for name in self.without}
        amounts = {name: amount for name, amount in amounts.items() if name not in left_out and amount != 0}
        counts = _whole(amounts) if self.total is None else _shares(amounts, self.total)
        own = {name: source for name, source in self.own.items() if name in amounts and counts.get(name) != 0}
        if not (own or any(counts.values())):
            raise CurateError("The mix has no rows. Name at least one family, with a count above 0.")
        families = {name: count for name, count in counts.items() if count}
        mixed = [*families, *own]
        return Recipe(
            families,
            self.seed,
            own,
            self.held_out,
            self.dedup,
            self.levels if isinstance(self.levels, dict) else dict.fromkeys(self.levels, 1.0),
            {name: path for name, path in self.generators.items() if name in families},
            self._aimed(self.rewrite, "families", mixed),
            self._aimed(self.review, "drop_flagged", mixed),
            self._aimed(self.select, "families", mixed),
        )

    def amounts(self) -> dict[str, float | None]:
        """The families that are named, each with its count or weight if it has one."""
        for name in (names := [*self.own, *self.generators]):
            _check_own_name(name, names)
        pairs = self.families.items() if isinstance(self.families, dict) else map(_name_and_amount, self.families)
        named: dict[str, float | None] = {}
        for name, amount in pairs:
            name = self._canonical(name)
            named[name] = named.get(name) if amount is None else amount
        return named

    def with_generators(self, folder: Path) -> "Plan":
        """With each family that is named by its Python file under the name that it gives itself."""
        pairs = self.families.items() if isinstance(self.families, dict) else map(_name_and_amount, self.families)
        families, generators = [], dict(self.generators)
        for name, amount in pairs:
            if name.endswith(".py"):
                path = _from_folder(folder, name)
                generators[name := from_file(path).about.name] = path
            families.append(name if amount is None else f"{name}:{amount}")
        return replace(self, families=families, generators=generators)

    def _canonical(self, name: str) -> str:
        return canonical_name(name, [*self.own, *self.generators])

    def _aimed(self, settings: Aimed | None, key: str, mixed: Collection[str]) -> Aimed | None:
        """A stage's settings, with the families that their `key` names spelled as the mix spells them."""
        if settings is None or not isinstance(named := getattr(settings, key), list | tuple):
            return settings
        names = type(named)(map(self._canonical, named))
        if strays := set(names) - set(mixed):
            raise CurateError(f"The recipe's `{key}` names {min(strays)}, which is not in the mix.")
        return replace(settings, **{key: names})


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
    plan = replace(plan, own=plan.own | dict(own or {}))
    named = [f"{n}:{amount}" for n, amount in families.items()] if isinstance(families, Mapping) else listed(families)
    given = {key: value for key, value in settings.items() if value is not None}
    if isinstance(levels := given.get("levels"), str | list) and all(isinstance(level, str) for level in levels):
        given["levels"] = {
            level: 1 if weight is None else weight for level, weight in map(_name_and_amount, listed(levels))
        }
    in_file = [
        name if amount is None or "rows" in given else f"{name}:{amount}" for name, amount in plan.amounts().items()
    ]
    for key in (key for key in ("rewrite", "review", "select") if isinstance(given.get(key), dict)):
        given[key] = (msgspec.to_builtins(getattr(plan, key)) or {}) | given[key]
    merged = msgspec.structs.asdict(plan) | given
    merged |= {"families": in_file + named, "without": plan.without + listed(without)}
    try:
        return msgspec.convert(merged, Plan, str_keys=True).with_generators(Path()).recipe()
    except msgspec.ValidationError as fault:
        raise CurateError(f"The recipe is not valid: {fault}") from None


def _read_plan(file: Path) -> Plan:
    try:
        text = file.read_text("utf-8-sig")
        plan = msgspec.convert(tomllib.loads(text), Plan, str_keys=True)
    except FileNotFoundError:
        raise CurateError(f"The recipe {file} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise CurateError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as fault:
        keys = ", ".join(Plan.__struct_fields__)
        raise CurateError(f"{file} is not a valid recipe: {fault}. A recipe is TOML, with the keys {keys}.") from None
    if plan == Plan() and "=" not in text:
        raise CurateError(f"{file} is empty. Give it `families` or a `preset`.")
    return _with_paths(plan, partial(_from_folder, file.parent)).with_generators(file.parent)


def _with_paths(recipe: Moved, change: Callable[[str], str]) -> Moved:
    """With every path on this machine changed."""

    def changed(path: str) -> str:
        return path if "://" in path else change(path)

    def moved(settings: Aimed | None, key: str) -> Aimed | None:
        path = getattr(settings, key, None)
        return replace(settings, **{key: changed(path)}) if settings and path else settings

    return replace(
        recipe,
        own={name: own.at(list(map(changed, own.paths))) for name, own in recipe.own.items()},
        generators={name: changed(path) for name, path in recipe.generators.items()},
        rewrite=moved(recipe.rewrite, "reader"),
        review=moved(recipe.review, "corrections"),
        select=moved(recipe.select, "target"),
    )


def _from_folder(folder: Path, path: str) -> str:
    return str(folder / os.path.expanduser(path))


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
