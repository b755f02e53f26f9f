"""A study's result on the terminal: the details first, so that the verdicts are the last thing on the screen."""

from collections.abc import Iterator

from curation.cli.grid_view import STYLES, show_grid
from curation.cli.terminal import out, say
from curation.report import study_tables as tables
from curation.report import study_words as words
from curation.report.errors import error_grids, headline
from curation.report.grid import Grid
from curation.studies.results import StudyResult

_COLUMNS = 6  # Of mixes or families in one table. More would not fit a terminal.


def show(result: StudyResult) -> None:
    for line in (words.probe(result), words.evaluation(result)):
        say(line)
    _show_errors(result)
    for grid in _grids(result):
        show_grid(grid)
    out.line()
    for note in result.notes:
        say(note, "yellow")
    for finding in words.leaks(result)[:-1]:
        say(finding.text, "yellow")
    say(words.checked(result))
    for finding in words.findings(result):
        say(finding.text, f"bold {STYLES[finding.tone]}")
    if result.search:
        say(f"Build it with: curate build --recipe {result.search.recipe}")
    say(f"Runs: {result.runs_trained} trained, {result.runs_reused} reused. Report, with the errors: {result.report}")


def _show_errors(result: StudyResult) -> None:
    """Only for one mix and one question, as a table of labels has. The report has the rest."""
    for part, found in result.mixes[0].errors.items():
        if len(result.mixes) == len(found) == 1:
            out.line()
            say(f"On {part}: {headline(found[0])}", "bold")
            for grid in error_grids(found[0], brief=True):
                show_grid(grid)


def _grids(result: StudyResult) -> Iterator[Grid]:
    for start in range(0, len(result.families or result.mixes), _COLUMNS):
        places = slice(start, start + _COLUMNS)
        if result.families:
            yield tables.who_helps_whom(result, places)
        else:
            yield tables.by_level(result, result.mixes[places])
            for part in (*tables.large_benchmarks(result), None):
                yield tables.by_family(result, result.mixes[places], part)
    yield tables.scores(result)
    yield tables.curve(result)
    if result.search:
        yield from tables.search(result.search)
    elif result.families:
        yield tables.comparisons(result.benchmark_effects, "What it does on the benchmarks")
        yield tables.families(result)
    else:
        yield tables.comparisons(result.comparisons + result.benchmark_effects, f"Against {result.mixes[0].name}")
