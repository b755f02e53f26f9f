"""The little English that templates cannot hold: articles, plurals and lists."""

import re
from collections.abc import Sequence

_ARTICLE = re.compile(r"\b([Aa])/an (?=\W*(\w+))")
_VOWEL_SOUND = re.compile(
    r"(?i:hour|honest|honou?r|heir|(?!uni(?!n|m|d)|us[eua]|ut[ie]|ur[aei]|eu|one$|once$|uk|us$)[aeiou])"
    r"|[FHLMNRSX][A-Z\d]{0,3}$|8|1[18](\d\d\d)*(?!\d)"
)
_IRREGULAR = {"person": "people", "child": "children", "shelf": "shelves", "foot": "feet", "loaf": "loaves"}
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def articles(text: str) -> str:
    """Settle each "a/an" by the sound of the next word."""
    return _ARTICLE.sub(lambda found: found[1] + ("n " if _VOWEL_SOUND.match(found[2]) else " "), text)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural(noun: str) -> str:
    """The plural of a noun phrase: "box of gloves" gives "boxes of gloves"."""
    head, of, tail = noun.partition(" of ")
    before, space, word = head.rpartition(" ")
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif word.endswith(("s", "x", "ch", "sh")):
        word += "es"
    elif word.endswith("y") and word[-2] not in "aeiou":
        word = word[:-1] + "ies"
    else:
        word += "s"
    return before + space + word + of + tail


def count(number: float, noun: str) -> str:
    """Such as "1 day" and "1,200 boxes"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def spelled(number: int) -> str:
    """A small number as a word."""
    return _NUMBERS[number] if 0 <= number < len(_NUMBERS) else f"{number:,}"


def ordinal(number: int) -> str:
    return f"{number}{'th' if 11 <= number % 100 <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def listing(things: Sequence[str], word: str = "and") -> str:
    """Such as "red, green and blue"."""
    return things[0] if len(things) == 1 else f"{', '.join(things[:-1])} {word} {things[-1]}"
