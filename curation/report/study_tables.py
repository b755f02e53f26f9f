"""The tables of a study. The terminal and the HTML report show the same figures."""

from collections.abc import Iterator, Sequence

from curation.report import study_words as words
from curation.report.grid import Cell, Grid, Row, percent
from curation.studies.results import BenchmarkScores, Comparison, MixResult, Performance, Scores, Search, StudyResult

SCORES = ("accuracy", "log-loss", "Brier", "ECE")
_DETECTABLE = (
    "Detectable: a true difference of this size is found four times in five. A smaller one is found less often."
)
_TYPES = {"noul": "yes/no questions", "choice": "choice questions", "score": "score questions"}
_FEWEST_TO_SPLIT = 50  # Questions in each of a benchmark's families, for a terminal to list them.


def scores(result: StudyResult) -> Grid:
    benchmarks = result.chance.benchmarks
    with_gold = [name for name, each in benchmarks.items() if each.total_variation is not None]
    # An ablation has too many mixes to list their ensembles too.
    ensembles = [mix.ensemble for mix in result.mixes if mix.ensemble and not result.families]
    rows = [
        [
            words.name(row),
            *_cells(row.development),
            *map(words.benchmark, row.benchmarks.values()),
            *(f"{row.benchmarks[name].total_variation:.3f}" for name in with_gold),
        ]
        for row in (*baselines(result), *result.mixes, *ensembles)
    ]
    columns = ["", *SCORES, *benchmarks, *(f"{name}, total variation" for name in with_gold)]
    caption = " ".join([words.MAJORITY, *words.caveats(result)])
    return Grid("Development data and benchmarks", columns, rows, caption=caption)


def baselines(result: StudyResult) -> list[Performance]:
    return [each for each in (result.chance, result.majority, result.untrained) if each]


def by_family(result: StudyResult, mixes: Sequence[MixResult], benchmark: str | None = None) -> Grid:
    """All four scores of one mix, or the accuracy of several, on development data or on a benchmark."""

    def on(each: Performance) -> Performance | BenchmarkScores:
        return each.benchmarks[benchmark] if benchmark else each

    rows: list[Row] = []
    for split, titles in (("by_family", {}), ("by_type", _TYPES)):
        for name, chance in getattr(on(result.chance), split).items():
            beside = [Cell(percent(getattr(on(each), split)[name].accuracy), "muted") for each in baselines(result)]
            trained = [getattr(on(mix), split)[name] for mix in mixes]
            rows.append([titles.get(name, name), f"{chance.questions:,}", *beside, *_one_or_several(trained)])
        rows.append([])
    title = f"{benchmark or 'Development data'}{'' if len(mixes) == 1 else ': accuracy'} by family and question type"
    return Grid(title, ["", "questions", *_names(result, mixes)], rows[:-1])


def large_benchmarks(result: StudyResult) -> list[str]:
    """Those of several families, each large enough for its score to mean something."""
    return [
        name
        for name, scores in result.chance.benchmarks.items()
        if len(scores.by_family) > 1 and min(each.questions for each in scores.by_family.values()) >= _FEWEST_TO_SPLIT
    ]


def by_level(result: StudyResult, mixes: Sequence[MixResult]) -> Grid:
    """It has no rows unless some family has several levels."""
    rows: list[Row] = []
    for family, levels in result.chance.by_level.items():
        for level, chance in levels.items() if len(levels) > 1 else ():
            beside = [Cell(percent(each.by_level[family][level].accuracy), "muted") for each in baselines(result)]
            trained = [percent(mix.by_level[family][level].accuracy) for mix in mixes]
            rows.append([family, level, f"{chance.questions:,}", *beside, *trained])
    names = [words.name(each) for each in (*baselines(result), *mixes)]
    return Grid("Accuracy by level", ["", "level", "questions", *names], rows)


def comparisons(found: Sequence[Comparison], title: str) -> Grid:
    rows: list[Row] = [
        [
            each.label,
            each.on,
            words.metric(each),
            words.amount(each, each.delta),
            words.interval(each),
            words.detectable(each),
            _verdict(each.verdict),
        ]
        for each in found
    ]
    columns = ["", "on", "metric", "difference", "95% interval", "detectable", "verdict"]
    return Grid(title, columns, rows, 3, _DETECTABLE)


def who_helps_whom(result: StudyResult, places: slice) -> Grid:
    effects = result.families[places]
    rows: list[Row] = [
        [cells[0].on, *map(_marked, cells)] for cells in zip(*(effect.by_family for effect in effects), strict=True)
    ]
    columns = ["scored on", *(f"with {effect.family}" for effect in effects)]
    return Grid("Change in log-loss", columns, rows, caption="Lower is better. * stands clear of the noise.")


def families(result: StudyResult) -> Grid:
    rows: list[Row] = [
        [
            each.family,
            *(
                text
                for found in (each.overall, each.on_others)
                for text in ((words.effect(found), words.detectable(found)) if found else ("", ""))
            ),
            _verdict(each.verdict),
        ]
        for each in result.families
    ]
    columns = ["family", "on everything", "detectable", "on the other families", "detectable", "verdict"]
    return Grid("What it does to log-loss", columns, rows, caption=_DETECTABLE)


def curve(result: StudyResult) -> Grid:
    rows = [
        [f"{point.questions:,}", *_cells(point.development), " to ".join(map(percent, point.interval))]
        for point in result.curve
    ]
    return Grid("By the number of rows", ["questions", *SCORES, "accuracy's 95% interval"], rows, 0)


def calibration(mixes: Sequence[MixResult]) -> Grid:
    rows = [
        [words.name(mix), percent(confidence), percent(accuracy), f"{count:,}"]
        for mix in mixes
        for (confidence, accuracy, _), count in zip(mix.reliability, mix.reliability_counts, strict=False)
    ]
    return Grid("Calibration", ["", "confidence", "accuracy", "questions"], rows)


def search(found: Search) -> Iterator[Grid]:
    rows: list[Row] = [
        [
            str(number),
            f"{trial.nll:.3f}",
            *("" if value is None else f"{value:.3f}" for value in (trial.gain, trial.error)),
            _verdict(trial.outcome),
        ]
        for number, trial in enumerate(found.trials)
        if trial.outcome != "explored"
    ]
    yield Grid("Mixes run on every seed", ["trial", "log-loss", "gain", "standard error", "outcome"], rows)
    best = next(trial for trial in reversed(found.trials) if trial.outcome in ("start", "kept"))
    rows = [
        [name, *(percent(each[name]) for each in (found.start, best.weights, found.weights))] for name in found.start
    ]
    yield Grid("Shares of the questions", ["family", "start", "best on development", "recipe"], rows)


def _names(result: StudyResult, mixes: Sequence[MixResult]) -> list[str]:
    return [*(each.name for each in baselines(result)), *(SCORES if len(mixes) == 1 else map(words.name, mixes))]


def _one_or_several(trained: Sequence[Scores]) -> list[str]:
    return _cells(trained[0]) if len(trained) == 1 else [percent(each.accuracy) for each in trained]


def _cells(scores: Scores) -> list[str]:
    return [percent(scores.accuracy), *(f"{value:.3f}" for value in (scores.nll, scores.brier, scores.ece))]


def _marked(cell: Comparison) -> Cell:
    mark = " " if cell.verdict == "inconclusive" else "*"
    return Cell(f"{mark} {words.amount(cell, cell.delta)}", words.TONES[cell.verdict])


def _verdict(verdict: str) -> Cell:
    return Cell(verdict, words.TONES[verdict])
