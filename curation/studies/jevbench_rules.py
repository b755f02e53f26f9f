"""What JevBench's harness reads in an item's `provenance`. Its metrics are the ones in `metrics`."""

from typing import Any

from sources.record import Noul, Question, Record

# Later versions grade yes-or-no and score questions otherwise, with a scorer that is not public.
RULES = "version 1 of JevBench's rules"

_NO_YES = {"false": "no", "true": "yes"}


def is_item(record: Record) -> bool:
    return "exclude_reason" in _provenance(record) or "gold_probs" in _provenance(record)


def is_excluded(record: Record) -> bool:
    return bool(_provenance(record).get("exclude_reason"))


def gold_probabilities(record: Record, question: Question) -> list[float] | None:
    """The true probability of each option, in the order of `question.keys`, for an item that has them."""
    gold = _provenance(record).get("gold_probs")
    if not (isinstance(gold, dict) and gold and all(isinstance(value, int | float) for value in gold.values())):
        return None
    labels = _NO_YES if isinstance(question, Noul) else {}
    return [float(gold.get(labels.get(key, key)) or gold.get(key) or 0) for key in question.keys]


def _provenance(record: Record) -> dict[str, Any]:
    found = record.meta.get("provenance")
    return found if isinstance(found, dict) else {}
