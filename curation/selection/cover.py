"""Greedy facility location: each pick is the row that best stands in for the rows that are still poorly covered."""

from collections.abc import Iterator

import numpy as np

_CELL_ROWS = 2000  # Rows are compared within cells of at most this many, which keeps the whole at n log n.
_POWER_STEPS = 4
_LEAST_MERIT = 1e-6


def gains(vectors: np.ndarray, weights: np.ndarray, merits: np.ndarray) -> np.ndarray:
    """What each row adds at the moment it is picked. Gains only fall, so the best N are the first N picks.

    A row's weight is how much covering it counts, and its merit scales what it adds as a pick.
    """
    found = np.empty(len(vectors))
    for cell in _cells(vectors, np.arange(len(vectors))):
        found[cell] = _greedy(vectors[cell], weights[cell].astype(np.float32), merits[cell] + _LEAST_MERIT)
    return found


def _cells(vectors: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Halve the rows, again and again, across the direction in which they differ most."""
    if len(rows) <= _CELL_ROWS:
        yield rows
        return
    spread = vectors[rows]
    spread -= spread.mean(axis=0)
    along = spread @ spread[0]
    for _ in range(_POWER_STEPS):
        along = spread @ (along @ spread)
        along /= np.abs(along).max() + 1e-12
    del spread
    for half in np.array_split(np.argsort(along, kind="stable"), 2):
        yield from _cells(vectors, rows[np.sort(half)])


def _greedy(vectors: np.ndarray, weights: np.ndarray, merits: np.ndarray) -> np.ndarray:
    likeness = np.exp(vectors @ vectors.T - 1)
    covered, found = np.zeros(len(vectors), np.float32), np.empty(len(vectors))
    on_offer = weights.astype(float) @ likeness
    for _ in range(len(vectors)):
        best = (on_offer * merits).argmax()
        found[best], on_offer[best] = max(on_offer[best], 0) * merits[best], -np.inf
        better = np.flatnonzero(likeness[best] > covered)
        before, after = covered[better, None], likeness[best, better, None]
        # Each row that is now better covered has that much less to give to every other candidate.
        on_offer -= weights[better] @ (likeness[better].clip(before, after) - before)
        covered[better] = after[:, 0]
    return found
