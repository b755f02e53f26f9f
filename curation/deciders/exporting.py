"""`curate export`: a run's probes as a self-contained folder, with what each step cost."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec

from curation import defaults
from curation.build.manifest import manifest_of
from curation.deciders.card import model_card
from curation.deciders.choice import SelectedProbes, choose
from curation.deciders.export_costs import ExportBaseline, Step
from curation.deciders.forms import FORMS, forms_of
from curation.defaults import EXPORT_FOLDER
from sources.errors import CurateError
from sources.io.output import whole_folder
from sources.mix import open_mix
from sources.progress import Progress, silent
from sources.record import Record
from trainer.export.manifest import Manifest, Quantization, Vocabulary

TOLERANCE = 0.001  # How far an export that is neither trimmed nor quantised may stray from its run.


@dataclass(frozen=True)
class ExportResult:
    folder: Path
    mix: str
    seeds: list[int]
    device: str
    steps: list[Step]  # The first is the run as it was trained, and the last is the export.
    vocabulary: Vocabulary | None
    notes: list[str]


def export(
    run: Path | str = defaults.STUDY,
    out: Path | str = EXPORT_FOLDER,
    *,
    mix: str | None = None,
    seed: int | None = None,
    trim_vocab: bool = False,
    vocab_size: int | None = None,
    quantize: Quantization | None = None,
    eval_size: int | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> ExportResult:
    """Export every seed of a mix as an ensemble, or one seed. A `vocab_size` implies `trim_vocab`."""
    if quantize not in (None, *get_args(Quantization)):
        raise CurateError(f"There is no quantisation {quantize!r}. Choose {' or '.join(get_args(Quantization))}.")
    for flag, value in (("--vocab-size", vocab_size), ("--eval-size", eval_size)):
        if value is not None and value < 1:
            raise CurateError(f"{flag} must be more than 0, not {value}.")
    chosen = choose(run, mix, seed)
    seeds, baseline = list(chosen.probes), ExportBaseline(chosen, eval_size)
    rows = _training_rows(chosen) if trim_vocab or vocab_size else None

    with whole_folder(Path(out), "export", [chosen.study.folder, *chosen.probes.values()]) as folder:
        from trainer.export.draft import Draft
        from trainer.export.ensemble import Run, Uncut

        probes = Run(chosen.probes, device, progress)
        setup = probes.trainer.setup
        progress("Merging", 0, None)
        draft = Draft(probes, folder)
        uncut = Uncut(probes)
        steps = [baseline.step(f"{setup.depth} layers and adapter", uncut.size, uncut, baseline.run)]
        del probes, uncut  # Each holds a torso.

        def measure(name: str) -> None:
            model = draft.load(lambda stage, done, total: progress(f"{stage} ({name})", done, total))
            steps.append(baseline.step(name, draft.size(), model))

        measure(f"merged, {setup.layer} layers" + (f", {len(seeds)} copies" if seeds[1:] else ""))
        if rows is not None:
            progress("Trimming the vocabulary", 0, None)
            measure(f"trimmed to {draft.trim(rows, vocab_size).kept:,} ids")
        if quantize:
            progress("Quantising", 0, None)
            draft.quantize(quantize)
            measure(quantize)
        if forms := forms_of(chosen):
            (folder / FORMS).write_bytes(msgspec.json.format(msgspec.json.encode(forms)))
        draft.seal()
        notes = _notes(chosen, draft.manifest, steps, vocab_size)
        # After the seal, so that the card is its owner's to edit.
        (folder / "README.md").write_text(model_card(chosen, draft.manifest, steps, notes), "utf-8", errors="replace")
    return ExportResult(Path(out), chosen.mix.name, seeds, setup.device, steps, draft.manifest.vocabulary, notes)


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


def _notes(chosen: SelectedProbes, manifest: Manifest, steps: list[Step], vocab_size: int | None) -> list[str]:
    notes, trained, here = [], chosen.study.result.probe, manifest.setup
    if (gap := steps[1].largest_gap) > TOLERANCE:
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
    return notes
