"""Most tests here swap the trainer for a word counter that really learns, in a millisecond a run."""

import json
from collections import Counter, defaultdict
from random import Random

import numpy as np
import pytest
from scipy.special import softmax

from curation.report import study_plots
from curation.studies import runner
from trainer.results import Predictions, Training
from trainer.settings import Setup


class CountingProbe:
    """Scores an option by how often the state's words came with it in training."""

    def __init__(self, counts, questions=0, failure=None):
        self.counts, self.scale = counts, 1.0
        self.training = Training(questions, loss=[1.0, 0.5], failure=failure)

    def calibrate(self, records):
        def loss(scale):
            self.scale = scale
            asked = [question for record in records for question in record.questions.values()]
            given = self.predict(records).probabilities
            return -sum(np.log(each) @ question.distribution for each, question in zip(given, asked, strict=True))

        self.scale = min((0.5, 1.0, 2.0), key=loss)

    def predict(self, records):
        probabilities = []
        for record in records:
            seen = [self.counts[word] for word in str(record.state).split() if word in self.counts]
            for question in record.questions.values():
                logits = [sum(each.get(key, 0) / (1 + sum(each.values())) for each in seen) for key in question.keys]
                probabilities.append(softmax(self.scale * np.array(logits, float)))
        return Predictions(probabilities, [False] * len(probabilities))

    def save(self, folder):
        (folder / "probe.json").write_text(json.dumps(self.counts))


class CountingTrainer:
    path = "counting"

    def __init__(self):
        self.jobs, self.fail_after, self.fault = [], None, KeyboardInterrupt
        self.collapses = lambda job: False

    def estimate(self, jobs, scored):
        return 60.0 * len(jobs)

    def untrained(self):
        return CountingProbe({})

    def load(self, folder):
        return CountingProbe(json.loads((folder / "probe.json").read_text()))

    def train(self, jobs):
        for job in jobs:
            if len(self.jobs) == self.fail_after:
                raise self.fault
            self.jobs.append(job)
            if self.collapses(job):
                yield job, CountingProbe({}, job.budget, "it ended worse than it began")
                continue
            counts = defaultdict(Counter)
            asked = [(record, question) for record in job.records for question in record.questions.values()]
            for record, question in Random(job.seed).choices(asked, k=job.budget):
                for word in str(record.state).split():
                    counts[word][question.answer] += 1
            yield job, CountingProbe(counts, job.budget)


@pytest.fixture
def trainer(monkeypatch, tmp_path):
    """The word counter, whose `jobs` lists what it has trained. Studies run in an empty folder."""
    counting = CountingTrainer()

    def resolve(settings):
        fixed = {"depth": 2, "head": "span", "device": "cpu", "max_tokens": 99, "precision": "float32"}
        model = settings.model or "counter"
        return Setup(model=model, weights=model, layer=settings.layer or 1, learning_rate=1.0, **fixed)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "resolve", resolve)
    monkeypatch.setattr("trainer.trainer.Trainer", lambda setup, progress: counting)
    return counting


@pytest.fixture(autouse=True)
def _no_figures(request, monkeypatch):
    if "figures" not in request.fixturenames:
        for name in ("forest", "training", "calibration", "rows", "trials"):
            monkeypatch.setattr(study_plots, name, lambda *values: "")


@pytest.fixture
def figures():
    """Ask for this to have reports draw their figures, which is slow."""
