"""Parsing a language model's replies. Whatever could be read in two ways is malformed, and gives None."""

import re
from collections.abc import Sequence
from math import exp

import msgspec

from curation.teachers.prompts import Option

_THOUGHTS = re.compile(r"\A.*</think>|\A\s*<think>.*", re.S)
_REFUSAL = re.compile(
    r"\W*(?:(?:I['’]m |I am )?sorry|I apologi[sz]e|unfortunately|as an AI[^,]{0,30})?\W*(?:but )?"
    r"I(?: can(?:no|['’])t| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:help (?:you )?with|assist|comply|fulfil|(?:answer|do|rewrite|write|generate) (?:that|this|such))",
    re.I,
)
_DECORATION = " \t\r\n*_`\"'([{"
_LEAD_IN = re.compile(
    r"[\s*_`\"'(\[{]*(?:(?:the )?(?:best |correct |right )?(?:answer|option)(?: is)?[\s*_`\"':(\[]+)*", re.I
)
_CODE = re.compile(r"(\w+)(?:[\s*_`\"')\]}.]*\Z|[*_`]*(?:[.:)\]][*_`]*\s|[ \t]*\n| [-–(])(.*))", re.S)
_INTRODUCTION = re.compile(r"\A(?:sure|certainly|of course|okay|here(?:['’]s| is| are))\b[^\n]*:[ \t]*\n", re.I)
_BULLET = re.compile(r"\A\s*(?:[-*•]|\d+[.)])\s+")
_LONGEST_SUBJECT = 200


class Alternative(msgspec.Struct):
    token: str = ""
    logprob: float | None = None

    @property
    def probability(self) -> float:
        return 0.0 if self.logprob is None else exp(min(self.logprob, 0))


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


def without_thoughts(reply: str) -> str:
    return _THOUGHTS.sub("", reply).strip()


def is_refusal(reply: str) -> bool:
    return bool(_REFUSAL.match(reply))


def probabilities(options: Sequence[Option], reply: str, tokens: Sequence[Token]) -> dict[str, float] | None:
    """By option key: the model's own probabilities where the server gave them, else all on the option it named."""
    lead_in = _LEAD_IN.match(reply)
    start = lead_in.end() if lead_in else 0
    if chosen := _by_code(options, reply[start:]):
        weights = _weights(options, chosen, reply, start, tokens)
    elif chosen := _by_name(options, reply) or _by_name(options, reply[start:]):
        weights = {}
    else:
        return None
    if not weights.get(chosen.key):
        weights = {chosen.key: 1.0}
    total = sum(weights.values())
    return {option.key: weights.get(option.key, 0.0) / total for option in options}


def text(reply: str) -> str | None:
    """A written text, without the wrapping that models add."""
    if tagged := re.findall(r"<text>(.*?)</text>", reply, re.S):
        reply = tagged[0] if len(tagged) == 1 else ""
    reply = _INTRODUCTION.sub("", reply.strip()).strip()
    if quoted := re.fullmatch(r'["“]([^"“”]*)["”]|```\w*\n([^`]*)```', reply):
        reply = (quoted[1] or quoted[2] or "").strip()
    return reply if any(map(str.isalnum, reply)) and not re.search("</?text>", reply) else None


def subjects(reply: str) -> list[str] | None:
    lines = [line for line in reply.splitlines() if line.strip()]
    # In a list with bullets, the other lines are the model's own remarks.
    listed = [line for line in lines if _BULLET.match(line)] or lines
    bare = (_BULLET.sub("", line).replace("**", "").strip(' ".') for line in listed)
    found = {
        line.casefold(): line for line in bare if line and not line.endswith(":") and len(line) <= _LONGEST_SUBJECT
    }
    return list(found.values()) if len(found) > 1 else None


def _by_code(options: Sequence[Option], reply: str) -> Option | None:
    found = _CODE.match(reply)
    chosen = next((option for option in options if found and option.code == found[1].upper()), None)
    if not found or not chosen:
        return None
    rest = (found[2] or "").strip()
    others = [option for option in options if option is not chosen]
    if any(re.search(rf"(?:\A(?:or )?|\n\W*){other.code}(?:[.:)]|\Z)", rest) for other in others):
        return None  # It goes on to a second answer, or repeats the list.
    named = _by_name(options, rest.partition("\n")[0])
    return chosen if named in (None, chosen) else None


def _by_name(options: Sequence[Option], reply: str) -> Option | None:
    said = _folded(reply)
    named = [option for option in options if said and said in (_folded(option.name), _folded(option.shown))]
    return named[0] if len(named) == 1 else None


def _folded(words: str) -> str:
    return " ".join(words.replace("_", " ").casefold().split()).strip(_DECORATION + ")]}.!")


def _weights(
    options: Sequence[Option], chosen: Option, reply: str, start: int, tokens: Sequence[Token]
) -> dict[str, float]:
    """Follow the tokens that spell the chosen code. Each other token's chance goes to the codes that it would start."""
    at = "".join(token.token for token in tokens).rfind(reply)
    weights = dict.fromkeys((option.key for option in options), 0.0)
    end, spelt, chance = 0, "", 1.0
    for token in tokens if at >= 0 else ():
        end += len(token.token)
        if end <= at + start:
            continue
        for other in token.top_logprobs or ():
            begun = spelt + _letters(other.token)
            if other.token != token.token and begun != spelt:
                open_options = [option for option in options if option.code.startswith(begun)]
                for option in open_options:
                    weights[option.key] += chance * other.probability / len(open_options)
        spelt, chance = spelt + _letters(token.token), chance * token.probability
        if spelt.upper() == chosen.code:
            weights[chosen.key] += chance
            return weights
    return {}


def _letters(token: str) -> str:
    return token.strip(_DECORATION + ").:")
