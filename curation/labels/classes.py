"""Which classes the text tells apart, from out-of-fold predictions."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from curation.labels.results import Confusion

_LEAST_RECALL = 0.1
_SURE = 3.0  # Standard errors.
_LEAST_CONFUSED_SHARE, _LEAST_CONFUSED_ROWS, _MOST_PAIRS = 0.05, 4, 30
_SAME_SEPARATION, _MOST_SLACK, _SAME_KEPT, _SAME_ROWS = 0.58, 0.12, 0.6, 10
_OUTLIER_DEVIATIONS, _OUTLIER_SHARE, _VOUCHED = 3.0, 0.5, 0.5
_DEVIATION_PER_MAD = 1.48


def recognised(predicted: np.ndarray, given: np.ndarray) -> np.ndarray:
    """For each class, whether enough of its rows are predicted to be of it.

    A class that fails, such as a rare one or a catch-all, would otherwise look like nothing but mistakes.
    """
    count = predicted.shape[1]
    hits = np.bincount(given[predicted.argmax(axis=1) == given], minlength=count)
    return hits >= np.maximum(_LEAST_RECALL * np.bincount(given, minlength=count), 1)


def learnable(predicted: np.ndarray, given: np.ndarray, offered: np.ndarray) -> bool:
    """Whether the text says more about the labels than their frequencies do."""
    rows = np.arange(len(given))
    usual = offered * (np.bincount(given, minlength=offered.shape[1]) + 0.5) / (offered.sum(axis=0) + 1)
    usual /= usual.sum(axis=1, keepdims=True)
    gains = np.log((predicted[rows, given] + usual[rows, given]) / 2 / usual[rows, given])
    return bool(gains.mean() > _SURE * gains.std() / len(given) ** 0.5)


def outliers(near: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Rows that are far from every class's centre, unless their neighbours bear their label out."""
    best = near.max(axis=1)
    typical = np.median(best)
    deviation = _DEVIATION_PER_MAD * np.median(np.abs(best - typical))
    far = best < min(typical - _OUTLIER_DEVIATIONS * deviation, _OUTLIER_SHARE * typical)
    return far & (support < _VOUCHED)


def confusions(classes: list[str], predicted: np.ndarray, given: np.ndarray) -> Iterator[Confusion]:
    """The pairs that are most often taken for each other, the worst first."""
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (given, predicted.argmax(axis=1)), 1)
    sizes = counts.sum(axis=1)
    crossed = np.triu(counts + counts.T, 1)
    shares = crossed / (sizes[:, None] + sizes).clip(1)
    # A small class that is lost in a large one is a small share of the two.
    swallowed = counts > sizes[:, None] / 2
    listed = (crossed >= _LEAST_CONFUSED_ROWS) & ((shares >= _LEAST_CONFUSED_SHARE) | swallowed | swallowed.T)
    pairs = sorted(zip(*np.nonzero(listed), strict=True), key=lambda pair: -shares[pair])
    for first, second in pairs[:_MOST_PAIRS]:
        both = [first, second]
        kept = counts[np.ix_(both, both)].sum(axis=1) / sizes[both].clip(1)
        same = sizes[both].min() >= _SAME_ROWS and kept.min() >= _SAME_KEPT and _inseparable(predicted, given, *both)
        yield Confusion(
            first=classes[first],
            second=classes[second],
            first_as_second=int(counts[first, second]),
            second_as_first=int(counts[second, first]),
            share=round(float(shares[first, second]), 3),
            same=bool(same),
        )


def _inseparable(predicted: np.ndarray, given: np.ndarray, first: int, second: int) -> bool:
    """Whether a row of the first class hardly leans more towards it than a row of the second does, by ROC area."""
    rows = np.flatnonzero((given == first) | (given == second))
    ranks = rankdata(predicted[rows, first] / (predicted[rows, first] + predicted[rows, second] + 1e-30))
    firsts = given[rows] == first
    ones, others = firsts.sum(), (~firsts).sum()
    area, error = (ranks[firsts].mean() - (ones + 1) / 2) / others, ((1 / ones + 1 / others) / 12) ** 0.5
    return area < _SAME_SEPARATION + min(2 * error, _MOST_SLACK)
