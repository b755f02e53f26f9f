"""What two paths must agree on, for the tests and the benchmark."""

import dataclasses
from random import Random

import numpy as np
import torch

from sources.progress import silent
from sources.record import Choice, Record
from tests.tiny_models import colour_records
from trainer import hardware
from trainer.learner import Learner
from trainer.schedule import show

MANY = Choice(instructions="Which", criteria=dict.fromkeys(map(str, range(77))), label="40")
RECORDS = [
    *colour_records(3, kinds=("choice", "noul", "score")),
    Record("the red box was left " * 30, colour_records(1)[0].questions),
    Record("box", {"many": MANY}),
]


def stirred(trainer):
    """A probe none of whose weights is zero, so that each has a gradient and an effect."""
    probe, random = trainer.untrained(), torch.Generator().manual_seed(1)
    weights = {name: w + 0.03 * torch.randn(w.shape, generator=random) for name, w in probe.weights.items()}
    return dataclasses.replace(probe, weights=weights)


def gradients(trainer, room=None, repeats=1):
    learner = Learner(trainer.torso, trainer.setup, silent, room)
    learner.restore(stirred(trainer).weights)
    prompts = [show(item, trainer.prompter, Random(0)) for item in trainer.prompter.items(RECORDS)]
    hardware.wait_for(trainer.torso.device)
    with learner.stream.entered():
        for _ in range(repeats):
            loss, _ = learner.backpropagate(prompts)
        return {"loss": loss.cpu()} | {name: weight.grad.cpu() / repeats for name, weight in learner.weights.items()}


def probabilities(trainer, records=RECORDS):
    return np.concatenate(stirred(trainer).predict(records).probabilities)
