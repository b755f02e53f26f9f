"""Where a user's own rows are: decision records, or a table of texts and labels."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from sources.errors import CurateError
from sources.formats.table import Table
from sources.io.files import find_files
from sources.io.memory import as_paths
from sources.partitions import splits_of_sources, without_split


class Own(Table, kw_only=True):
    """One path or several, and how to read them if they are a table."""

    path: str | list[str]
    licence: str = "Not stated"
    credit: str = "Not stated"

    def __post_init__(self) -> None:
        paths = as_paths(self.path)  # In Python, the rows themselves may stand for a path.
        if not paths:
            raise CurateError("Your own family needs a path, or rows.")
        self.path = paths[0] if len(paths) == 1 else paths

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path

    def at(self, paths: Sequence[str]) -> "Own":
        return msgspec.structs.replace(self, path=paths[0] if len(paths) == 1 else list(paths))


def own_families(specs: Sequence[str], table: Table) -> dict[str, Own]:
    """From arguments of the form `[NAME=]PATH`. The splits of one set become one family, with one set of options."""
    paths: dict[str, list[str]] = {}
    unnamed = []
    for spec in specs:
        if not Path(spec).exists() and (named := re.fullmatch(r"([\w.-]+)=(.+)", spec)):
            paths.setdefault(named[1], []).append(named[2])
        else:
            unnamed.append(spec)
    splits = splits_of_sources([(spec, find_files(spec)) for spec in unnamed] if specs[1:] else [])
    held_out = [spec for spec, found in zip(unnamed, splits, strict=False) if "train" not in found]
    for spec in (spec for spec in unnamed if spec not in held_out):
        if (name := _name_of(spec)) in paths:
            raise CurateError(f"Two of your own families are called {name!r}. Name them, as in --own NAME=PATH.")
        paths[name] = [spec]
    trained = list(paths)
    for spec in held_out:
        stem = without_split(_name_of(spec))
        homes = [name for name in trained if without_split(name) == stem] or ([] if stem else trained)
        paths.setdefault(homes[0] if len(homes) == 1 else _name_of(spec), []).append(spec)
    return {name: Own(path=each, **msgspec.structs.asdict(table)) for name, each in paths.items()}


def _name_of(spec: str) -> str:
    stem = spec.split("@")[0] if spec.startswith("hf://") else Path(spec).resolve().name
    return re.sub(r"[^\w-]+", "_", Path(stem).name.partition(".")[0]).strip("_").lower() or "own"
