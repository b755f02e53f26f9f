"""A study's findings in plain words. The terminal and the HTML report show the same sentences."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from curation.report.grid import Tone
from curation.studies.results import (
    BenchmarkScores,
    Comparison,
    FamilyEffect,
    MixResult,
    Performance,
    Search,
    Source,
    StudyResult,
)

METRIC_NAMES = {"nll": "log-loss", "brier": "Brier", "accuracy": "accuracy"}

MAJORITY = "Majority is always giving the commonest answer."
TONES: dict[str, Tone] = {
    "better": "good", "helps": "good", "kept": "good", "worse": "bad", "hurts": "bad", "failed": "bad",
    "inconclusive": "muted", "rejected": "muted", "explored": "muted", "start": "muted",
}  # fmt: skip
_MOST_COUNTED = 300  # A larger benchmark's score reads better as a share than as a count.


class Finding(NamedTuple):
    tone: Tone
    text: str


def findings(result: StudyResult) -> list[Finding]:
    """The closing lines: runs that failed, the verdicts, and what was not learned."""
    return [*_failures(result), *verdicts(result), *_not_learned(result)]


def verdicts(result: StudyResult) -> list[Finding]:
    if result.search:
        return [_of_search(result.search)]
    if result.families:
        return [_of_family(effect) for effect in sorted(result.families, key=lambda effect: effect.overall.delta)]
    if result.comparisons:
        return [_of_comparison(each, result) for each in result.comparisons if each.metric == "nll"]
    return [_of_mix(mix, result) for mix in result.mixes if not mix.failed]


def name(row: Performance) -> str:
    return f"{row.name} (failed)" if isinstance(row, MixResult) and row.failed else row.name


def amount(comparison: Comparison, value: float) -> str:
    return f"{100 * value:+.1f}" if comparison.metric == "accuracy" else f"{value:+.3f}"


def interval(comparison: Comparison) -> str:
    return " to ".join(amount(comparison, end) for end in comparison.interval)


def effect(comparison: Comparison) -> str:
    return f"{amount(comparison, comparison.delta)} ({interval(comparison)})"


def detectable(comparison: Comparison) -> str:
    return "unknown" if comparison.detectable is None else amount(comparison, comparison.detectable).lstrip("+")


def reach(comparison: Comparison) -> str:
    """How large a difference an inconclusive comparison may have missed."""
    if comparison.verdict != "inconclusive" or comparison.detectable is None:
        return ""
    more = _listed([f"{size:.3f} with {seeds} seeds" for seeds, size in comparison.detectable_with.items()])
    return f" It could detect a difference of about {comparison.detectable:.3f}, or {more}."


def metric(comparison: Comparison) -> str:
    return METRIC_NAMES[comparison.metric] + (", points" if comparison.metric == "accuracy" else "")


def benchmark(scores: BenchmarkScores) -> str:
    if scores.questions > _MOST_COUNTED:
        return f"{scores.accuracy:.1%}"
    return f"{round(scores.correct, 1):g} of {scores.questions:,}"


def caveats(result: StudyResult) -> list[str]:
    said = {
        name: ", ".join(filter(None, [scores.caveat, scores.rules and f"scored by {scores.rules}"]))
        for name, scores in result.chance.benchmarks.items()
    }
    return [f"{name}: {text}." for name, text in said.items() if text]


def probe(result: StudyResult) -> str:
    setup, budgets = result.probe, sorted({mix.budget for mix in result.mixes})
    model = Path(setup["model"]).name if Path(setup["model"]).is_absolute() else setup["model"]
    budget = f"{budgets[0]:,}" + (f" to {budgets[-1]:,}" if budgets[1:] else "")
    return (
        f"{model} at layer {setup['layer']} of {setup['depth']}, {setup['head']} head, on {setup['device']}. "
        f"{len(result.seeds)} seed{'s' * (len(result.seeds) > 1)}, {budget} questions a run."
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


def checked(result: StudyResult) -> str:
    """Just what the leak check read, since the default folder need not hold the latest build."""
    mixes = _listed([source.path or source.name for source in result.sources])
    against = _listed(["the held-out rows", *result.guarded_against])
    records = sum(source.records for source in result.sources)
    none = "" if result.guarded_against else ", and against no benchmark"
    removed = sum(sum(source.removed.values()) for source in result.sources)
    outcome = f"{removed:,} taken out" if removed else "none matches"
    return f"Checked the {records:,} train records of {mixes} against {against}{none}: {outcome}."


def _failures(result: StudyResult) -> list[Finding]:
    found = []
    for mix in result.mixes:
        if failed := [run for run in mix.runs if run.failure]:
            seeds = f"seed{'s' * (len(failed) > 1)} {_listed([str(run.seed) for run in failed])}"
            effect = "That says nothing about the data" if mix.failed else "Only its other runs are counted"
            text = f"Training on {mix.name} failed with {seeds}: {failed[0].failure}. {effect}."
            found.append(Finding("bad", f"{text} Try a lower --learning-rate."))
    if result.search and (count := sum(trial.outcome == "failed" for trial in result.search.trials)):
        found.append(Finding("bad", f"Training failed in {count} of the trials, which the search left out."))
    return found


def _not_learned(result: StudyResult) -> list[Finding]:
    # Of an ablation's mixes, those that lack a family would only repeat what the whole mix shows.
    lacking = {effect.overall.baseline for effect in result.families} - {result.mixes[0].name}
    mixes = [mix for mix in result.mixes if mix.name not in lacking and not mix.failed]
    by_whom = defaultdict(list)
    for family in sorted({family for mix in mixes for family in mix.not_learned}):
        missed = [mix.name for mix in mixes if family in mix.not_learned]
        every = len(missed) == sum(family in mix.families for mix in mixes)
        by_whom["" if every else f" from {_listed(missed)}"].append(family)
    if not by_whom:
        return []
    lists = " ".join(f"Not learned{whom}: {_listed(families)}." for whom, families in sorted(by_whom.items()))
    why = "The probe is not clearly more accurate there than the commonest answer: check the labels, or raise --budget."
    return [Finding("bad", f"{lists} {why}")]


def _of_mix(mix: MixResult, result: StudyResult) -> Finding:
    untrained, chance = result.untrained.development.accuracy, result.chance.development.accuracy
    majority = result.majority.development.accuracy if result.majority else None
    commonest = "" if majority is None else f", always giving the commonest answer gets {majority:.1%}"
    return Finding(
        "good" if mix.interval[0] > max(untrained, majority or chance) else "muted",
        f"Trained on {mix.name}, the probe gets {mix.development.accuracy:.1%} on development data "
        f"({mix.interval[0]:.1%} to {mix.interval[1]:.1%}). Untrained it gets {untrained:.1%}{commonest}, "
        f"and chance is {chance:.1%}.",
    )


def _of_leaks(source: Source) -> str:
    reasons = "; ".join(f"{count:,} that match {matched} rows" for matched, count in source.removed.items())
    return f"Taken out of the {source.records:,} train records of {source.name}: {reasons}."


def _of_comparison(comparison: Comparison, result: StudyResult) -> Finding:
    link = {"better": "is better than", "worse": "is worse than", "inconclusive": "against"}[comparison.verdict]
    ending = " is inconclusive" if comparison.verdict == "inconclusive" else ""
    text = f"{comparison.candidate} {link} {comparison.baseline}{ending}: log-loss {effect(comparison)}."
    text += reach(comparison)
    cells = [cell for cell in result.effects if cell.label == comparison.label and cell.on in result.chance.by_family]
    return Finding(TONES[comparison.verdict], text + _where(cells, "It is better on", "It is worse on"))


def _of_family(found: FamilyEffect) -> Finding:
    verb = "is inconclusive" if found.verdict == "inconclusive" else found.verdict
    text = f"{found.family} {verb}: training on it changes log-loss by {effect(found.overall)}"
    judged = found.overall
    if found.learned is False and found.on_others:
        judged = found.on_others
        text += f". It was not learned, so it is judged by the other families, where the change is {effect(judged)}"
    text += "." + (reach(judged) if found.verdict == "inconclusive" else "")
    text += _where(found.by_family, "It helps on", "It hurts on")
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
            f"The recipe keeps the start's weights.{reach(search.confirmation)}",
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
