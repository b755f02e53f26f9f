"""Subjects and sentences that the short passages of several families share."""

from functools import cache
from pathlib import Path

from generators.toolkit.vocabulary import Words, read_vocabulary


@cache
def bank(name: str) -> Words:
    return read_vocabulary(Path(__file__).with_name(f"{name}.toml"))
