"""`curate ablate`: what each family does for the probe, and how accuracy grows with the number of rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from curation.build.catalog import canonical_name
from curation.build.recipe import make_recipe
from curation.studies import inputs
from curation.studies.inputs import StudyMix, count_questions, questions_by_family
from curation.studies.options import COMPARISON_SEEDS, StudyOptions
from curation.studies.results import Comparison, CurvePoint, FamilyEffect, StudyResult
from curation.studies.runner import Arm
from curation.studies.scoreboard import Pair, Scoreboard
from curation.studies.study import Page, begin
from sources.errors import CurateError
from sources.io.memory import Data
from sources.progress import Progress

_HALVINGS = (8, 4, 2, 1)


def ablate_families(
    mix: Data, drop: list[str], add: list[str], curve: bool, options: StudyOptions, page: Page, progress: Progress
) -> StudyResult:
    base = inputs.load_all([mix], options)[0]
    families = list(questions_by_family(base.train))
    dropped = _to_drop(drop if drop or add or curve else families, families, base)
    added = [_to_add(spec, families, options) for spec in dict.fromkeys(add)]
    labels = [base.name, *(each.name for each in added)]
    if len(set(labels)) < len(labels) or set(labels[1:]) & set(dropped):
        raise CurateError(f"Two of {', '.join([*labels, *dropped])} have the same name. Rename or leave out one.")

    with begin("ablate", [base, *added], options, progress) as study:
        whole, variants, pairs = _variants(study.mixes[0], dropped, study.mixes[1:])
        budgets = options.budgets([arm.budget for arm in (whole, *variants)])
        arms = [replace(arm, budget=budget) for arm, budget in zip((whole, *variants), budgets, strict=True)]
        steps = _curve_arms(arms[0], options.budgets([whole.budget])[0]) if curve else []
        board = study.score(arms + steps, range(options.seeds or COMPARISON_SEEDS), study.evaluation.without_test())
        points = [_point(board, arm) for arm in steps if not board.failed(arm.name)]
        study.notes.extend(
            f"{arm.name}: the run with seed {run.seed} failed, and is left out of the curve."
            for arm in steps
            for run in board.all_runs[arm.name]
            if run.failure
        )
        for arm in steps:
            board.withdraw(arm.name)  # Shorter runs are noisier, and would widen the families' intervals.

        pairs = board.comparable(pairs)
        among = 2 * len(pairs)  # A family is judged on everything, and on the other families alone.
        overall = [board.development.compare(pair, "nll", among) for pair in pairs]
        result = study.result(board, arms, pairs, overall)
        own = {name: {name} for name in dropped} | {each.name: set(questions_by_family(each.train)) for each in added}
        effects = [
            _effect(board, pair, own[pair.label], comparison, result, among)
            for pair, comparison in zip(pairs, overall, strict=True)
        ]
        return study.publish(replace(result, families=effects, curve=points), page)


def _to_drop(names: Sequence[str], families: list[str], base: StudyMix) -> list[str]:
    dropped = list(dict.fromkeys(name if name in families else canonical_name(name, families) for name in names))
    if strays := [name for name in dropped if name not in families]:
        raise CurateError(f"{base.path} has no {strays[0]} rows to drop. Its families are: {', '.join(families)}.")
    if dropped and len(families) == 1:
        raise CurateError(
            f"{base.path} has one family ({families[0]}), so none can be dropped. Try --add FAMILY or --curve. "
            "A record's family is its _meta.source."
        )
    return dropped


def _to_add(spec: str, families: list[str], options: StudyOptions) -> StudyMix:
    if Path(spec).exists() or "/" in spec:
        return inputs.load_all([spec], options, "added " + re.sub("[,:]", "_", Path(spec).name))[0]
    added = inputs.draw(make_recipe(spec), options.data_dir)
    if added.name in families:
        raise CurateError(f"The mix already has {added.name}. To see what it does, use --drop {added.name}.")
    return added


def _variants(base: StudyMix, dropped: list[str], added: list[StudyMix]) -> tuple[Arm, list[Arm], list[Pair]]:
    """Arms of one epoch each, and for each family the pair that lacks it and has it."""
    rows = {f"{base.name} without {name}": [r for r in base.train if r.family != name] for name in dropped}
    variants = [Arm(name, [base.name], records, count_questions(records)) for name, records in rows.items()]
    pairs = [Pair(name, arm.name, base.name) for name, arm in zip(dropped, variants, strict=True)]
    if empty := [pair.label for pair, arm in zip(pairs, variants, strict=True) if not arm.records]:
        raise CurateError(f"Only {empty[0]} is left of {base.path} after the leak check, so it cannot be dropped.")
    for more in added:
        records = base.train + more.train
        variants.append(Arm(f"{base.name} with {more.name}", [base.name, more.name], records, count_questions(records)))
        pairs.append(Pair(more.name, base.name, variants[-1].name))
    return Arm(base.name, [base.name], base.train, count_questions(base.train)), variants, pairs


def _effect(
    board: Scoreboard, pair: Pair, own: set[str], overall: Comparison, result: StudyResult, among: int
) -> FamilyEffect:
    sheet = board.development
    itself = sheet.key.within(own)
    on_others = sheet.compare(pair, "nll", among, "other families", ~itself) if not itself.all() else None
    learned = sheet.learned(pair.candidate, itself) if itself.any() else None

    # On held-out labels that are noise, training "helps" just by teaching the probe to guess evenly. So a family that
    # was not learned cannot vouch for itself, and is judged on the others.
    judged = on_others.verdict if on_others and learned is False else overall.verdict
    verdict: Literal["helps", "hurts", "inconclusive"]
    verdict = "hurts" if "worse" in (judged, overall.verdict) else "helps" if judged == "better" else "inconclusive"
    by_family = [cell for cell in result.effects if cell.label == pair.label and cell.on in result.chance.by_family]
    return FamilyEffect(pair.label, verdict, learned, overall, on_others, by_family)


def _curve_arms(whole: Arm, most: int) -> list[Arm]:
    budgets = sorted({max(1, most // part) for part in _HALVINGS})
    return [replace(whole, name=f"{whole.name} at {budget:,} questions", budget=budget) for budget in budgets]


def _point(board: Scoreboard, arm: Arm) -> CurvePoint:
    sheet, scores = board.development, board.performance(arm.name)
    return CurvePoint(arm.budget, scores.development, sheet.accuracy_interval(sheet.marks[arm.name]), scores.by_family)
