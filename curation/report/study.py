"""A study's report: one offline HTML page."""

from statistics import median

from curation.report import errors, study_tables
from curation.report import study_words as words
from curation.report.page import render
from curation.studies.results import Comparison, StudyResult

_TITLES = {"train-probe": "Which mix is better?", "ablate": "Which data helps?", "search": "Is there a better mix?"}
_DEEPEST = 0.55  # Opacity of the heat map's largest effect. Any deeper, and its figure is hard to read.


def study_page(result: StudyResult) -> str:
    from curation.report import study_plots as plots

    heat: dict[str, dict[str, Comparison]] = {}
    for cell in result.effects:
        heat.setdefault(cell.label, {})[cell.on] = cell
    # Scaled to the intervals too, so that a map of nothing but noise stays pale.
    margins = [(cell.interval[1] - cell.interval[0]) / 2 for cell in result.effects] or [0]
    largest = max([median(margins), *(abs(cell.delta) for cell in result.effects)]) or 1
    on_others = [effect.on_others for effect in result.families if effect.on_others]
    return render(
        "study.html",
        title=_TITLES[result.command] if result.comparisons or result.search else "What did the probe learn?",
        result=result,
        words=words,
        tables=study_tables,
        errors=errors,
        plots=plots,
        forest=result.comparisons + on_others,
        heat=heat,
        # Each family, then the sets of families.
        scored_on=sorted({cell.on for cell in result.effects}, key=lambda on: (on not in result.chance.by_family, on)),
        shade=lambda cell: f"{_DEEPEST * abs(cell.delta) / largest:.2f}",
    )
