"""The ways in which people write the same sentences."""

import re

from generators.toolkit.grammar import capital
from sources.family import stable_hash

REGISTERS = ("plain", "terse", "chatty", "formal", "careless")

_CONTRACTIONS = {
    "do not": "don't", "does not": "doesn't", "did not": "didn't", "is not": "isn't", "are not": "aren't",
    "was not": "wasn't", "were not": "weren't", "has not": "hasn't", "have not": "haven't", "cannot": "can't",
    "will not": "won't", "would not": "wouldn't", "should not": "shouldn't", "could not": "couldn't",
}  # fmt: skip
_EXPANSIONS = {short: long for long, short in _CONTRACTIONS.items()}
_LONG = re.compile(rf"\b(?:{'|'.join(_CONTRACTIONS)})\b")
# "Why don't we" has no long form in that order.
_SHORT = re.compile(rf"\b(?:{'|'.join(_EXPANSIONS)})\b(?! (?:I|you|we|they|he|she|it)\b)")
# "A few" and "a little" mean something else without their article.
_ARTICLE = re.compile(r"(?<= )(?:the|an?) (?!few\b|little\b|lot\b|day\b|week\b|month\b|year\b|hour\b|night\b)(?=\w)")
_OPENING_ARTICLE = re.compile(r"(^|[.?!] )The (\w)")
_LONG_WORD = re.compile(r"\b[a-z]{7,}\b")
_TYPO_IN = 12


def voiced(text: str, register: str, salt: int) -> str:
    """The text as someone would write it in that register. A word changes in the same way wherever it stands."""
    if register == "formal":
        return _SHORT.sub(lambda found: _EXPANSIONS[found[0]], text)
    if register == "plain":
        return text
    text = _LONG.sub(lambda found: _CONTRACTIONS[found[0]], text)
    if register == "terse":
        return _OPENING_ARTICLE.sub(lambda found: found[1] + capital(found[2]), _ARTICLE.sub("", text))
    if register == "careless":
        text = _LONG_WORD.sub(lambda found: _mistyped(found[0], salt), text).replace("n't", "nt").removesuffix(".")
        return text.lower() if salt % 3 else text
    return text


def _mistyped(word: str, salt: int) -> str:
    """Now and then, two letters change places. The start of the word stays, since "un" or "non" carries the sense."""
    roll, at = divmod(stable_hash(salt, word), len(word) - 5)
    at += 3
    return word if roll % _TYPO_IN else word[:at] + word[at + 1] + word[at] + word[at + 2 :]
