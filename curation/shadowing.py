"""Our packages have ordinary names, so a user's own `trainer.py` or `sources.py` can stand in their way."""

import sys
from pathlib import Path

_PACKAGES = ("generators", "sources", "trainer")


def shadowed(error: ImportError) -> str | None:
    """What to tell the user, if a file of theirs is why the import failed."""
    name = (error.name or "").partition(".")[0]
    theirs = getattr(sys.modules.get(name), "__file__", None) if name in _PACKAGES else None
    if theirs is None or Path(theirs).resolve().parent == Path(__file__).resolve().parents[1] / name:
        return None
    return f"{theirs} hides curate's own package `{name}`. Rename yours, or run from another folder."
