"""The model card of an export, and the table of steps that the terminal shows too."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from curation.deciders.choice import SelectedProbes
from curation.deciders.export_costs import Outcome, Step
from curation.report import study_words
from curation.report.build_words import how_guarded
from curation.report.markdown import markdown_table, markdown_text
from curation.studies.results import Scores
from trainer.export.manifest import Manifest, Member, Vocabulary

STEP_COLUMNS = ["step", "parameters", "MB", "ms", "accuracy", "change, points", "Brier"]
SCORE_COLUMNS = ["questions", "accuracy", "Brier", "log-loss", "ECE"]


def step_cells(steps: Sequence[Step]) -> list[list[str]]:
    return [
        [
            step.name,
            f"{step.parameters:,}",
            f"{step.bytes / 1e6:,.1f}",
            f"{step.latency_ms:,.1f}",
            f"{step.development.accuracy:.1%}",
            change_in_points(step) if place else "",
            f"{step.development.brier:.3f}",
        ]
        for place, step in enumerate(steps)
    ]


def change_in_points(outcome: Outcome) -> str:
    if not outcome.changed:
        return "none"
    low, high = outcome.accuracy.interval
    return f"{100 * outcome.accuracy.delta:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def score_cells(scores: Scores) -> list[str]:
    return [
        f"{scores.questions:,}",
        f"{scores.accuracy:.1%}",
        *(f"{x:.3f}" for x in (scores.brier, scores.nll, scores.ece)),
    ]


def how_measured(steps: Sequence[Step], device: str) -> str:
    return (
        f"Scored on {steps[0].development.questions:,} development questions, with families weighing the same. "
        "A change is from the run, with its 95% interval. "
        f"ms: the median for one question asked alone, on {device}. "
        f"Merged, the largest gap from any of the run's probabilities is {steps[1].largest_gap:.2g}."
    )


def what_was_kept(vocabulary: Vocabulary) -> str:
    return (
        f"The vocabulary keeps {vocabulary.kept:,} of {vocabulary.before:,} ids: {vocabulary.alphabet:,} special "
        f"tokens and bytes or characters, {vocabulary.seen:,} for the training and calibration rows, and "
        f"{vocabulary.common:,} of the most frequent others. Any text that the whole tokenizer encodes still encodes, "
        "with a word that lost its token in smaller pieces."
    )


def model_card(chosen: SelectedProbes, manifest: Manifest, steps: Sequence[Step], notes: Sequence[str]) -> str:
    setup, last = manifest.setup, steps[-1]
    scores = {"all families": last.development} | (last.by_family if len(last.by_family) > 1 else {})
    sections = [
        "---\nlicense: other\ntags: [decision-models]\n---",
        f"# A decider trained on {markdown_text(chosen.mix.name)}",
        f"Exported by curate {version('decision-curate')}. It reads a state, a question and its options, and gives "
        "each option a calibrated probability. From this folder:",
        "```\ncurate decide . records.jsonl\n```",
        "## Model",
        markdown_table(["Part", "What"], _parts(manifest)),
        what_was_kept(manifest.vocabulary) if manifest.vocabulary else "",
        "## Scores",
        "This export, on development data:",
        markdown_table(["Family", *SCORE_COLUMNS], [[name, *score_cells(each)] for name, each in scores.items()]),
        markdown_table(STEP_COLUMNS, step_cells(steps)),
        how_measured(steps, setup.device),
        *map(markdown_text, notes),
        *_benchmarks(chosen),
        "## Mix and licences",
        f"Each seed was trained on {chosen.mix.budget:,} questions, drawn from these. The weights derive from "
        f"{markdown_text(setup.model)}, whose licence applies. Each family keeps its own licence too, and some allow "
        "only research or non-commercial use.",
        markdown_table(["Family", "Questions", "Origin", "Licence", "Credit"], _families(chosen)),
        "## Leak check",
        *_leak_check(chosen),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _parts(manifest: Manifest) -> list[list[str]]:
    setup, members = manifest.setup, manifest.members
    stored = f"{manifest.quantization}, expanded on loading to " if manifest.quantization else ""
    return [
        ["Torso", f"{setup.model} at {setup.weights}"],
        ["Layers", f"The first {setup.layer} of {setup.depth}, with the adapter merged"],
        ["Head", setup.head],
        ["Window", f"{setup.max_tokens:,} tokens; a longer question keeps its start and its end"],
        ["Weights", stored + setup.precision],
        ["Seeds", ", ".join(str(member.seed) for member in members) + (", averaged" if members[1:] else "")],
        *([f"Temperatures, seed {member.seed}", _temperatures(member)] for member in members),
    ]


def _temperatures(member: Member) -> str:
    each = member.temperatures.items()
    return ", ".join(f"{kind} " + ("not calibrated" if value == 1 else f"{value:.2f}") for kind, value in each)


def _benchmarks(chosen: SelectedProbes) -> list[str]:
    mix = chosen.mix
    scored = mix.ensemble if mix.ensemble and len(chosen.probes) > 1 else mix
    rows = [
        [name, study_words.benchmark(scores), f"{scores.brier:.3f}", f"{scores.ece:.3f}", scores.caveat or ""]
        for name, scores in scored.benchmarks.items()
    ]
    mean = f", as the mean over its {len(mix.runs)} seeds" if mix.ensemble and scored is mix else ""
    table = markdown_table(["Benchmark", "Correct", "Brier", "ECE", "Note"], rows)
    return [f"The run on benchmarks{mean}, before any trimming or quantising:", table] if rows else []


def _families(chosen: SelectedProbes) -> list[list[str]]:
    about = {
        name: family.about
        for source in chosen.study.sources(chosen.mix)
        if source.manifest
        for name, family in source.manifest.families.items()
    }
    return [
        [
            name,
            f"{count:,}",
            *(getattr(about.get(name), key, "not recorded") for key in ("origin", "licence", "credit")),
        ]
        for name, count in chosen.mix.families.items()
    ]


def _leak_check(chosen: SelectedProbes) -> list[str]:
    result = chosen.study.result
    own = replace(result, sources=chosen.study.sources(chosen.mix))
    sentences = [finding.text for finding in study_words.leaks(own)] + study_words.caveats(result)
    if not result.guarded_against:
        sentences.append("The study checked no benchmark.")
    sentences += [
        f"{source.name}, at build time: {how_guarded(source.manifest)}"
        + (" Its files were edited after that." if source.edited else "")
        for source in own.sources
        if source.manifest and source.path
    ]
    return list(map(markdown_text, sentences))
