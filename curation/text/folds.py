"""What each character counts as. The table is shipped, so results do not vary with Python's Unicode version.

To make it again from https://www.unicode.org/Public/security/latest/confusables.txt:

    python -m curation.text.folds confusables.txt
"""

import sys
import unicodedata
from functools import cache
from html.entities import html5
from pathlib import Path
from typing import NamedTuple

import numpy as np

# An entry holds up to three folded characters of 18 bits each, and above them a kind and two marks.
CHAR_BITS, KIND_SHIFT = 18, 54
GAP, INVISIBLE, LETTER, SOLO, STOP, ASKS, NEWLINE = range(7)
IS_CAPITAL = 1 << 58
HAS_SHAPE = 1 << 59  # The second character is what it passes for among Latin letters, as capital eta does for H.
TABLE_SIZE = 0x20000
NAME_BASE, NAME_MASK = 131, (1 << 48) - 1  # For the hashes of the names of entities and commands.

_FILE = Path(__file__).with_name("folds.npz")
# Scripts written without spaces, in which each character counts as a word.
_UNSPACED = ("CJK ", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "THAI", "LAO ", "KHMER", "MYANMAR", "TIBETAN", "YI ")
_FILLERS = "\u115f\u1160\u3164\uffa0"  # Letters by category, but they show as nothing.


class Folds(NamedTuple):
    entries: np.ndarray  # By code point.
    plain: np.ndarray  # By byte: an ASCII letter or digit in lower case, else 0.
    entity_names: np.ndarray  # Sorted hashes of HTML's entity names.
    entity_codes: np.ndarray


@cache
def load() -> Folds:
    with np.load(_FILE) as stored:
        return Folds(*(stored[name] for name in Folds._fields))


def _make(confusables: Path) -> Folds:
    shapes = {}
    for line in confusables.read_text("utf-8-sig").splitlines():
        if line and not line.startswith("#"):
            source, target = ("".join(chr(int(code, 16)) for code in side.split()) for side in line.split(";")[:2])
            shape = _bare(target)
            if not source.isascii() and shape.isascii() and shape.isalpha():
                # The standard files capital I under l, and m under rn.
                shapes[source] = "i" if shape == "l" and source.isupper() else shape.lower().replace("rn", "m")
    entities = sorted((name_hash(name[:-1]), ord(text[0])) for name, text in html5.items() if name.endswith(";"))
    return Folds(
        np.array([_entry(chr(code), shapes) for code in range(TABLE_SIZE)], np.int64),
        np.array([ord(chr(byte).lower()) if bytes([byte]).isalnum() else 0 for byte in range(256)], np.uint8),
        *np.array(entities, np.int64).T.copy(),
    )


def name_hash(name: str) -> int:
    return sum(byte * NAME_BASE**place for place, byte in enumerate(reversed(name.encode()))) & NAME_MASK


def _bare(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", text) if unicodedata.category(char)[0] != "M")


def _entry(char: str, shapes: dict[str, str]) -> int:
    if char in "\n\x85\u2028\u2029":
        return NEWLINE << KIND_SHIFT
    category = unicodedata.category(char)
    if category in ("Mn", "Mc", "Me", "Cf") or char in _FILLERS or (category == "Cc" and not char.isspace()):
        return INVISIBLE << KIND_SHIFT
    bare = _bare(char)
    letters = "".join(filter(str.isalnum, bare))
    if not letters or char in "ʼʻʹ":
        kind = ASKS if set(bare) & set("?؟") else STOP if set(bare) & set('.!:|"“”«»。।۔「」') else GAP
        return kind << KIND_SHIFT
    if unicodedata.name(letters[0], "").startswith(_UNSPACED) and not letters.isdecimal():
        return SOLO << KIND_SHIFT | ord(letters[0])
    folded = "".join(_fold(letter, shapes) for letter in _bare(letters.casefold()))[:3]
    marks = IS_CAPITAL if letters[0].isupper() else 0
    shape = shapes.get(char) or shapes.get(letters, folded)
    if not letters.isascii() and not letters.isdecimal() and shape != folded and len(shape) == len(folded) == 1:
        folded, marks = folded + shape, marks | HAS_SHAPE
    return marks | LETTER << KIND_SHIFT | sum(ord(each) << CHAR_BITS * place for place, each in enumerate(folded))


def _fold(letter: str, shapes: dict[str, str]) -> str:
    if letter.isdecimal():
        return str(unicodedata.decimal(letter))
    return shapes.get(letter) or shapes.get(letter.upper()) or letter


if __name__ == "__main__":
    np.savez_compressed(_FILE, **_make(Path(sys.argv[1]))._asdict())
