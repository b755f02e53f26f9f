"""Whether a row has a problem's formula. Words leave out operators, and one may pass for another, so this reads again.

It is asked only about the few rows whose words already match, so it is plain Python.
"""

import html
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from curation.text.escapes import SILENT_COMMANDS
from curation.text.words import FIELD_END

_ARITHMETIC, _OPERATORS = "+-*/^!", "+-*/^!=<>≤≥≠±"
_PIECE_TOKENS, _EXACT_TOKENS, _LONG_SHARE = 12, 48, 0.8  # A long formula is still a copy with a few pieces changed.
_SIGNS = {"−": "-", "–": "-", "—": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "⁄": "/", "⩽": "≤", "⩾": "≥"}
_COMMANDS = dict.fromkeys([*SILENT_COMMANDS, "boxed", "n", "t", "r"], "") | {
    **dict.fromkeys(["times", "cdot"], "*"),
    **dict.fromkeys(["le", "leq", "leqslant"], "≤"),
    **dict.fromkeys(["ge", "geq", "geqslant"], "≥"),
    **{"div": "/", "lt": "<", "gt": ">", "ne": "≠", "neq": "≠", "pm": "±", "dbinom": "binom", "tbinom": "binom"},
}
_RESPELLINGS = [
    (re.compile(pattern), written)
    for pattern, written in (
        (r"</?[a-z]\w*(?: [^<>]*=[^<>]*)?/?>|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr|]+\})?|\^\{?\\+circ\}?", " "),
        (r",(?<=\d,)(?=\d{3}\b)", ""),
        (r"frac\s*(\d)\s*(\d)", r"frac{\1}{\2}"),
        (r"\}\s*\{", "}/{"),
        (r"\*\*(?<=[\w)]\*\*)(?=[\w(])", "^"),
        (r"\*\*|!(?<![\d)]!)(?!=)", " "),
        ("<=", "≤"),
        (">=", "≥"),
        ("!=", "≠"),
    )
]
_SUPERSCRIPT, _ESCAPE = re.compile("[⁰¹²³⁴-⁹⁻]+"), re.compile(r"\\+u([0-9a-fA-F]{4})")
_BRACKETS, _SUM = re.compile(r"[({\[]([^(){}\[\]]*)[)}\]]"), re.compile(r"[\w⟩]\s*[-+]")
_DEEPEST = 8
_FIRST_UNSPACED = "\u2e80"
_COMMAND = re.compile(r"\\+([a-z]+)")
_GOES_ON = re.compile(rb"(?:\d\w*|[a-z]|pi)\b[ })]*([-+*/^]|\\times|\\cdot|\\div)?[ {(]*(?:\d|[b-z]\b)")
_TOKEN = re.compile(rf"\d+|\\+[a-z]+|[^\W\d_]+|[{re.escape(_OPERATORS)}⟨⟩]")
_SHORT_WORD = re.compile("a[mnst]|b[ey]|do|he|i[fnst]|m[ey]|no|o[fnr]|[st]o|u[ps]|we")
_NO_OPERATORS = str.maketrans("", "", _OPERATORS + "⟨⟩")


class _Piece(NamedTuple):
    text: str
    tokens: int
    opens: bool  # Prose stands before it, so in a copy no operator does.
    closes: bool


@lru_cache(256)
def has_formula(item: bytes, row: bytes) -> bool:
    """Whether the item's numbers, letters and operators are in the row, in their order."""
    if b"".join(item.split()) in b"".join(row.split()) or not (pieces := _pieces(item)):
        return True
    text = row.replace(bytes([FIELD_END]), b" ").decode(errors="ignore")
    written = "|".join(map("".join, filter(None, _formulas(text))))
    has_punctuation = re.search(r"[.,?$]", text) is not None
    total = sum(piece.tokens for piece in pieces)
    spare, at = (0 if total <= _EXACT_TOKENS else (1 - _LONG_SHARE) * total), 0
    for piece in pieces:
        end = _find(piece, written, at)
        # A copy may have lost its punctuation. But a lone sign is missed only if all the rest has gone too.
        if end < 0 and (
            not has_punctuation or piece.text.lstrip("-").translate(_NO_OPERATORS) != piece.text.lstrip("-")
        ):
            end = _find(piece._replace(text=piece.text.translate(_NO_OPERATORS)), written, at)
        if end < 0 and (spare := spare - piece.tokens) < 0:
            return False
        at = max(at, end)
    return True


