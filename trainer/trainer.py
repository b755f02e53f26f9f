"""One torso, loaded once, that trains and scores every probe of a study."""

import copy
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random

import msgspec
import torch

from sources.errors import CurateError
from sources.progress import Progress, silent
from sources.record import Record
from trainer import hardware
from trainer.fast import together
from trainer.fast.packing import open_torso
from trainer.learner import LONGEST_ROW, Learner
from trainer.model import adapter, checkpoint
from trainer.model.prompts import Prompter
from trainer.probe import Probe, read_card, read_weights
from trainer.results import Training
from trainer.schedule import items_of, show
from trainer.scorer import Scorer
from trainer.settings import Job, Setup

_SAMPLE = 200


class Trainer:
    def __init__(
        self, setup: Setup, progress: Progress = silent, *, path: str | None = None, at_once: int | None = None
    ) -> None:
        """`path` and `at_once` are for measuring: by default the trainer takes the fastest."""
        self.setup, self._progress, self._at_once = setup, progress, at_once
        progress(f"Loading {setup.model}", 0, None)
        device = hardware.open_device(setup.device)
        folder = checkpoint.locate(setup.model, setup.weights)
        self.tokenizer = checkpoint.load_tokenizer(folder)
        model = checkpoint.load_model(folder, setup.layer, getattr(torch, setup.precision))
        if len(self.tokenizer) > model.get_input_embeddings().num_embeddings:
            raise CurateError(f"The tokenizer of {setup.model} has more tokens than its model. Save the two together.")
        with self._memory_guard():
            self.torso = open_torso(model.to(device), path)
            self.prompter = Prompter.of(setup, self.tokenizer, model.config)
            if setup.coded:
                self.torso.code_rows = checkpoint.output_rows(folder, model, self.prompter.codes)
            first = Learner(self.torso, setup, progress)
            self._scorer = Scorer(self.torso.twin(), copy.deepcopy(first.head), self.prompter, progress)
        self.path, self._learners, self._room = self.torso.path, [first], first.room
        self._merged: Probe | None = None
        # To time the work: how many questions, and how often. On a GPU only the last run has its graphs.
        self._rehearsed, self._rehearsals = (256, 4) if device.type == "cuda" else (24, 1)

    def train(self, jobs: Sequence[Job], progress: Progress | None = None) -> Iterator[tuple[Job, Probe]]:
        """Each job with its probe, in order, as it finishes. A probe is the same whatever is trained beside it."""
        width = self._width(jobs)
        for start in range(0, len(jobs), width):
            wave = jobs[start : start + width]
            trainings = self._fit(wave, progress or self._progress)
            # All are copied out first, since scoring one borrows the first learner.
            probes = [
                Probe(self.setup, learner.snapshot(), training, self._scorer_for)
                for learner, training in zip(self._learners, trainings, strict=False)
            ]
            yield from zip(wave, probes, strict=True)

    def untrained(self, seed: int = 0) -> Probe:
        """The pretrained torso under a new head: where training with this seed starts."""
        return Probe(self.setup, self._learners[0].fresh_weights(seed), Training(), self._scorer_for)

    def load(self, folder: Path) -> Probe:
        """A saved probe of this torso, layer and head."""
        card = read_card(folder)
        weights, ours = read_weights(folder, card), self._learners[0].weights
        reading = ("weights", "head", "max_tokens", "question_as_yes")
        same = all(getattr(card.setup, name) == getattr(self.setup, name) for name in reading)
        if not same or {name: w.shape for name, w in weights.items()} != {name: w.shape for name, w in ours.items()}:
            raise CurateError(f"{folder} has another model, layer, head, rank, window or recipe. Load it alone.")
        return Probe(card.setup, weights, card.training, self._scorer_for, card.temperatures)

    def estimate(self, jobs: Sequence[Job], scored: Sequence[Record] = ()) -> float:
        """Seconds to train the jobs and to score these records with each probe, from the pace of a few steps."""
        seconds = 0.0
        if jobs:
            width, random = self._width(jobs), Random(0)
            tokens = sum(job.questions * self._mean_length(job, random) for job in jobs)
            seconds = tokens / self._pace(jobs[0], width)
        if jobs and scored:
            items, scorer = self.prompter.items(scored), self._scorer_for(self.untrained())
            # Evenly spread over the lengths, which decide the cost.
            items.sort(key=lambda item: len(item.state))
            stride = -(-len(items) // self._rehearsed)
            sample = items[stride // 2 :: stride]
            for _ in range(self._rehearsals):
                started = time.perf_counter()
                scorer.logits(sample, silent)
            seconds += (time.perf_counter() - started) * len(items) / len(sample) * len(jobs)
        return seconds

    def _mean_length(self, job: Job, random: Random) -> float:
        items = items_of(Job(job.name, job.records, job.seed, min(job.questions, _SAMPLE)), self.prompter)
        return sum(show(item, self.prompter, random).length for item in items) / len(items)

    def _fit(self, jobs: Sequence[Job], progress: Progress) -> list[Training]:
        stages, done = [f"Training {job.name}, seed {job.seed}" for job in jobs], [0] * len(jobs)

        def stepped(place: int, questions: int) -> None:
            done[place] += questions
            progress(stages[place], done[place], jobs[place].questions)

        with self._memory_guard():
            while len(self._learners) < len(jobs):
                self._learners.append(Learner(self.torso, self.setup, self._progress, self._room))
            for learner, job in zip(self._learners, jobs, strict=False):
                learner.restore(learner.fresh_weights(job.seed))
            fits = [
                partial(learner.fit, job, items_of(job, self.prompter), self.prompter)
                for learner, job in zip(self._learners, jobs, strict=False)
            ]
            if self.torso.threadable:
                return together.in_threads(fits, stepped)
            streams = [learner.stream for learner in self._learners]
            return together.in_turn([fit() for fit in fits], streams, self.torso.device, stepped)

    def _width(self, jobs: Sequence[Job]) -> int:
        """How many jobs to train at once."""
        if self._at_once is not None or len(jobs) < 2:
            return self._at_once or 1
        # Each must have the memory for the longest row that any may meet, as if it were alone.
        most = min(hardware.MOST_AT_ONCE, len(jobs), max(1, self._room // max(LONGEST_ROW, self.setup.max_tokens)))
        if self.torso.threadable:
            return min(most, torch.get_num_threads())
        faster = most > 1 and self.path.name == "graphed" and self._pace(jobs[0], most) > 1.1 * self._pace(jobs[0], 1)
        self._at_once = most if faster else 1
        return self._at_once

    def _pace(self, job: Job, width: int) -> float:
        """Tokens a second with this many learners at work, once warm."""
        for _ in range(self._rehearsals):
            trainings = self._fit([Job(job.name, job.records, job.seed, self._rehearsed)] * width, silent)
        return sum(each.tokens for each in trainings) / max(each.seconds for each in trainings)

    def _scorer_for(self, probe: Probe) -> Scorer:
        if self._merged is not probe:
            learner, self._merged = self._learners[0], None
            learner.restore(probe.weights)
            with self._memory_guard():
                adapter.merge(learner.torso, into=self._scorer.torso)
            self._scorer.head.load_state_dict(learner.head.state_dict())
            self._merged = probe
        return self._scorer

    @contextmanager
    def _memory_guard(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError:
            raise CurateError(
                f"{self.setup.device} ran out of memory for {self.setup.model}. "
                "Stop whatever else uses it, or choose a lower --layer or a smaller --model."
            ) from None


def load_probe(folder: Path, device: str | None = None, progress: Progress = silent) -> Probe:
    """A saved probe on this machine. For several probes of one torso, `Trainer.load` loads the torso once."""
    return Trainer(setup_here(read_card(folder).setup, device), progress).load(folder)


def setup_here(setup: Setup, device: str | None = None) -> Setup:
    """A stored setup on this machine's device, in float32 if that lacks bfloat16."""
    device = hardware.choose_device(device)
    precision = hardware.best_precision(device) if setup.precision == "bfloat16" else setup.precision
    return msgspec.structs.replace(setup, device=device, precision=precision)
