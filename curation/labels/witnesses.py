"""Models that predict a row's label from the other rows. None has seen the row, or any row of its group.

Labels come as an array of rows by classes, with a one at each row's label, and predictions go back in that shape.
"""

import numpy as np
from scipy import linalg, sparse

from curation.embeddings.features import Features
from curation.embeddings.neighbours import nearest

FOLDS = 10
_RIDGE = 2.0
_SHRINKAGE = 0.5  # Added to the classes' shared covariance, in units of its mean variance.
_NEIGHBOURS, _INDEXED_A_GROUP, _ROWS_AT_ONCE = 48, 16, 64
_SHARPNESS, _LABEL_VARIANCE = 2.0, 0.4  # Of the Gaussian process over a row's neighbours.


def deal(groups: np.ndarray, count: int = FOLDS) -> list[np.ndarray]:
    """The rows of each fold. A group is never split."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    fold_of = (np.random.default_rng(0).permutation(len(distinct)) % count)[group_of]
    return [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]


def one_of_each(groups: np.ndarray) -> np.ndarray:
    """The first row of each group, so that copies count once. Of a few large groups, the first third or so."""
    places = _places_in_groups(groups)
    return places <= np.quantile(places, 1 / 3)


def _places_in_groups(groups: np.ndarray) -> np.ndarray:
    order, places = np.argsort(groups, kind="stable"), np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places


def shares(labels: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """For each row, each class's share of the rows outside its fold."""
    found, total = np.empty_like(labels), labels.sum(axis=0)
    for rows in folds:
        others = total - labels[rows].sum(axis=0) + 1 / labels.shape[1]
        found[rows] = others / others.sum()
    return found


def ridge(dense: np.ndarray, words: sparse.csr_array, targets: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """Ridge regression on dense and sparse features. A fold's model is the whole set's sums less the fold's own."""
    found, width = np.empty_like(targets), dense.shape[1]
    targets = np.column_stack([targets, np.ones(len(targets), np.float32)])
    gram, sums, total = _gram(dense, words), np.vstack([dense.T @ targets, words.T @ targets]), targets.sum(axis=0)
    gram[np.diag_indices_from(gram)] += _RIDGE
    for rows in folds:
        own_dense, own_words, own = dense[rows], words[rows], targets[rows]
        others = sums - np.vstack([own_dense.T @ own, own_words.T @ own])
        mean = (total - own.sum(axis=0))[:-1] / max(len(targets) - len(rows), 1)
        factor = linalg.cho_factor((gram - _gram(own_dense, own_words)).T, overwrite_a=True, check_finite=False)
        weights = linalg.cho_solve(factor, others[:, :-1] - others[:, -1:] * mean, check_finite=False)
        found[rows] = own_dense @ weights[:width] + own_words @ weights[width:] + mean
    return found


def _gram(dense: np.ndarray, words: sparse.csr_array) -> np.ndarray:
    cross = words.T @ dense
    return np.block([[dense.T @ dense, cross.T], [cross, (words.T @ words).toarray()]])


def neighbours_say(features: Features, places: np.ndarray, labels: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """A Gaussian process over each row's nearest rows. Unlike a vote, it counts ten near copies as about one."""
    weights = np.empty(places.shape, np.float32)
    for start in range(0, len(places), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        around, present = features.blend[places[rows]], places[rows, :, None] >= 0
        among = _kernel(around @ around.mT) * present * present.mT
        among += _LABEL_VARIANCE * np.eye(_NEIGHBOURS, dtype=np.float32)
        weights[rows] = np.linalg.solve(among, _kernel(around @ features.blend[rows, :, None]) * present)[..., 0]
    starts = np.arange(len(places) + 1) * _NEIGHBOURS
    votes = sparse.csr_array((weights.ravel(), places.clip(0).ravel(), starts), (len(places), len(places)))
    return votes @ labels + (1 - weights.sum(axis=1, keepdims=True)) * usual


def _kernel(cosines: np.ndarray) -> np.ndarray:
    return np.exp(_SHARPNESS * (cosines - 1))


def nearest_strangers(vectors: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's nearest rows of other groups, or -1. Few rows of a group are indexed, so it cannot fill the list."""
    place_in_group = _places_in_groups(groups)
    indexed = np.flatnonzero(place_in_group < _INDEXED_A_GROUP)
    found = nearest(vectors, vectors[indexed], _NEIGHBOURS + min(_INDEXED_A_GROUP, int(place_in_group.max()) + 1))
    places = np.where((found < 0) | (groups[indexed[found]] == groups[:, None]), -1, indexed[found])
    return np.take_along_axis(places, np.argsort(places < 0, axis=1, kind="stable")[:, :_NEIGHBOURS], axis=1)


def discriminants(vectors: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """Linear discriminant analysis, which best tells an unlikely class from an absurd one. The best class has 0."""
    found, gram, sums, counts = np.empty_like(labels), vectors.T @ vectors, vectors.T @ labels, labels.sum(axis=0)
    for rows in folds:
        own, sizes = vectors[rows], (counts - labels[rows].sum(axis=0)).clip(0) + 0.01
        centres = (sums - own.T @ labels[rows]) / sizes
        spread = (gram - own.T @ own - (centres * sizes) @ centres.T) / sizes.sum()
        spread[np.diag_indices_from(spread)] += _SHRINKAGE * max(np.trace(spread), 0.1) / len(spread)
        weights = np.linalg.solve(spread, centres)
        found[rows] = own @ weights - (weights * centres).sum(axis=0) / 2
    found -= found.max(axis=1, keepdims=True)
    return found / max(-found.mean(), 1e-6)


def closeness(vectors: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    """The cosine of each row and each class's centre."""
    found, sums = np.empty_like(labels), vectors.T @ labels
    for rows in folds:
        centres = sums - vectors[rows].T @ labels[rows]
        found[rows] = vectors[rows] @ (centres / np.linalg.norm(centres, axis=0).clip(0.01))
    return found