def goes_on(item: bytes, rest: bytes) -> bool:
    """Whether a formula that ends the item is longer in the row. `rest` is the row from the item's last word."""
    found = _GOES_ON.match(rest)
    return bool(found and (found[1] or not item.rstrip(b" })")[-1:].isalnum()))


def _find(piece: _Piece, written: str, at: int) -> int:
    """Where the piece ends, or -1."""
    while (at := written.find(piece.text, at)) >= 0:
        end = at + len(piece.text)
        before, after = written[at - 1 : at] or "|", written[end : end + 1] or "|"
        if not (piece.opens and before in _ARITHMETIC) and not (piece.closes and after in _ARITHMETIC):
            return end
        at += 1
    return -1


@lru_cache(4096)
def _pieces(item: bytes) -> list[_Piece]:
    formulas = _formulas(item.decode(errors="ignore"))
    pieces = []
    for number, tokens in enumerate(formulas):
        if any(token[0] == "#" or token in _OPERATORS for token in tokens):
            for start in range(0, len(tokens), _PIECE_TOKENS):
                taken = tokens[start : start + _PIECE_TOKENS]
                closes = start + _PIECE_TOKENS >= len(tokens) and number < len(formulas) - 1
                pieces.append(_Piece("".join(taken), len(taken), start == 0 and number > 0, closes))
    return pieces


def _formulas(text: str) -> list[list[str]]:
    """The tokens between each two words of prose, spelt one way whether they came as LaTeX or as plain text."""
    formulas: list[list[str]] = [[]]
    for token in _TOKEN.findall(_respelt(text)):
        if token[0] == "\\":
            token = token.lstrip("\\")
        elif token.isdecimal():
            token = f"#{token}#"
        elif token.isalpha() and (len(token) > 2 or _SHORT_WORD.fullmatch(token) or token >= _FIRST_UNSPACED):
            formulas.append([])
            continue
        if formulas[-1][-1:] == ["*"] and token[0] != "#":  # 2*x is 2x.
            formulas[-1].pop()
        formulas[-1].append(token)
    return [_trimmed(tokens) for tokens in formulas]


def _trimmed(tokens: list[str]) -> list[str]:
    """Without the hyphens and brackets of the prose around it."""
    start, end = 0, len(tokens)
    while start < end and tokens[end - 1] in "+-*/^=<>⟨⟩":
        end -= 1
    while start < end and tokens[start] in "+*/^!=<>⟨⟩":
        start += 1
    return tokens[start:end]


def _respelt(text: str) -> str:
    text = html.unescape(unquote(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)))
    text = re.sub(r"-(?<=[^\W\d]{3}-)(?=\w)", " ", text)
    if not text.isascii():
        text = unicodedata.normalize("NFKD", _SUPERSCRIPT.sub(r"^\g<0>", text.replace("≠", "!=")))
        text = "".join(_SIGNS.get(char, char) for char in text if unicodedata.category(char) not in ("Mn", "Cf"))
    text = text.lower()
    for pattern, written in _RESPELLINGS:
        text = pattern.sub(written, text)
    text = _COMMAND.sub(lambda found: _COMMANDS.get(found[1], found[0]) + " ", text)
    for _ in range(_DEEPEST):  # Brackets matter only around a sum.
        text, count = _BRACKETS.subn(lambda found: f"⟨{found[1]}⟩" if _SUM.search(found[1]) else f" {found[1]} ", text)
        if not count:
            break
    return text
