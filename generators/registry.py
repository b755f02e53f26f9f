"""Every generated family: ours, and those that installed packages add."""

import re
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pkgutil import iter_modules

import generators.families
from sources.errors import CurateError
from sources.family import About, Family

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


def _load(entry: EntryPoint) -> Family:
    try:
        family = entry.load()
        about = getattr(family, "about", None)
    except Exception as error:
        raise CurateError(f"{_named(entry)} cannot be loaded: {error!r}. Mend or uninstall its package.") from error
    if not (isinstance(about, About) and callable(getattr(family, "groups", None))):
        raise CurateError(f"{_named(entry)} is not a family. Point it at an object with `about` and `groups`.")
    if not re.fullmatch("[a-z][a-z0-9_]*", about.name):
        raise CurateError(f"{_named(entry)} is called {about.name!r}. Use lower-case letters, digits and underscores.")
    return family


def _named(entry: EntryPoint) -> str:
    return f"The {ENTRY_POINTS} entry point {entry.name} = {entry.value!r}"
