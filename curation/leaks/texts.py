"""A benchmark's distinct texts, and which of them identify an item."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curation.leaks.items import Item, Role
from curation.leaks.scan.lookup import run_keys
from curation.text.words import ROW_END, Words, pack, split

_PASSAGE_CHARACTERS, _OWN_CHARACTERS = 180, 12


class Texts(NamedTuple):
    """The benchmark's distinct texts, as one run of words."""

    strings: list[str]
    owners: list[list[int]]  # The items that have each text.
    roles: np.ndarray
    stock: np.ndarray  # Whether the text is an instruction or option list that identifies no item.
    words: Words
    offsets: np.ndarray
    text_of: np.ndarray  # By word.
    origins: np.ndarray  # The byte at which each text starts.

    def run_keys(self, size: int, hashes: np.ndarray | None = None) -> np.ndarray:
        return run_keys(self.words.hashes[:-1] if hashes is None else hashes, self.text_of, size)


def distinct_texts(items: Sequence[Item], many: int) -> Texts:
    owners: defaultdict[str, list[int]] = defaultdict(list)
    roles: dict[str, Role] = {}
    for number, item in enumerate(items):
        for text, role in item.texts.items():
            owners[text].append(number)
            roles[text] = min(role, roles.get(text, role))
    shared = {text for text, having in owners.items() if len(having) >= many}
    shared |= {
        text
        for text, having in owners.items()
        if 1 < len(having) < many and roles[text] >= Role.OTHER and len({items[n].main_text for n in having}) > 1
    }
    stock = shared.copy()
    for item in items:
        if not shared.isdisjoint(item.texts):
            _settle(item, shared, stock, roles)

    packed, rows = pack(owners)
    words, offsets = split(packed, rows)
    return Texts(
        list(owners),
        list(owners.values()),
        np.array(list(roles.values()), int),
        np.array([text in stock for text in owners], bool),
        words,
        offsets,
        np.repeat(np.arange(rows, dtype=np.int32), np.diff(offsets)),
        np.r_[0, np.flatnonzero(packed == ROW_END) + 1],
    )


def _settle(item: Item, shared: set[str], stock: set[str], roles: dict[str, Role]) -> None:
    """Decide what identifies an item, some of whose texts others have too."""
    asked = [text for text, role in item.texts.items() if role < Role.OTHER]
    own = max((text for text in item.texts if text not in shared), key=len, default="")
    if len(own) < _OWN_CHARACTERS:  # The item is simply repeated.
        stock.discard(item.main_text)
    # A passage with many questions on it.
    stock -= {text for text in asked if item.texts[text] == Role.MAIN and len(text) >= _PASSAGE_CHARACTERS}
    if own and stock.issuperset(asked):  # As in "Which of these is true?", where the options are the item.
        roles[own] = Role.MAIN
