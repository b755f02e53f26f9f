"""A line that an item only quotes is weak evidence, since other texts quote it too."""

import re
from collections import Counter

import numpy as np

from curation.leaks.roles import Role
from curation.leaks.texts import Texts
from curation.leaks.weights import TASK

_QUOTATION = re.compile(
    r""""(?<!\w")[^"]{25,}"(?!\w)|'(?<!\w')(?:[^']|'(?=\w)){25,}'(?!\w)|‘(?:[^’]|’(?=\w)){25,}’"""
    r"|“[^”]{10,}”|«[^»]{25,}»|「[^」]{10,}」"
)
_LONGEST = 700  # In characters. A longer quotation is a passage, which leaks by itself.
_ASKING_MASS, _TELLING_MASS = 1, 2.5  # What the words around it must weigh, in a question and in any other text.
_IN_AN_ANSWER = 0.3
_FRAME_SHARE = 0.6  # With more of the text around them, the quotations cannot make a leak anyway.


def weigh_down_quotations(texts: Texts, weights: np.ndarray, kinds: np.ndarray) -> None:
    """Give the words around a quotation half of a question's weight, unless many questions have those very words."""
    quoting = {}
    for number, text in enumerate(texts.strings):
        if len(text) <= _LONGEST and ('"' in text or "'" in text or not text.isascii()):
            frame = _QUOTATION.sub("", text)
            if len(frame) < _FRAME_SHARE * len(text):
                quoting[number] = frame
    frames = Counter(quoting.values())
    for number, frame in quoting.items():
        words = slice(texts.offsets[number], texts.offsets[number + 1])
        own, is_quoted = (
            weights[words],
            _quoted(texts.strings[number], texts.words.starts[words] - texts.origins[number]),
        )
        if is_quoted.all() or frames[frame] >= texts.many:
            continue
        if texts.roles[number] == Role.ANSWER:
            own[is_quoted] *= _IN_AN_ANSWER
            continue
        asks = "?" in frame or texts.partial[number]
        if own[~is_quoted & (kinds[words] & TASK == 0)].sum() >= (_ASKING_MASS if asks else _TELLING_MASS):
            own[~is_quoted] *= max(1, own[is_quoted].sum() / own[~is_quoted].sum())


def _quoted(text: str, starts: np.ndarray) -> np.ndarray:
    """Which of the words that start at these bytes are in a quotation."""
    edges = [len(text[:edge].encode(errors="replace")) for found in _QUOTATION.finditer(text) for edge in found.span()]
    return np.searchsorted(edges, starts, "right") % 2 == 1
