"""How alike two rows must be for one to go."""

from sources.errors import CurateError

THRESHOLD = 0.8
LOWEST_THRESHOLD = 0.5
DUPLICATE, NEAR_DUPLICATE = "duplicate", "near-duplicate"


def checked_threshold(threshold: float) -> float:
    if not LOWEST_THRESHOLD <= threshold <= 1:
        raise CurateError(f"The dedup threshold must be from {LOWEST_THRESHOLD} to 1, not {threshold}.")
    return threshold


def method(threshold: float | None) -> str:
    """For a manifest and a card."""
    if threshold is None:
        return "kept, though never in two partitions"
    return f"rows whose own text has a Jaccard similarity of {threshold} or more on runs of three words"
