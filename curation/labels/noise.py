"""From what the witnesses say of a row and the label that it has, the chance that each option is the true one.

A label is taken to be right, or else one of three kinds of mistake: a slip to any option, a habit of giving one class
for another, or a near miss to the option that the text is next closest to. How common each kind is, and how far to
trust each witness, are fitted to the labels by maximum likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

_FIRST_RATE, _LEAST_RESTART = 0.03, 0.01
_RATE_BOUNDS = (-9.0, -1.0)  # The log of each kind's rate over that of right labels.
# A habit or a near miss looks much like a hard row, so it must explain a label better by this many nats to be believed.
_TOLL = np.array([0, 0, 0.15, 0.15], np.float32)
# Few rows, or hard ones, say little about the rates. These count as much as 100 rows, plus a share of the real ones.
_USUAL_RATES = np.array([0.92, 0.07, 0.005, 0.005], np.float32)
_USUAL_ROWS, _USUAL_SHARE = 100, 0.03
_HABIT_PRIOR = 0.5  # Mistakes, spread evenly, that each class starts with.
_NEAR_SHARPNESS = 50
_TRUST_PRIOR = 0.02  # A pull on each witness's weight towards none, which matters only on a few dozen rows.
_CELLS_FITTED = 400_000  # Rows times options. A handful of numbers are fitted, so a sample does.
_REMOTENESS, _MANY_CLASSES = 2.0, 75
_STEPS, _TINY, _SUREST = 3, 1e-30, 1 - 1e-7


@dataclass(frozen=True)
class Verdict:
    """Both are rows by options."""

    predicted: np.ndarray  # From the text alone.
    believed: np.ndarray  # From the text and the label.


def weigh(
    evidence: np.ndarray, given: np.ndarray, offered: np.ndarray, near: np.ndarray, counted: np.ndarray, classes: bool
) -> Verdict:
    """`evidence` is witnesses by rows by options, on the scale of logits, and `near` is cosines of rows and options.

    Only `counted` rows are fitted to. `classes` says that a column means the same in every row, as habits need.
    """
    right = np.eye(offered.shape[1], dtype=np.float32)[given]
    slip = _slips(right, offered)
    # For each kind, and each option that might be the true one, the chance of the label that the row has.
    kinds = np.stack([right, slip, slip, _near_misses(near, given, offered) * (1 - right)])
    barred = np.where(offered, 0, -np.inf).astype(np.float32)
    sample = np.random.default_rng(0).permutation(np.flatnonzero(counted))[: _CELLS_FITTED // offered.shape[1]]
    trust, rates = np.full(len(evidence), 6 / len(evidence)), np.array([1 - 3 * _FIRST_RATE, *[_FIRST_RATE] * 3])
    for step in range(_STEPS):
        # The rates wait a step, since habits that are not yet learnt would be given none.
        trust, rates = _fit(evidence[:, sample], kinds[:, sample], barred[sample], trust, rates, step > 0)
        predicted = _softmax(np.tensordot(trust, evidence, 1) + barred)
        believed = predicted * np.tensordot(rates, kinds, 1) + right * _TINY
        believed /= believed.sum(axis=1, keepdims=True)
        if classes:
            kinds[2] = _habits(believed * (1 - right) * counted[:, None], right, given) * (1 - right)
    return Verdict(predicted, believed)


def reordered(scores: np.ndarray, remoteness: np.ndarray, options: int) -> np.ndarray:
    """The same scores, dealt out again so that of two like suspects, the one whose label is more absurd is ahead.

    Among many classes the regressions give nearly nothing to most, and so cannot tell the two apart.
    """
    odds = np.log(scores + _TINY) - np.log1p(-scores.clip(0, _SUREST))
    weight = _REMOTENESS * min(options / _MANY_CLASSES, 1)
    found = np.empty_like(scores)
    found[np.argsort(odds + weight * remoteness, kind="stable")] = np.sort(scores)
    return found


def _slips(right: np.ndarray, offered: np.ndarray) -> np.ndarray:
    return (1 - right) / (offered.sum(axis=1, keepdims=True, dtype=np.float32) - 1).clip(1)


def _near_misses(near: np.ndarray, given: np.ndarray, offered: np.ndarray) -> np.ndarray:
    pull = _softmax(np.where(offered, _NEAR_SHARPNESS * near.astype(float), -np.inf))
    return (pull[np.arange(len(given)), given, None] / (1 - pull + 1e-12)).clip(0, 1).astype(np.float32)


def _habits(mistaken: np.ndarray, right: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Of each class's mistakes in the other rows, the share that went to this row's label."""
    counts = right.T @ mistaken
    to_label = (counts[given] - mistaken).clip(0) + _HABIT_PRIOR / (len(counts) - 1)
    return to_label / ((counts.sum(axis=0) - mistaken).clip(0) + _HABIT_PRIOR)


def _fit(
    evidence: np.ndarray, kinds: np.ndarray, barred: np.ndarray, trust: np.ndarray, rates: np.ndarray, free: bool
) -> tuple[np.ndarray, np.ndarray]:
    witnesses, rows = evidence.shape[:2]
    prior = _USUAL_ROWS / rows + _USUAL_SHARE

    def unpacked(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[:witnesses].astype(np.float32), _softmax(np.r_[0, values[witnesses:]].astype(np.float32))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        trust, rates = unpacked(values)
        predicted = _softmax(np.tensordot(trust, evidence, 1) + barred)
        by_kind = np.einsum("ij,kij->ki", predicted, kinds)
        likelihood = rates @ by_kind + _TINY
        believed = predicted * np.tensordot(rates, kinds, 1) / likelihood[:, None]
        toll, pull = _TOLL @ rates, _TRUST_PRIOR * trust / rows
        by_trust = np.tensordot(evidence, predicted - believed, 2) / rows + pull
        by_rate = rates * (1 - (by_kind / likelihood).mean(axis=1) + _TOLL - toll) + prior * (rates - _USUAL_RATES)
        total = -np.log(likelihood).mean(dtype=float) + toll + pull @ trust / 2 - prior * _USUAL_RATES @ np.log(rates)
        return total, np.r_[by_trust, by_rate[1:]].astype(float)

    evidence, kinds = np.ascontiguousarray(evidence), np.ascontiguousarray(kinds)
    odds = np.log(rates[1:].clip(_LEAST_RESTART) / rates[0])
    bounds = [(0, None)] * witnesses + [_RATE_BOUNDS if free else (each, each) for each in odds]
    options = {"maxiter": 30, "ftol": 1e-6}
    return unpacked(minimize(loss, np.r_[trust, odds], jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)


def _softmax(logits: np.ndarray) -> np.ndarray:
    # The floor keeps numbers out of the range in which a CPU slows a hundredfold.
    shifted = logits - logits.max(axis=-1, keepdims=True)
    powers = np.exp(shifted.clip(-50)) * (shifted > -np.inf)
    return powers / powers.sum(axis=-1, keepdims=True)
