"""The model card of an export, and the table of steps that the terminal shows too."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from curation.deciders.results import CardFacts, ExportResult, Form, Outcome, Step
from curation.report import study_words
from curation.report.answers import coverage_grid
from curation.report.build_words import how_guarded
from curation.report.markdown import markdown_table, markdown_text
from curation.studies.results import Scores
from sources.record import as_text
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


def how_measured(export: ExportResult) -> str:
    steps, device = export.steps, export.device
    return (
        f"Scored on {steps[0].development.questions:,} development questions, with families weighing the same. "
        f"Always giving the commonest answer gets {export.majority.accuracy:.1%}. "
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


def model_card(facts: CardFacts) -> str:
    manifest, steps, notes = facts.manifest, facts.export.steps, facts.export.notes
    setup, last, sure = manifest.setup, steps[-1], coverage_grid(steps[-1].coverage)
    scores = {"all families": last.development} | (last.by_family if len(last.by_family) > 1 else {})
    sections = [
        "---\nlicense: other\ntags: [decision-models]\n---",
        f"# A decider trained on {markdown_text(facts.mix.name)}",
        f"Exported by curate {version('decision-curate')}. It reads a state, a question and its options, and gives "
        "each option a calibrated probability. From this folder:",
        "```\ncurate decide . records.jsonl\ncurate serve .\n```",
        *(section for name, form in facts.forms.items() for section in _what_it_answers(name, form)),
        "## Model",
        markdown_table(["Part", "What"], _parts(manifest)),
        what_was_kept(manifest.vocabulary) if manifest.vocabulary else "",
        "## Scores",
        "This export, on development data:",
        markdown_table(["Family", *SCORE_COLUMNS], [[name, *score_cells(each)] for name, each in scores.items()]),
        markdown_table(STEP_COLUMNS, step_cells(steps)),
        how_measured(facts.export),
        *map(markdown_text, notes),
        "If it answers only when it is sure, on the same questions, which here all weigh the same:",
        markdown_table(list(sure.columns), [list(map(str, row)) for row in sure.rows]),
        *_benchmarks(facts),
        "## Mix and licences",
        f"Each seed was trained on {facts.mix.budget:,} questions, drawn from these. The weights derive from "
        f"{markdown_text(setup.model)}, whose licence applies. Each family keeps its own licence too, and some allow "
        "only research or non-commercial use.",
        markdown_table(["Family", "Questions", "Origin", "Licence", "Credit"], _families(facts)),
        "## Leak check",
        *_leak_check(facts),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _what_it_answers(name: str, form: Form) -> list[str]:
    sections = [f"## What it answers about {markdown_text(name)}"]
    reads = f"`curate decide` takes new rows of this table, and reads {markdown_text(', '.join(form.columns))}."
    sections.append(reads if form.questions else f"{reads} Each row brings its own question or options.")
    for question in form.questions.values():
        classes = [[key, "" if meaning is None else as_text(meaning)] for key, meaning in question.options.items()]
        sections += [
            f"> {markdown_text(as_text(question.instructions))}",
            markdown_table(["Class", "Meaning"], classes),
        ]
    return sections


def _parts(manifest: Manifest) -> list[list[str]]:
    setup, members = manifest.setup, manifest.members
    seeds = ", ".join(str(seed) for member in members for seed in member.averaged or [member.seed])
    stored = f"{manifest.quantization}, computing in " if manifest.quantization else ""
    return [
        ["Torso", f"{setup.model} at {setup.weights}"],
        ["Layers", f"The first {setup.layer} of {setup.depth}, with the adapter merged"],
        ["Head", setup.head],
        ["Window", f"{setup.max_tokens:,} tokens; a longer question keeps its start and its end"],
        ["Weights", stored + setup.precision],
        ["Seeds", seeds + (", as an ensemble" if members[1:] else ", averaged" if members[0].averaged else "")],
        *([f"Temperatures, {member.folder}", _temperatures(member)] for member in members),
    ]


def _temperatures(member: Member) -> str:
    each = member.temperatures.items()
    return ", ".join(f"{kind} " + ("not calibrated" if value == 1 else f"{value:.2f}") for kind, value in each)


def _benchmarks(facts: CardFacts) -> list[str]:
    mix = facts.mix
    scored = mix.ensemble if mix.ensemble and len(facts.export.seeds) > 1 else mix
    rows = [
        [name, study_words.benchmark(scores), f"{scores.brier:.3f}", f"{scores.ece:.3f}", scores.caveat or ""]
        for name, scores in scored.benchmarks.items()
    ]
    mean = f", as the mean over its {len(mix.sound_runs)} seeds" if mix.ensemble and scored is mix else ""
    table = markdown_table(["Benchmark", "Correct", "Brier", "ECE", "Note"], rows)
    return [f"The run on benchmarks{mean}, before any averaging, trimming or quantising:", table] if rows else []


def _families(facts: CardFacts) -> list[list[str]]:
    about = {
        name: family.about
        for source in facts.sources
        if source.manifest
        for name, family in source.manifest.families.items()
    }
    return [
        [
            name,
            f"{count:,}",
            *(getattr(about.get(name), key, "not recorded") for key in ("origin", "licence", "credit")),
        ]
        for name, count in facts.mix.families.items()
    ]


def _leak_check(facts: CardFacts) -> list[str]:
    result = facts.study
    own = replace(result, sources=facts.sources)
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
