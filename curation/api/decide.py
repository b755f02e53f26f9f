"""`curate decide`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from curation.deciders.deciding import open_model
from curation.deciders.inputs import read_asked
from curation.deciders.results import Decisions
from curation.report.answers import writer_for
from sources.errors import CurateError
from sources.formats.table import Table
from sources.io.memory import Data
from sources.io.output import sha256, whole_file
from sources.progress import Progress, silent


def decide(
    model: Path | str,
    records: Data,
    *,
    out: Path | str | None = None,
    family: str | None = None,
    table: Table | None = None,
    accuracy: float | None = None,
    min_confidence: float | None = None,
    calibration: Data = None,
    mix: str | None = None,
    seed: int | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Decisions:
    """Load a model and answer once, as `Decider.decide` does. `out` names a .csv or .jsonl file for the answers."""
    write = writer_for(Path(out)) if out else None
    opened = open_model(Path(model), mix, seed, device, progress)
    # Read before the weights load, so that a bad row is refused at once.
    read = partial(read_asked, forms=opened.forms, family=family, table=table)
    asked, fitted_on = read(records), None if calibration is None else read(calibration)
    with whole_file(Path(out)) if out else nullcontext() as draft:
        decisions = opened.decide(asked, accuracy, min_confidence, fitted_on)
        if out and write and draft:
            write(draft, decisions, asked.records)
            if Path(out).exists() and sha256(Path(out)) != sha256(draft):
                raise CurateError(f"{out} exists. Move it, or write somewhere else.")
    return decisions
