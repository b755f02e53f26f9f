"""`curate depth`: which torso, and which of its layers, a head reads best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from curation.defaults import DEPTH_BUDGET
from curation.studies import inputs
from curation.studies.depth_profiles import compare_torsos, entrant, profile
from curation.studies.depth_results import DepthResult, Profile
from curation.studies.evaluation import Evaluation, fix_evaluation
from curation.studies.labelled import Reader
from curation.studies.metrics import padded
from curation.studies.options import COMPARISON_SEEDS, StudyOptions
from curation.studies.scoreboard import ScoredPart
from sources.errors import CurateError
from sources.io.memory import Data
from sources.io.output import whole_folder
from sources.io.versions import write_stored
from sources.progress import Progress
from sources.record import Record
from trainer.settings import Setup, resolve

MOST_LAYERS = 10
RESULT, REPORT = "depth.json", "report.html"


@dataclass(frozen=True)
class _Task:
    train: list[Record]
    evaluation: Evaluation
    budget: int
    seeds: int


def sweep_layers(
    mix: Data,
    models: Sequence[str],
    layers: Sequence[int],
    options: StudyOptions,
    page: Callable[[DepthResult], str],
    progress: Progress,
) -> DepthResult:
    seeds, budget, out = options.seeds or COMPARISON_SEEDS, options.budget or DEPTH_BUDGET, Path(options.out)
    (loaded,) = inputs.load_all([mix], options)
    notes = list(loaded.notes)
    evaluation, screen = fix_evaluation([loaded], [], [], options.eval_size, Reader([loaded], None, notes))
    train = screen.sift(loaded.train).kept
    if not train:
        raise CurateError(f"Every train record of {loaded.path} is also held out. Train on other records.")
    if removed := len(loaded.train) - len(train):
        notes.append(f"Train records left out because they match held-out rows: {removed:,}.")
    task = _Task(train, evaluation, min(budget, inputs.count_questions(train)), seeds)

    with whole_folder(out, "depth", [Path(loaded.path)]) as folder:
        plans = {}
        for name in models or [""]:
            setup = resolve(msgspec.structs.replace(options.probe, model=name or None))
            plans[name or setup.model] = setup, _layers(setup, layers)
        sheet = ScoredPart(evaluation.development, 0, by_family=True)
        profiles = [_sweep(name, *plan, task, sheet, progress) for name, plan in plans.items()]
        notes += [f"Cut to fit the window of {each.model}: {each.cut:,} questions." for each in profiles if each.cut]
        best, comparisons = compare_torsos(sheet, profiles)
        result = DepthResult(
            mix=loaded.name,
            report=str(out / REPORT),
            head=setup.head,
            seeds=seeds,
            budget=task.budget,
            model=best.model,
            layer=best.recommended,
            majority=sheet.key.scores(sheet.majority).accuracy,
            torsos=profiles,
            comparisons=comparisons,
            notes=notes,
        )
        write_stored(folder / RESULT, result)
        (folder / REPORT).write_text(page(result), "utf-8", errors="replace")
    return result


def _layers(setup: Setup, asked: Sequence[int]) -> list[int]:
    if strays := [layer for layer in asked if not 1 <= layer <= setup.depth]:
        raise CurateError(f"{setup.model} has no layer {strays[0]}. Choose --layers from 1 to {setup.depth}.")
    spaced = (max(1, round(setup.depth * step / MOST_LAYERS)) for step in range(1, MOST_LAYERS + 1))
    return sorted(set(asked or spaced))


def _sweep(model: str, setup: Setup, layers: list[int], task: _Task, sheet: ScoredPart, progress: Progress) -> Profile:
    from trainer.depth import FrozenTorso, predict, standardise, train_head

    torso, held_out = FrozenTorso(setup, layers, progress), task.evaluation
    train = torso.read_for_training(task.train, task.budget)
    calibration = torso.read("calibration", held_out.calibration) if held_out.calibration else None
    development = torso.read("development", held_out.development.records)
    standardise(train, calibration, development)
    for done, layer in enumerate(layers, 1):
        heads = (train_head(setup.head, train, layer, seed) for seed in range(task.seeds))
        runs = [padded(predict(head, layer, development, calibration)) for head in heads]
        sheet.marks[entrant(model, layer)] = sheet.key.mark(np.array(runs))
        progress(f"Training heads on {model}", done, len(layers))
    return profile(sheet, model, setup.depth, layers, train.cut + development.cut)
