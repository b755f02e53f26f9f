"""The folder in which studies last.

    store.json                      marks the folder as ours
    runs/<probe>/<evaluation>/      a finished run: its probe, run.json and predictions.parquet
    train-probe/ ablate/ search/    each command's latest result

<probe> is a digest of the training rows, budget, model, settings and seed; <evaluation> is one of the rows calibrated
on and scored. So a changed input has a new name, and never meets an old result.
"""

import hashlib
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from filelock import FileLock, Timeout

from curation.studies.results import FORMAT_VERSION
from sources.errors import CurateError
from sources.io.output import RECEIPT, sha256, whole_folder
from sources.io.versions import read_stored, write_stored
from trainer.results import Predictions

MARKER, RESULT, REPORT, PREDICTIONS = "store.json", "study.json", "report.html", "predictions.parquet"

if sys.platform != "win32":
    # Loading polars makes waits outlast Ctrl-C, so a study would not stop until its training threads had finished.
    signal.siginterrupt(signal.SIGINT, True)


class _Marker(msgspec.Struct):
    format_version: int


def digest(parts: Iterable[bytes | str]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:20]


def read_predictions(run: Path) -> Predictions:
    """A run's answers to all that it scored: development first, then test if it was read, then the benchmarks."""
    table = pl.read_parquet((run / PREDICTIONS).read_bytes(), columns=["probabilities", "cut"])
    return Predictions([np.array(each) for each in table["probabilities"].to_list()], table["cut"].to_list())


@dataclass(frozen=True)
class Store:
    folder: Path

    def run_folder(self, probe: str, evaluation: str) -> Path:
        return self.folder / "runs" / probe / evaluation

    def has(self, probe: str, evaluation: str) -> bool:
        """Whether the run is there, and byte for byte as it was written."""
        return _intact(self.run_folder(probe, evaluation))

    def earlier(self, probe: str) -> dict[str, bytes] | None:
        """The files of a run that trained this probe for another evaluation set, if there is one."""
        folder = next(filter(_intact, sorted((self.folder / "runs" / probe).glob("[!.]*"))), None)
        return {file.name: file.read_bytes() for file in folder.glob("[!.]*")} if folder else None

    def keep(self, probe: str, evaluation: str, files: dict[str, bytes]) -> None:
        target = self.run_folder(probe, evaluation)
        shutil.rmtree(target, ignore_errors=True)  # Only a damaged run is ever done again.
        with whole_folder(target, "run") as folder:
            for name, content in files.items():
                (folder / name).write_bytes(content)


@contextmanager
def open_store(folder: Path, inputs: Iterable[Path] = ()) -> Iterator[Store]:
    """Hold the folder for one study, making it if it is new or empty."""
    if not ((folder / MARKER).is_file() and (folder / RECEIPT).is_file()):
        with whole_folder(folder, "study", inputs) as new:
            write_stored(new / MARKER, _Marker(FORMAT_VERSION))
    read_stored(folder / MARKER, _Marker, FORMAT_VERSION, "Name another folder.")
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise CurateError(f"Another study is running in {folder}. Wait for it, or name another --out.") from None
    with held:
        yield Store(folder)


def _intact(folder: Path) -> bool:
    try:
        files = msgspec.json.decode((folder / RECEIPT).read_bytes())["files"]
        return all(sha256(folder / name) == expected for name, expected in files.items())
    except (FileNotFoundError, NotADirectoryError, KeyError, msgspec.DecodeError):
        return False
