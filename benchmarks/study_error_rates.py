"""How often a study's intervals call equal mixes different, and how often they find a real effect, by simulation.

    python benchmarks/study_error_rates.py [STUDIES]

Each simulated study makes the comparisons that `train-probe` would, with independent noise in the three metrics, which
is the hardest case for the correction. One wrong verdict in a study is a false alarm.
"""

import sys
from dataclasses import dataclass

import numpy as np

from curation.studies.metrics import METRICS, AnswerKey
from curation.studies.statistics import Estimate, estimate
from sources.record import Noul, Record


@dataclass(frozen=True)
class World:
    """Standard deviations of each kind of noise in one mix's loss on one question."""

    mixes: int = 2
    seeds: int = 3
    groups: tuple[int, ...] = (60, 60, 60, 60)  # Of three questions each, by family.
    group: float = 0.2
    question: float = 0.3
    seed: float = 0.02
    seed_by_family: float = 0.0
    shared_seed: float = 0.0
    unsteady: float = 1.0  # The second mix's seed noise, as a multiple of the others'.

    def key(self) -> AnswerKey:
        asked = {name: Noul(instructions="?", label=True) for name in "abc"}
        groups = [(family, group) for family, count in enumerate(self.groups) for group in range(count)]
        return AnswerKey([Record("", dict(asked), {"source": f"f{f}", "group_id": f"{f}/{g}"}) for f, g in groups])

    @property
    def comparisons(self) -> int:
        return (self.mixes - 1) * len(METRICS)

    def study(self, key: AnswerKey, effect: float, random: np.random.Generator) -> list[Estimate]:
        """Each mix against the first in one metric. The second is better by `effect`."""
        shared = random.normal(0, self.shared_seed, (self.seeds, 1))

        def losses(unsteadiness: float) -> np.ndarray:
            by_family = random.normal(0, self.seed_by_family, (self.seeds, len(self.groups)))[:, key.family_numbers]
            return (
                shared
                + unsteadiness * (random.normal(0, self.seed, (self.seeds, 1)) + by_family)
                + random.normal(0, self.group, sum(self.groups))[key.group_numbers]
                + random.normal(0, self.question, (self.seeds, len(key)))
            )

        mixes = [losses(1), losses(self.unsteady) - effect, *(losses(1) for _ in range(self.mixes - 2))]
        return [estimate(key, mix, mixes[0], peers=mixes) for mix in mixes[1:]]


WORLDS = {
    "Noise from questions alone": World(seed=0),
    "Questions and seeds": World(),
    "Mostly seeds": World(seed=0.2),
    "Mostly seeds, two of them": World(seed=0.2, seeds=2),
    "Mostly seeds, ten of them": World(seed=0.2, seeds=10),
    "Seed by family": World(seed=0, seed_by_family=0.15),
    "Seeds shared by both mixes": World(shared_seed=0.05),
    "One mix three times as noisy": World(seed=0.04, unsteady=3),
    "Six mixes, mostly seeds": World(mixes=6, seed=0.2),
    "Six mixes, one three times as noisy": World(mixes=6, seed=0.04, unsteady=3),
    "Families of 3 to 60 groups": World(seed=0, groups=(3, 5, 60), group=0.5),
}


def false_alarms(world: World, studies: int) -> float:
    key, random, alarms = world.key(), np.random.default_rng(0), 0
    for _ in range(studies):
        verdicts = {each.verdict(m, world.comparisons) for m in METRICS for each in world.study(key, 0, random)}
        alarms += verdicts != {"inconclusive"}
    return alarms / studies


def power(world: World, studies: int) -> float:
    """How often an effect is found that is as large as the typical study says that it could detect."""
    key, random = world.key(), np.random.default_rng(1)
    effect = float(np.median([world.study(key, 0, random)[0].detectable(world.comparisons) for _ in range(studies)]))
    verdicts = [world.study(key, effect, random)[0].verdict("nll", world.comparisons) for _ in range(studies)]
    return verdicts.count("better") / studies


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    print("| Simulated noise | Equal mixes called different | The stated detectable effect found |\n|---|---|---|")
    for name, world in WORLDS.items():
        print(f"| {name} | {false_alarms(world, count):.1%} | {power(world, count):.0%} |")
