"""A dearer witness than embeddings: the real probe, trained out of fold."""

import numpy as np

from curation.labels.tasks import Task
from curation.labels.witnesses import deal
from sources.progress import Progress
from trainer.settings import Job, Settings, resolve

_FOLDS, _EPOCHS, _BUDGET = 3, 3, 4000


class Probes:
    """Trains the real probe on all folds but one, and has it answer that one."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        from trainer.trainer import Trainer

        self._trainer = Trainer(resolve(settings), progress)

    def evidence(self, task: Task, groups: np.ndarray) -> np.ndarray:
        folds, said = deal(groups, _FOLDS), np.zeros(task.options.shape, np.float32)
        if len(folds) < 2:
            return said
        jobs = []
        for number, rows in enumerate(folds, 1):
            others = [task.records[row] for row in np.delete(np.arange(len(groups)), rows)]
            jobs.append(Job(f"fold {number}", others, budget=min(_EPOCHS * len(others), _BUDGET)))
        for rows, (_, probe) in zip(folds, self._trainer.train(jobs), strict=True):
            answers = probe.predict([task.records[row] for row in rows]).probabilities
            for row, probabilities in zip(rows, answers, strict=True):
                said[row] = np.log(probabilities[task.positions[row]] + 1e-4) / 4
        return said
