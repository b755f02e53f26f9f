"""A study's result on the terminal: the details first, so that the verdicts are the last thing on the screen."""

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from curation.cli.terminal import out, plain, say, table
from curation.report import study_words as words
from curation.studies.results import Comparison, Scores, Search, StudyResult

_STYLES = {"good": "green", "bad": "red", "muted": ""}
_SCORES = ("accuracy", "log-loss", "Brier", "ECE")
_COLUMNS = 6  # Of mixes or families in one table. More would not fit a terminal.


def show(result: StudyResult) -> None:
    for line in (words.probe(result), words.evaluation(result)):
        say(line)
    for finding in words.leaks(result):
        say(finding.text, "yellow" if finding.tone == "bad" else None)
    for made in _tables(result):
        out.line()
        out.print(made)
    out.line()
    for note in result.notes:
        say(note, "yellow")
    for finding in words.findings(result):
        say(finding.text, f"bold {_STYLES[finding.tone]}")
    if power := words.power(result):
        say(power)
    if result.search:
        say(f"Build it with: curate build --recipe {result.search.recipe}")
    say(f"Runs: {result.runs_trained} trained, {result.runs_reused} reused. Report: {result.report}")


def _tables(result: StudyResult) -> Iterator[Table]:
    yield from _who_helps_whom(result) if result.families else _by_family(result)
    yield _scores(result)
    if result.curve:
        yield _curve(result)
    if result.search:
        yield from _search(result.search)
    elif result.families:
        yield _families(result)
    elif result.comparisons:
        yield _comparisons(result.comparisons)


def _by_family(result: StudyResult) -> Iterator[Table]:
    alone = len(result.mixes) == 1
    for start in range(0, len(result.mixes), _COLUMNS):
        mixes = result.mixes[start : start + _COLUMNS]
        names = _SCORES if alone else [mix.name for mix in mixes]
        title = "By family and question type" if alone else "Accuracy by family and question type"
        made = table("", "questions", "chance", "untrained", *names, title=title)
        for split in ("by_family", "by_type"):
            for name, chance in getattr(result.chance, split).items():
                untrained, *trained = (getattr(each, split)[name] for each in (result.untrained, *mixes))
                cells = _cells(trained[0]) if alone else [f"{each.accuracy:.1%}" for each in trained]
                beside = [f"{each.accuracy:.1%}" for each in (chance, untrained)]
                made.add_row(plain(name), f"{chance.questions:,}", *beside, *cells)
            made.add_section()
        yield made


def _scores(result: StudyResult) -> Table:
    made = table("", *_SCORES, *result.chance.benchmarks, title="Development data and benchmarks")
    for row in words.performances(result):
        made.add_row(plain(row.name), *_cells(row.development), *map(words.benchmark, row.benchmarks.values()))
    made.caption, made.caption_justify = plain(" ".join(words.caveats(result))), "left"
    return made


def _comparisons(comparisons: list[Comparison]) -> Table:
    title = plain(f"Against {comparisons[0].baseline}")
    made = table("", "metric", "difference", "95% interval", "detectable", "verdict", title=title, left=2)
    for each in comparisons:
        detectable = "unknown" if each.detectable is None else words.amount(each, each.detectable).lstrip("+")
        figures = words.amount(each, each.delta), words.interval(each), detectable
        made.add_row(plain(each.candidate), words.metric(each), *figures, _verdict(each.verdict))
    return made


def _who_helps_whom(result: StudyResult) -> Iterator[Table]:
    for start in range(0, len(result.families), _COLUMNS):
        effects = result.families[start : start + _COLUMNS]
        made = table("scored on", *(f"with {effect.family}" for effect in effects), title="Change in log-loss")
        for cells in zip(*(effect.by_family for effect in effects), strict=True):
            made.add_row(plain(cells[0].on), *map(_marked, cells))
        made.caption, made.caption_justify = "Lower is better. * stands clear of the noise.", "left"
        yield made


def _families(result: StudyResult) -> Table:
    made = table("family", "on everything", "on the other families", "verdict", title="What it does to log-loss")
    for each in result.families:
        others = words.effect(each.on_others) if each.on_others else ""
        made.add_row(plain(each.family), words.effect(each.overall), others, _verdict(each.verdict))
    return made


def _curve(result: StudyResult) -> Table:
    made = table("questions", *_SCORES, "accuracy's 95% interval", title="By the number of rows", left=0)
    for point in result.curve:
        made.add_row(f"{point.questions:,}", *_cells(point.development), "{:.1%} to {:.1%}".format(*point.interval))
    return made


def _search(search: Search) -> Iterator[Table]:
    judged = {number: trial for number, trial in enumerate(search.trials) if trial.outcome != "explored"}
    made = table("trial", "log-loss", "gain", "standard error", "outcome", title="Mixes run on every seed")
    for number, trial in judged.items():
        gain = ["" if value is None else f"{value:.3f}" for value in (trial.gain, trial.error)]
        made.add_row(str(number), f"{trial.nll:.3f}", *gain, _verdict(trial.outcome))
    yield made
    best = next(trial for trial in reversed(search.trials) if trial.outcome in ("start", "kept"))
    made = table("family", "start", "best on development", "recipe", title="Shares of the questions")
    for family in search.start:
        made.add_row(plain(family), *(f"{each[family]:.1%}" for each in (search.start, best.weights, search.weights)))
    yield made


def _cells(scores: Scores) -> list[str]:
    return [f"{scores.accuracy:.1%}", *(f"{value:.3f}" for value in (scores.nll, scores.brier, scores.ece))]


def _marked(cell: Comparison) -> Text:
    mark = " " if cell.verdict == "inconclusive" else "*"
    return Text(f"{mark} {words.amount(cell, cell.delta)}", _STYLES[words.TONES[cell.verdict]])


def _verdict(verdict: str) -> Text:
    return Text(verdict, _STYLES[words.TONES[verdict]])
