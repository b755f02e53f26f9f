"""Greedy teaching: of the rows that a simple learner still does worst on, pick the one from which it gains most.

The learner is Bayesian linear regression, so the effect of one more row on every prediction has a closed form, and a
pick costs one pass over the pool.
"""

from collections.abc import Sequence

import numpy as np

_LABEL_VARIANCE = 1.0
# By gain alone the picks are all typical rows, which a probe that is fine-tuned soon has nothing more to learn from.
_HARDEST_SHARE = 0.15


def lessons(
    features: np.ndarray, labels: np.ndarray, fair: np.ndarray, count: int, first: Sequence[int] = ()
) -> list[int]:
    """`count` rows, in the order in which to learn them, starting with `first`.

    `labels` is rows by classes. Rows that are not `fair` to ask, since no other rows predict them, come last.
    """
    errors = labels - labels.mean(axis=0)
    gram, covariance = features.T @ features, np.eye(features.shape[1], dtype=np.float32)
    # With C the covariance of the pool's predictions: its diagonal plus noise, its columns' squared norms, C @ errors.
    variance = np.einsum("ij,ij->i", features, features) + _LABEL_VARIANCE
    reach = np.einsum("ij,ij->i", features @ gram, features)
    pull = features @ (features.T @ errors)
    given, picks = labels.argmax(axis=1), list[int]()
    for step in range(min(count, len(features))):
        overshoot = reach * np.einsum("ij,ij->i", errors, errors) / variance
        gains = (2 * np.einsum("ij,ij->i", pull, errors) - overshoot) / variance
        pick = first[step] if step < len(first) else _best(gains, errors, given, fair, picks)
        picks.append(pick)

        direction, own = covariance @ features[pick], variance[pick]
        moved, echoed = features @ direction, features @ (covariance @ (gram @ direction))
        lesson, size = errors[pick] / own, moved @ moved
        pull -= np.column_stack([echoed, moved]) @ np.stack([lesson, (pull[pick] - size * lesson) / own])
        errors -= np.outer(moved, lesson)
        reach += moved * (moved * size / own - 2 * echoed) / own
        variance -= moved**2 / own
        covariance -= np.outer(direction, direction / own)
    return picks


def _best(gains: np.ndarray, errors: np.ndarray, given: np.ndarray, fair: np.ndarray, picks: list[int]) -> int:
    rows, predicted = np.arange(len(given)), -errors
    own = predicted[rows, given] + 1
    predicted[rows, given] = -np.inf
    margins = own - predicted.max(axis=1)
    tiers = fair * (1 + (margins <= np.quantile(margins, _HARDEST_SHARE)))
    tiers[picks] = -1
    return int(np.where(tiers == tiers.max(), gains, -np.inf).argmax())
