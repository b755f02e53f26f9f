"""Error bars that cover two crossed sources of noise: which questions were drawn, and which seeds.

Each source gets its own t quantile (Banerjee's rule). One quantile on pooled degrees of freedom is not safe with three
seeds, which agree by luck often enough to pass noise off as an effect.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import hypot, sqrt

import numpy as np
from scipy.special import chdtri, ndtri, stdtrit

from curation.studies.metrics import AnswerKey
from curation.studies.results import Metric, Verdict

ALPHA = 0.05
POWER = 0.8
_ERRATIC = 25  # Times the variance of the mixes compared: five times their spread.


@dataclass(frozen=True)
class Estimate:
    """A mean over questions and seeds, and the parts of its variance."""

    mean: float
    seeds: int
    seed_variance: float
    seed_df: float
    group_variance: float  # What no number of seeds would remove.
    joint_variance: float  # One seed's luck on one group. It is part of the seed variance, and a floor for it.
    group_df: float

    @property
    def error(self) -> float:
        """The standard error."""
        return sqrt(self.group_variance + max(self.seed_variance, self.joint_variance))

    def interval(self, comparisons: int = 1) -> tuple[float, float]:
        """An interval such that `comparisons` of them all hold together 95% of the time."""
        margin = self._margin(lambda df: _critical(df, comparisons))
        return self.mean - margin, self.mean + margin

    def detectable(self, comparisons: int = 1) -> float:
        """The smallest true effect that the interval would set apart from zero four times in five."""
        # A variance from few seeds falls short more often than not, so scale it to be right at the median.
        df = max(self.seed_df, 1)
        typical = replace(self, seed_variance=self.seed_variance * df / chdtri(df, 0.5))
        return typical._margin(lambda df: _noncentrality(df, comparisons))

    def with_seeds(self, seeds: int) -> "Estimate":
        """What the noise would come to with more seeds. It takes two seeds to tell."""
        scale = self.seeds / seeds
        return replace(
            self,
            seeds=seeds,
            seed_variance=self.seed_variance * scale,
            joint_variance=self.joint_variance * scale,
            seed_df=self.seed_df * (seeds - 1) / (self.seeds - 1),
        )

    def verdict(self, metric: Metric, comparisons: int = 1) -> Verdict:
        """What a difference says of the candidate. One seed or one group leaves the noise unknown, and says nothing."""
        low, high = self.interval(comparisons)
        if self.seeds < 2 or self.group_df < 1 or low <= 0 <= high:
            return "inconclusive"
        return "better" if (self.mean > 0) == (metric == "accuracy") else "worse"

    def _margin(self, errors: Callable[[float], float]) -> float:
        """Add up both sources, each taken as many `errors` wide as its degrees of freedom call for."""
        for_seeds, for_groups = (errors(max(df, 1)) ** 2 for df in (self.seed_df, self.group_df))
        from_seeds = max(for_seeds * self.seed_variance, for_groups * self.joint_variance)
        return sqrt(from_seeds + for_groups * self.group_variance)


def estimate(
    key: AnswerKey,
    values: np.ndarray,
    baseline: np.ndarray | None = None,
    where: np.ndarray | None = None,
    peers: Sequence[np.ndarray] = (),
) -> Estimate:
    """The mean of `values` (seeds by questions), less that of `baseline` question by question, over `where`.

    `peers` are the values of the study's other mixes, which tell more about the noise of seeds.
    """
    shares, seeds = key.shares(where), len(values)
    picked, paired = shares > 0, values if baseline is None else values - baseline
    totals, group_df = _group_totals(
        paired[:, picked], shares[picked], key.family_numbers[picked], key.group_numbers[picked]
    )
    joint, seed_variance, seed_df = 0.0, 0.0, 0.0
    if seeds > 1:
        joint = float(totals.var(axis=0, ddof=1).sum()) / seeds
        sides = [side @ shares for side in (values, baseline) if side is not None]
        seed_variance, seed_df = _seed_noise(np.array(sides), np.array(sides + [peer @ shares for peer in peers]))
    return Estimate(
        mean=float(paired.mean(axis=0) @ shares),
        seeds=seeds,
        seed_variance=seed_variance,
        seed_df=seed_df,
        group_variance=max(float((totals.mean(axis=0) ** 2).sum()) - joint, 0.0),
        joint_variance=joint,
        group_df=group_df,
    )


def _seed_noise(compared: np.ndarray, everyone: np.ndarray) -> tuple[float, float]:
    """The variance that seeds add, and its degrees of freedom, from scores that are mixes by seeds.

    For two mixes this is Welch's rule. It takes no credit for shared seeds, which errs wide but doubles the degrees of
    freedom. More mixes add more of those, at a price: no mix may count as steadier than the study's average.
    """
    seeds = compared.shape[1]
    spreads = np.unique(everyone, axis=0).var(axis=1, ddof=1)  # Mixes that share their runs count once.
    own = compared.var(axis=1, ddof=1).mean()
    spreads = spreads[spreads <= _ERRATIC * own]  # Or one mix that diverged would blur every other comparison.
    variance = len(compared) * max(own, spreads.mean())
    alike = spreads.sum() ** 2 / (spreads**2).sum() if (spreads**2).any() else 1  # Satterthwaite.
    return float(variance / seeds), float((seeds - 1) * alike)


def _critical(df: float, comparisons: int) -> float:
    return stdtrit(df, 1 - ALPHA / (2 * comparisons))  # Two-sided, with Bonferroni's correction.


def _noncentrality(df: float, comparisons: int) -> float:
    """How many standard errors an effect needs to pass the critical value with the chosen power.

    Both the estimate and its estimated error vary. SciPy's exact inverse takes minutes at one degree of freedom.
    """
    usual, unlucky = _critical(df, comparisons) * np.sqrt(chdtri(df, [0.5, 1 - POWER]) / df)
    return usual + hypot(unlucky - usual, ndtri(POWER))


def _group_totals(
    values: np.ndarray, shares: np.ndarray, families: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each group's pull on each seed's mean, and the degrees of freedom of their sum of squares.

    Families are fixed and their groups are a sample, so a group is measured from its own family's mean.
    """
    _, family = np.unique(families, return_inverse=True)
    _, group = np.unique(groups, return_inverse=True)
    counts = np.bincount(np.unique(family * len(group) + group) // len(group))
    mass = np.bincount(family, shares)
    means = np.array([np.bincount(family, run * shares) / mass for run in values])
    means[:, counts == 1] = (values @ shares)[:, None]  # A lone group has no family mean to stray from.
    spare = np.maximum(counts - 1, 1)
    pulls = (values - means[:, family]) * shares * np.sqrt(counts / spare)[family]
    totals = np.array([np.bincount(group, run) for run in pulls])
    parts = mass**2 / counts
    return totals, float(min(parts.sum() ** 2 / (parts**2 / spare).sum(), group.max()))
