"""Words live in TOML files, read once and only when they are needed."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from sources.errors import CurateError

Words = dict[str, Any]


def read_vocabulary(path: Path) -> Words:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise CurateError(f"The vocabulary {path} cannot be read: {error}") from None


@cache
def common() -> Words:
    """Names, places and connecting phrases that every family shares."""
    return read_vocabulary(Path(__file__).with_name("common.toml"))
