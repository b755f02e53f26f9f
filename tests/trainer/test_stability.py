from random import Random

import msgspec
import numpy as np
import pytest

from sources.record import Choice, Record
from tests.tiny_models import COLOURS, colour_records
from trainer import stability
from trainer.settings import Job, Settings, resolve


def coin_flips(count):
    random = Random(0)
    labelled = (
        Choice(instructions="Which", criteria=dict.fromkeys(COLOURS), label=c) for c in random.choices(COLOURS, k=count)
    )
    return [Record(record.state, {"q": q}) for record, q in zip(colour_records(count), labelled, strict=True)]


def test_unlearnable_rows_collapse_a_torso_only_without_the_penalty(trainer_of, monkeypatch):
    trainer, jobs = trainer_of("bert", learning_rate=0.01), [Job("noise", coin_flips(320))]
    assert next(trainer.train(jobs))[1].training.failure is None
    monkeypatch.setattr(stability, "FLOOR", 0)
    assert "collapsed" in next(trainer.train(jobs))[1].training.failure


@pytest.mark.parametrize("steps", [13, 16, 60, 1000])
def test_a_run_that_learns_nothing_has_not_failed_but_one_that_gets_worse_has(steps):
    random, guess, spread = np.random.default_rng(0), np.full(steps, np.log(4)), np.ones(steps)
    for _ in range(100):
        assert stability.failure_of(guess + random.normal(0, 0.15, steps), guess, spread) is None
    worse = guess + random.normal(0, 0.15, steps) - (np.arange(steps) < max(4, steps // 10))
    assert steps <= 16 or "worse than it began" in stability.failure_of(worse, guess, spread)


def test_only_the_default_rate_falls_in_a_long_run(model_of):
    default, own = (resolve(Settings(model=str(model_of("bert")), learning_rate=rate)) for rate in (None, 2e-3))
    assert [default.rate_for(count) for count in (100, 4000, 16000, 10**9)] == pytest.approx([2e-3, 2e-3, 1e-3, 1e-4])
    assert own.rate_for(10**6) == 2e-3
    assert len({default.key, own.key, msgspec.structs.replace(default, recipe=1).key}) == 3
