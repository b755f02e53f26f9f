"""What lets a model answer a family's questions without reading their states."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log, sqrt

from curation.audit.census import Asked
from curation.audit.findings import EXAMPLES, Finding, MakeUp, Severity

SHORTCUT = 0.05  # Accuracy above chance that counts as one.
IMBALANCE = 0.2  # The commonest label's share above an even one.
_ERRORS = 3  # A finding must stand this many standard errors clear of chance.
_BY_LUCK = 0.01


def shortcut_findings(make_up: MakeUp, share: float) -> Iterator[Finding]:
    # Among fixed classes any guess can learn the commonest one, which is imbalance and no shortcut.
    counts, family = make_up.labels.values(), make_up.family
    commonest = max(counts) / sum(counts) if make_up.same_options and counts else 0
    gains = {each: min(each.gain, each.accuracy - commonest) for each in make_up.shortcuts}
    if found := [each for each, gain in gains.items() if gain > max(SHORTCUT, _ERRORS * each.error)]:
        gain = max(gains[each] for each in found)
        guesses = ", ".join(f"{each.guess} {each.accuracy:.0%}" for each in found)
        message = f"Guesses that ignore the state beat chance ({found[0].chance:.0%}): {guesses}."
        yield Finding("serious" if gain > 3 * SHORTCUT else "warning", "shortcut", family, share * gain, message)


def imbalance(family: str, share: float, questions: Counter[Asked]) -> Iterator[Finding]:
    """Among the questions that share one set of options."""
    answers: dict[frozenset[str], Counter[str | None]] = defaultdict(Counter)
    for question, times in questions.items():
        answers[frozenset(question.keys)][question.answer] += times
    for options, counts in answers.items():
        ((label, count),) = counts.most_common(1)
        even, asked = 1 / len(options), counts.total()
        excess = count / asked - even
        # Wider for more options, since the commonest of many labels stands out further by luck.
        if asked >= 30 and excess > max(IMBALANCE, (_ERRORS + log(len(options)) / 2) * sqrt(even * (1 - even) / asked)):
            message = (
                f"{label!r} is the label of {count / asked:.0%} of {asked:,} questions with {len(options)} options."
            )
            part = asked / questions.total()
            yield Finding(_by_reach(part), "imbalance", family, share * part * excess, message)


def never_right(family: str, share: float, questions: Counter[Asked]) -> Iterator[Finding]:
    offered: Counter[str] = Counter()
    luck: dict[str, float] = defaultdict(float)  # The log of the chance that a fair option is never right.
    for question, times in questions.items():
        miss = times * log(1 - 1 / len(question.keys))
        for key in question.keys:
            offered[key] += times
            luck[key] += miss
    right = {question.answer for question in questions}
    never = [key for key, _ in offered.most_common() if key not in right and luck[key] < log(_BY_LUCK / len(offered))]
    if never:
        examples = [f"{key!r}, offered {offered[key]:,} times" for key in never[:EXAMPLES]]
        message = f"{len(never):,} of its options {'is' if len(never) == 1 else 'are'} often offered and never right."
        part = offered[never[0]] / questions.total()
        yield Finding(_by_reach(part), "never right", family, share * part, message, examples)


def _by_reach(part: float) -> Severity:
    """A fault in a small part of a family is only a note."""
    return "warning" if part >= 0.1 else "note"
