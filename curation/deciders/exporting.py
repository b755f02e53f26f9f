"""`curate export`: a run's probes as a self-contained folder, with what each step cost."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import msgspec

from curation.build.manifest import manifest_of
from curation.deciders.abstaining import CONFIDENCES, marked_by
from curation.deciders.choice import SelectedProbes, choose
from curation.deciders.export_costs import ExportBaseline
from curation.deciders.forms import FORMS, forms_of
from curation.deciders.results import CardFacts, ExportResult, Form, Step
from sources.errors import CurateError
from sources.io.output import whole_folder
from sources.io.versions import write_stored
from sources.mix import open_mix
from sources.progress import Progress
from sources.record import Record
from trainer.export.manifest import Manifest, Quantization

if TYPE_CHECKING:
    from trainer.export.ensemble import Averaged, Run

TOLERANCE = 0.001  # How far an export that is neither trimmed nor quantised may stray from its run.
_MOST_LOST = 0.01  # Accuracy that an optional saving may cost.


@dataclass(frozen=True)
class ExportOptions:
    mix: str | None = None
    seed: int | None = None
    average: bool = False  # Make one model of the seeds, if that scores as well as their ensemble.
    trim_vocab: bool = False
    vocab_size: int | None = None  # Implies `trim_vocab`.
    quantize: Quantization | None = None
    eval_size: int | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.quantize not in (None, *(kinds := get_args(Quantization))):
            raise CurateError(f"There is no quantisation {self.quantize!r}. Choose {' or '.join(kinds)}.")
        for flag, value in (("--vocab-size", self.vocab_size), ("--eval-size", self.eval_size)):
            if value is not None and value < 1:
                raise CurateError(f"{flag} must be more than 0, not {value}.")


def write_export(
    run: Path, out: Path, options: ExportOptions, card: Callable[[CardFacts], str], progress: Progress
) -> ExportResult:
    chosen = choose(run, options.mix, options.seed)
    seeds, baseline = list(chosen.probes), ExportBaseline(chosen, options.eval_size)
    if options.average and len(seeds) < 2:
        raise CurateError("--average needs several seeds. Train with --seeds 3, and leave out --seed.")
    rows = _training_rows(chosen) if options.trim_vocab or options.vocab_size else None
    calibration, notes = chosen.study.records("calibration"), list[str]()

    with whole_folder(out, "export", [chosen.study.folder, *chosen.probes.values()]) as folder:
        from trainer.export.draft import Draft
        from trainer.export.ensemble import Run, Uncut

        probes = Run(chosen.probes, options.device, progress)
        setup = probes.trainer.setup
        progress("Merging", 0, None)
        draft = Draft(probes, folder, _average(probes, calibration, baseline, notes) if options.average else None)
        uncut, averaged = Uncut(probes), bool(draft.manifest.members[0].averaged)
        steps = [baseline.step(f"{setup.depth} layers and adapter", uncut.size, uncut, baseline.run)]
        del probes, uncut  # Each holds a torso.

        def measured(name: str) -> Step:
            model = draft.load(lambda stage, done, total: progress(f"{stage} ({name})", done, total))
            return baseline.step(name, draft.size(), model)

        several = f", {len(seeds)} " + ("seeds averaged" if averaged else "copies") if seeds[1:] else ""
        steps.append(measured(f"merged, {setup.layer} layers{several}"))
        if rows is not None:
            progress("Trimming the vocabulary", 0, None)
            steps.append(measured(f"trimmed to {draft.trim(rows, options.vocab_size).kept:,} ids"))
        if options.quantize:
            progress("Quantising", 0, None)
            draft.quantize(options.quantize)
            step = measured(options.quantize)
            if draft.manifest.integer_products and step.accuracy.delta < steps[-1].accuracy.delta - _MOST_LOST:
                notes.append("Rounding each layer's inputs too cost over a point, so only the weights are rounded.")
                draft.manifest.integer_products = False
                step = measured(options.quantize)
            steps.append(step)
        if forms := forms_of(chosen):
            write_stored(folder / FORMS, forms)
        (folder / CONFIDENCES).write_bytes(msgspec.json.encode(marked_by(draft.load(progress), calibration)))
        draft.seal()
        notes += _notes(chosen, draft.manifest, steps, options.vocab_size, averaged, forms)
        manifest, study = draft.manifest, chosen.study
        result = ExportResult(
            out, chosen.mix.name, seeds, setup.device, steps, manifest.vocabulary, notes, baseline.majority, averaged
        )
        facts = CardFacts(result, manifest, forms, study.result, chosen.mix, study.sources(chosen.mix))
        # After the seal, so that the card is its owner's to edit.
        (folder / "README.md").write_text(card(facts), "utf-8", errors="replace")
    return result


def _average(run: "Run", calibration: list[Record], baseline: ExportBaseline, notes: list[str]) -> "Averaged | None":
    from trainer.export.ensemble import Averaged

    mean = Averaged(run, calibration)
    outcome = baseline.outcome(mean.predict(baseline.records).probabilities)
    if outcome.accuracy.delta >= -_MOST_LOST and outcome.accuracy.interval[1] >= 0 >= outcome.brier.interval[0]:
        return mean
    notes.append(
        f"The seeds were kept as an ensemble, since their average scored worse: {100 * outcome.accuracy.delta:+.1f} "
        f"points of accuracy, and {outcome.brier.delta:+.3f} Brier."
    )
    return None


def _training_rows(chosen: SelectedProbes) -> list[Record]:
    """The rows whose tokens are kept. Development rows are not among them, so that the cost measured is honest."""
    rows = chosen.study.records("calibration")
    for source in chosen.study.sources(chosen.mix):
        if not source.path:  # Families that an ablation drew for itself.
            continue
        mix = open_mix(source.path) if Path(source.path).exists() else None
        train = mix.records("train") if mix else []
        # A study of format version 1 kept no manifest of a build that had been edited.
        changed = mix and source.manifest and (manifest_of(mix) != source.manifest or bool(mix.edited) != source.edited)
        if not mix or changed or len(train) != source.records:
            raise CurateError(
                f"Trimming keeps the tokens of the training rows, and {source.path} is gone or has changed. "
                "Put it back, or export without --trim-vocab."
            )
        rows += train
    return rows


def _notes(
    chosen: SelectedProbes,
    manifest: Manifest,
    steps: list[Step],
    vocab_size: int | None,
    averaged: bool,
    forms: dict[str, Form],
) -> list[str]:
    notes, trained, here = [], chosen.study.result.probe, manifest.setup
    if (gap := steps[1].largest_gap) > TOLERANCE and not averaged:
        notes.append(
            f"Before any trimming or quantising, a probability differs by {gap:.3f} from the run's. The run was scored "
            f"on {trained['device']} in {trained['precision']}, and this export on {here.device} in {here.precision}."
        )
    if vocab_size and manifest.vocabulary and not manifest.vocabulary.common and manifest.vocabulary.kept > vocab_size:
        notes.append(
            f"The alphabet and the training rows need {manifest.vocabulary.kept:,} ids, so more than the "
            f"{vocab_size:,} asked for were kept."
        )
    if len(steps) > 2 and (last := steps[-1].accuracy).interval[1] < 0:
        notes.append(f"Shrinking cost {-100 * last.delta:.1f} points of development accuracy, which is beyond noise.")
    recipes = [source.manifest.recipe for source in chosen.study.sources(chosen.mix) if source.manifest]
    if formless := sorted(
        {name for recipe in recipes for name in recipe.own} & chosen.mix.families.keys() - set(forms)
    ):
        notes.append(f"The held-out rows of {', '.join(formless)} share no question, so ask the model with records.")
    return notes
