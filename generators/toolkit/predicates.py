"""What can be said of someone or something, written once and turned into its denial, its question and its plain form.

A predicate is a verb phrase that follows "she" or "it": "is a member", "has a permit", "can swim", "lives nearby".
A hyphen marks the perfect, as in "has-paid the fee", and a past tense comes with its plain form: "won/win a medal".
A natural opposite may follow a slash: "is sober / is drunk".
"""

from functools import lru_cache
from typing import NamedTuple

_PLAIN = {"is": "be", "was": "have been", "can": "be able to", "has-": "have", "has": "have"}
_AUXILIARIES = {"is": "is", "was": "was", "can": "can", "will": "will", "has-": "has"}


class Predicate(NamedTuple):
    does: str  # "has a permit"
    do: str  # "have a permit"
    denials: tuple[str, ...]  # "does not have a permit", "has no permit"
    opposite: str  # Such as "came without a permit", or "".
    inverted: str  # "does {} have a permit"

    def asked(self, subject: str) -> str:
        """Such as "does Ana have a permit"."""
        return self.inverted.format(subject)


@lru_cache(maxsize=8192)
def predicate(written: str) -> Predicate:
    text, _, opposite = written.partition(" / ")
    verb, _, rest = text.replace("has-", "has- ", 1).partition(" ")
    if "/" in verb:
        past, plain = (f"{form} {rest}".rstrip() for form in verb.split("/"))
        return Predicate(past, plain, (f"did not {plain}",), opposite, f"did {{}} {plain}")
    do = f"{_PLAIN.get(verb) or _stem(verb)} {rest}".rstrip()
    if auxiliary := _AUXILIARIES.get(verb):
        denial = f"cannot {rest}" if verb == "can" else f"{auxiliary} not {rest}"
        return Predicate(f"{auxiliary} {rest}", do, (denial,), opposite, f"{auxiliary} {{}} {rest}")
    denials = [f"does not {do}"]
    if verb == "has" and rest.startswith(("a ", "an ")):
        denials.append(f"has no {rest.partition(' ')[2]}")
    return Predicate(text, do, tuple(denials), opposite, f"does {{}} {do}")


def _stem(verb: str) -> str:
    if verb.endswith("ies"):
        return verb[:-3] + "y"
    return verb[:-2] if verb.endswith(("sses", "shes", "ches", "xes", "oes")) else verb.removesuffix("s")
