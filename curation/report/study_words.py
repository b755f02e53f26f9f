"""A study's findings in plain words. The terminal and the HTML report show the same sentences."""

from pathlib import Path
from typing import Literal, NamedTuple

from curation.studies.results import BenchmarkScores, Comparison, FamilyEffect, Performance, Search, Source, StudyResult

METRIC_NAMES = {"nll": "log-loss", "brier": "Brier", "accuracy": "accuracy"}

Tone = Literal["good", "bad", "muted"]
TONES: dict[str, Tone] = {
    "better": "good", "helps": "good", "kept": "good", "worse": "bad", "hurts": "bad",
    "inconclusive": "muted", "rejected": "muted", "explored": "muted", "start": "muted",
}  # fmt: skip


class Finding(NamedTuple):
    tone: Tone
    text: str


def findings(result: StudyResult) -> list[Finding]:
    if result.search:
        return [_of_search(result.search)]
    if result.families:
        return [_of_family(effect) for effect in sorted(result.families, key=lambda effect: effect.overall.delta)]
    if result.comparisons:
        return [_of_comparison(each, result) for each in result.comparisons if each.metric == "nll"]
    mix = result.mixes[0]
    return [
        Finding(
            "good" if mix.interval[0] > result.untrained.development.accuracy else "muted",
            f"Trained on {mix.name}, the probe gets {mix.development.accuracy:.1%} on development data "
            f"({mix.interval[0]:.1%} to {mix.interval[1]:.1%}). Untrained it gets "
            f"{result.untrained.development.accuracy:.1%}, and chance is {result.chance.development.accuracy:.1%}.",
        )
    ]


def amount(comparison: Comparison, value: float) -> str:
    return f"{100 * value:+.1f}" if comparison.metric == "accuracy" else f"{value:+.3f}"


def interval(comparison: Comparison) -> str:
    return " to ".join(amount(comparison, end) for end in comparison.interval)


def effect(comparison: Comparison) -> str:
    return f"{amount(comparison, comparison.delta)} ({interval(comparison)})"


def metric(comparison: Comparison) -> str:
    return METRIC_NAMES[comparison.metric] + (", points" if comparison.metric == "accuracy" else "")


def benchmark(scores: BenchmarkScores) -> str:
    return f"{round(scores.correct, 1):g} of {scores.questions:,}"


def caveats(result: StudyResult) -> list[str]:
    scores = result.chance.benchmarks.items()
    return [f"{name}: {each.caveat}." for name, each in scores if each.caveat]


def performances(result: StudyResult) -> list[Performance]:
    """The rows of the table of scores. An ablation has too many mixes to list their ensembles too."""
    ensembles = [mix.ensemble for mix in result.mixes if mix.ensemble and not result.families]
    return [result.chance, result.untrained, *result.mixes, *ensembles]


def power(result: StudyResult) -> str | None:
    """What the study could have seen, in its noisiest comparison of log-loss."""
    known = [each for each in result.comparisons if each.metric == "nll" and each.detectable is not None]
    if not known:
        return None
    worst = max(known, key=lambda each: each.detectable or 0)
    more = ", ".join(f"{seeds} seeds would detect {size:.3f}" for seeds, size in worst.detectable_with.items())
    return f"The smallest difference in log-loss that this study could detect is about {worst.detectable:.3f}; {more}."


def probe(result: StudyResult) -> str:
    setup, budgets = result.probe, sorted({mix.budget for mix in result.mixes})
    model = Path(setup["model"]).name if Path(setup["model"]).is_absolute() else setup["model"]
    budget = f"{budgets[0]:,}" + (f" to {budgets[-1]:,}" if budgets[1:] else "")
    return (
        f"{model} at layer {setup['layer']} of {setup['depth']}, {setup['head']} head, on {setup['device']}: "
        f"{setup['path']}. {len(result.seeds)} seed{'s' * (len(result.seeds) > 1)}, {budget} questions a run."
    )


def evaluation(result: StudyResult) -> str:
    families = result.evaluation
    text = f"Scored on {sum(family.questions for family in families):,} development questions"
    text += f" of {len(families)} families, which weigh the same." if families[1:] else "."
    if unseen := [family.name for family in families if not family.trained_by]:
        text += f" No mix trained on {_listed(unseen, 'or')}."
    if left_out := sum(family.left_out for family in families):
        text += f" {left_out:,} more were not used; --eval-size sets how many are."
    return text


def leaks(result: StudyResult) -> list[Finding]:
    found = [Finding("bad", _of_leaks(source)) for source in result.sources if source.removed]
    against = _listed(["the held-out rows", *result.guarded_against], "or")
    others = "other " if found else ""
    return [*found, Finding("good", f"No {others}train record matches {against}.")]


def _of_leaks(source: Source) -> str:
    reasons = "; ".join(f"{count:,} that match {matched} rows" for matched, count in source.removed.items())
    return f"Taken out of the {source.records:,} train records of {source.name}: {reasons}."


def _of_comparison(comparison: Comparison, result: StudyResult) -> Finding:
    link = {"better": "is better than", "worse": "is worse than", "inconclusive": "against"}[comparison.verdict]
    ending = " is inconclusive" if comparison.verdict == "inconclusive" else ""
    text = f"{comparison.candidate} {link} {comparison.baseline}{ending}: log-loss {effect(comparison)}."
    cells = [cell for cell in result.effects if cell.label == comparison.label and cell.on in result.chance.by_family]
    return Finding(TONES[comparison.verdict], text + _where(cells, "It is better on", "It is worse on"))


def _of_family(found: FamilyEffect) -> Finding:
    verb = "is inconclusive" if found.verdict == "inconclusive" else found.verdict
    text = f"{found.family} {verb}: training on it changes log-loss by {effect(found.overall)}"
    if found.learned is False and found.on_others:
        text += f", and on the other families by {effect(found.on_others)}"
    text += "." + _where(found.by_family, "It helps on", "It hurts on")
    if found.learned is False:
        text += " Its own questions were not answered clearly above chance: check its labels, or raise --budget."
    return Finding(TONES[found.verdict], text)


def _of_search(search: Search) -> Finding:
    if search.confirmation is None:
        return Finding(
            "muted",
            f"Nothing beat the start in {search.runs} runs: no change gained more than two standard errors. "
            "The recipe keeps the start's weights.",
        )
    test = f"on fresh seeds and the test partition: log-loss {effect(search.confirmation)}."
    if not search.improved:
        return Finding(
            "muted",
            f"Nothing is shown to beat the start. A mix won on development data, but was not confirmed {test} "
            "The recipe keeps the start's weights.",
        )
    moved = sorted(search.start, key=lambda family: search.weights[family] - search.start[family])
    cut, raised = (
        f"{name} from {search.start[name]:.0%} to {search.weights[name]:.0%}" for name in (moved[0], moved[-1])
    )
    return Finding("good", f"A better mix was found, and confirmed {test} It cuts {cut}, and raises {raised}.")


def _where(cells: list[Comparison], better: str, worse: str) -> str:
    named = {verdict: [cell.on for cell in cells if cell.verdict == verdict] for verdict in ("better", "worse")}
    leads = [(better, named["better"]), (worse, named["worse"])]
    return "".join(f" {lead} {_listed(names)}." for lead, names in leads if names and len(cells) > 1)


def _listed(names: list[str], last: str = "and") -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {last} {names[-1]}"
