"""Every generated family: ours, and those that installed packages add."""

import os
import re
import sys
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import iter_modules
from traceback import extract_tb
from typing import Any

import generators.families
from sources.errors import CurateError
from sources.family import About, Family, stable_hash

ENTRY_POINTS = "curate.families"


def families() -> dict[str, Family]:
    """The families by name. No vocabulary is read until one of them is drawn from."""
    package = generators.families
    ours = (import_module(f"{package.__name__}.{module.name}").FAMILY for module in iter_modules(package.__path__))
    found: dict[str, Family] = {family.about.name: family for family in ours}
    for entry in sorted(entry_points(group=ENTRY_POINTS)):
        family = _load(entry)
        if family.about.name in found:
            raise CurateError(f"{_named(entry)} is a second family called {family.about.name!r}. Rename it.")
        found[family.about.name] = family
    return found


def from_file(path: str | Path) -> Family:
    """Run a user's Python file, and return the family that it calls `FAMILY`."""
    file = Path(os.path.expanduser(path)).resolve()
    spec = spec_from_file_location(f"_curate_family_{stable_hash(file):x}", file)
    if not (file.is_file() and spec and spec.loader):
        raise CurateError(f"There is no Python file {path}. A generator is a .py file that sets FAMILY.")
    # A generator finds its vocabulary through its module.
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
        where = f"{path}, line {lines[-1]}," if lines else path
        raise CurateError(f"{where} cannot be run: {type(error).__name__}: {error}") from error
    if not hasattr(module, "FAMILY"):
        raise CurateError(f"{path} sets no FAMILY. End it with a line such as `FAMILY = Parking()`.")
    return _checked(module.FAMILY, f"FAMILY in {path}")


def _load(entry: EntryPoint) -> Family:
    try:
        family = entry.load()
    except Exception as error:
        raise CurateError(f"{_named(entry)} cannot be loaded: {error!r}. Mend or uninstall its package.") from error
    return _checked(family, _named(entry))


def _checked(family: Any, named: str) -> Family:
    try:
        about = getattr(family, "about", None)
    except Exception as error:
        raise CurateError(f"{named} cannot be loaded: {error!r}.") from error
    if not (isinstance(about, About) and callable(getattr(family, "groups", None))):
        raise CurateError(
            f"{named} is not a family. It must be an instance of a `Generator` that has a `name` and a `summary`, "
            "or any object with `about` and `groups`."
        )
    if not re.fullmatch("[a-z][a-z0-9_]*", about.name):
        raise CurateError(f"{named} is called {about.name!r}. Use lower-case letters, digits and underscores.")
    return family


def _named(entry: EntryPoint) -> str:
    return f"The {ENTRY_POINTS} entry point {entry.name} = {entry.value!r}"
