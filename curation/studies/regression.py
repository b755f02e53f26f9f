"""A model of how a mix's weights set its log-loss, fitted to earlier runs, and the weights that it favours.

Each evaluated family has its own ridge regression, as in Olmix: a term for its own share, whose returns diminish, and
a term for every family's share, shrunk harder. So one run teaches something about every family at once.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

_OWN_PENALTY = 0.01
_TRANSFER_PENALTY = 0.1
_GROWTH = 3  # A proposal at most triples a share: beyond that the fit has seen nothing.
_CAUTION = 0.01  # Log-loss charged for a unit of squared distance, so that a flat fit proposes no move.
_NEGLIGIBLE = 0.05  # Of an even share.


@dataclass(frozen=True)
class LossModel:
    own: np.ndarray  # For each family, the slope on the logarithm of its share.
    transfer: np.ndarray  # And on the share itself.

    def __call__(self, weights: np.ndarray) -> float:
        """The log-loss predicted, up to a constant."""
        return float(self.own @ _diminishing(weights) + self.transfer @ weights)


def fit(weights: np.ndarray, families: list[str], losses: dict[str, np.ndarray]) -> LossModel:
    """`weights` is runs by `families`. `losses` has each evaluated family's part of each run's log-loss."""
    own, transfer = np.zeros(len(families)), np.zeros(len(families))
    for family, loss in losses.items():
        is_own = np.array([name == family for name in families])
        features = np.hstack([_diminishing(weights) * is_own, weights])
        features -= features.mean(axis=0)
        penalties = np.repeat([_OWN_PENALTY, _TRANSFER_PENALTY], len(families))
        slopes = np.linalg.solve(features.T @ features + np.diag(penalties), features.T @ (loss - loss.mean()))
        own += slopes[: len(families)]
        transfer += slopes[len(families) :]
    return LossModel(own, transfer)


def propose(model: LossModel, best: np.ndarray) -> np.ndarray:
    """The weights within reach of `best` that the model expects most of."""
    found = minimize(
        lambda weights: model(weights) + _CAUTION * ((weights - best) ** 2).sum(),
        best,
        method="SLSQP",
        bounds=[(0, min(1, _GROWTH * max(share, 0.5 / len(best)))) for share in best],
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
    )
    return _tidy(found.x)


def explore(best: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Random weights around `best`, pulled towards an even mix so that a family once cut gets another chance."""
    return _tidy(random.dirichlet(len(best) * best + 0.5))


def _diminishing(weights: np.ndarray) -> np.ndarray:
    return np.log(weights + 0.25 / weights.shape[-1])


def _tidy(weights: np.ndarray) -> np.ndarray:
    kept = np.where(weights < _NEGLIGIBLE / len(weights), 0, weights).round(3)
    return kept / kept.sum()
