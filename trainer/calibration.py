"""From logits in one or two option orders to calibrated probabilities."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, logsumexp, softmax

from sources.record import Question

UNCALIBRATED = {"noul": 1.0, "choice": 1.0, "score": 1.0}


def probabilities(logits: np.ndarray, temperature: float) -> np.ndarray:
    """[orders, options] to the mean over the orders."""
    return softmax(logits / temperature, axis=1).mean(axis=0)


def fit_temperatures(questions: Sequence[Question], logits: Sequence[np.ndarray]) -> dict[str, float]:
    """For each question type, the temperature with the least log-loss. A type with no labelled question keeps 1."""
    cases: dict[str, dict[tuple[int, ...], list[tuple[np.ndarray, list[float]]]]] = {}
    for question, each in zip(questions, logits, strict=True):
        if question.answer is not None:
            cases.setdefault(question.type, defaultdict(list))[each.shape].append((each, question.distribution))
    return UNCALIBRATED | {
        kind: _fit([tuple(map(np.array, zip(*alike, strict=True))) for alike in shapes.values()])
        for kind, shapes in cases.items()
    }


def _fit(stacks: list[tuple[np.ndarray, ...]]) -> float:
    def cost(log_temperature: float) -> float:
        # The prior keeps a handful of questions, all answered rightly, from driving the temperature to zero.
        total = log_temperature**2 / 2
        for logits, target in stacks:
            total -= (target * logsumexp(log_softmax(logits / np.exp(log_temperature), axis=2), axis=1)).sum()
        return float(total)

    return float(np.exp(minimize_scalar(cost, bounds=(-5, 5), method="bounded").x))
