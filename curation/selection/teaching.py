"""Greedy teaching: each pick is the row from which a simple learner gains most on the whole pool.

The learner is Bayesian linear regression, so the effect of one more row on every prediction has a closed form, and a
pick costs one pass over the pool.
"""

from collections.abc import Sequence

import numpy as np

_LABEL_VARIANCE = 1.0


def lessons(features: np.ndarray, labels: np.ndarray, count: int, first: Sequence[int] = ()) -> list[int]:
    """`count` rows, in the order in which to learn them, starting with `first`. `labels` is rows by classes."""
    errors = labels - labels.mean(axis=0)
    gram, covariance = features.T @ features, np.eye(features.shape[1], dtype=np.float32)
    # With C the covariance of the pool's predictions: its diagonal plus noise, its columns' squared norms, C @ errors.
    variance = np.einsum("ij,ij->i", features, features) + _LABEL_VARIANCE
    reach = np.einsum("ij,ij->i", features @ gram, features)
    pull = features @ (features.T @ errors)
    picks: list[int] = []
    for step in range(min(count, len(features))):
        overshoot = reach * np.einsum("ij,ij->i", errors, errors) / variance
        gains = (2 * np.einsum("ij,ij->i", pull, errors) - overshoot) / variance
        gains[picks] = -np.inf
        pick = first[step] if step < len(first) else int(gains.argmax())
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
