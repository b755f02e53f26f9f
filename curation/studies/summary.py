"""The tables of a study's result, read off its scoreboard."""

from collections.abc import Iterator, Sequence

from curation.studies.inputs import questions_by_family
from curation.studies.results import Change, Comparison, EvaluatedFamily, MixResult, RunResult
from curation.studies.runner import Arm, Run
from curation.studies.scoreboard import Pair, Scoreboard

_UNTRAINED = "\0untrained"  # No mix can have this name.


def mix_result(board: Scoreboard, arm: Arm, with_errors: bool) -> MixResult:
    sheet, runs = board.development, board.runs[arm.name]
    shares, failed = (arm.weights or {}).items(), board.failed(arm.name)
    families = {name: round(share * arm.budget) for name, share in shares if share} or questions_by_family(arm.records)
    judged = [] if failed else sorted(families.keys() & set(sheet.key.families))
    return MixResult(
        **vars(board.performance(arm.name)),
        sources=arm.sources,
        families=families,
        budget=arm.budget,
        interval=sheet.accuracy_interval(sheet.marks[arm.name]),
        runs=[
            RunResult(
                seed=run.seed,
                folder=run.folder.as_posix(),
                development=sheet.key.scores(sheet.key.mark(sheet.probabilities([run]))),
                loss=run.card.training.loss,
                seconds=run.card.training.seconds,
                cut_in_training=run.card.training.cut,
                cut_in_scoring=run.cut,
                failure=run.failure,
            )
            for run in board.all_runs[arm.name]
        ],
        ensemble=board.ensemble(f"{arm.name}, ensemble", runs) if len(runs) > 1 and not failed else None,
        failed=failed,
        not_learned=[name for name in judged if not sheet.learned(arm.name, sheet.key.families == name)],
        errors=board.errors(arm.name) if with_errors and not failed else {},
    )


def evaluated_families(board: Scoreboard, mixes: Sequence[MixResult], at_hand: dict[str, int]) -> list[EvaluatedFamily]:
    key = board.development.key
    return [
        EvaluatedFamily(
            name=family,
            questions=questions,
            groups=len(set(key.group_numbers[key.families == family])),
            left_out=max(at_hand.get(family, 0) - questions, 0),
            trained_by=[mix.name for mix in mixes if family in mix.families],
        )
        for family, questions in questions_by_family(board.development.part.records).items()
    ]


def effects(board: Scoreboard, pairs: Sequence[Pair], mixes: Sequence[MixResult]) -> list[Comparison]:
    trained = {mix.name: set(mix.families) for mix in mixes}
    sheet = board.judged
    cells = [
        (pair, name, sheet.key.within(families))
        for pair in pairs
        for name, families in _scopes(set(sheet.key.families), trained[pair.baseline], trained[pair.candidate])
    ]
    return [sheet.compare(pair, "nll", len(cells), name, where) for pair, name, where in cells]


def benchmark_effects(board: Scoreboard, pairs: Sequence[Pair]) -> list[Comparison]:
    among = len(pairs) * len(board.benchmarks)
    return [sheet.compare(pair, "accuracy", among) for sheet in board.benchmarks for pair in pairs]


def changes(board: Scoreboard, pairs: Sequence[Pair], first: Arm, untrained: Run) -> list[Change]:
    """With nothing to compare, the changes are those that training made."""
    board.enter(_UNTRAINED, [untrained])
    pairs = pairs or board.comparable([Pair(first.name, _UNTRAINED, first.name)])
    return [change for pair in pairs for change in board.development.changes(pair)]


def cautions(mixes: Sequence[MixResult], pairs: Sequence[Pair], window: int) -> list[str]:
    notes = []
    runs = [run for mix in mixes for run in mix.runs]
    trained, scored = max(run.cut_in_training for run in runs), runs[0].cut_in_scoring
    if trained or scored:
        notes.append(
            f"Cut to the model's window of {window:,} tokens: {scored:,} of the questions scored, "
            f"and {f'up to {trained:,}' if trained else 'none'} of those that a run trained on."
        )
    if pairs and len(mixes[0].runs) == 1:
        notes.append(
            "With one seed the noise of training is unknown: the intervals cover the questions alone, and there is no "
            "verdict. Run again with --seeds 3; the runs so far are kept."
        )
    folders = {mix.name: mix.runs[0].folder for mix in mixes}
    twins = [pair for pair in pairs if folders[pair.baseline] == folders[pair.candidate]]
    return notes + [f"{p.baseline} and {p.candidate} train on the same rows, so they share their runs." for p in twins]


def _scopes(evaluated: set[str], one: set[str], other: set[str]) -> Iterator[tuple[str, set[str]]]:
    yield from ((family, {family}) for family in sorted(evaluated))
    for name, families in [
        ("trained by both", evaluated & one & other),
        ("trained by neither", evaluated - one - other),
    ]:
        if 1 < len(families) < len(evaluated):
            yield name, families
