"""A finished study, opened again to export its probes or decide with them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from curation.studies.results import FORMAT_VERSION, MixResult, Source, StudyResult
from curation.studies.store import MARKER, RESULT, read_predictions
from sources.errors import CurateError
from sources.formats.kev import iter_records
from sources.io.versions import read_stored
from sources.record import Record


@dataclass(frozen=True)
class FinishedStudy:
    folder: Path  # The one that holds study.json.
    result: StudyResult

    def mix(self, name: str | None = None) -> MixResult:
        """The mix of that name. By default, the one with the least development log-loss, or a search's choice."""
        mixes = {mix.name: mix for mix in self.result.mixes}
        if name is None and self.result.search:
            return mixes["winner" if self.result.search.improved else "start"]
        if name is None:
            return min(mixes.values(), key=lambda mix: (mix.failed, mix.development.nll))
        if name not in mixes:
            raise CurateError(f"{self.folder} has no mix called {name!r}. Its mixes are: {', '.join(mixes)}.")
        return mixes[name]

    def probes(self, mix: MixResult) -> dict[int, Path]:
        """The folder of each seed's calibrated probe. Failed runs are left out."""
        if mix.failed:
            raise CurateError(f"Every run of {mix.name} failed. Try a lower learning rate.")
        return {run.seed: self.folder.parent / run.folder for run in mix.sound_runs}

    def probabilities(self, probe: Path) -> list[np.ndarray]:
        """What a probe answered in the study, for each question of the development records."""
        return read_predictions(probe).probabilities[: self.result.chance.development.questions]

    def sources(self, mix: MixResult) -> list[Source]:
        return [source for source in self.result.sources if source.name in mix.sources]

    def records(self, partition: Literal["calibration", "development"]) -> list[Record]:
        return list(iter_records(self.folder / f"{partition}.jsonl"))


def open_study(path: Path | str) -> FinishedStudy:
    """The latest result in a study's folder, or the one in the subfolder named, as in curated/study/search."""
    path = Path(path)
    files = sorted(path.glob(f"[!.]*/{RESULT}")) if (path / MARKER).is_file() else sorted(path.glob(RESULT))
    if not files:
        raise CurateError(f"{path} holds no finished study. Run `curate train-probe` first, or let it finish.")
    return max(map(_read, files), key=lambda study: study.result.finished)


def _read(file: Path) -> FinishedStudy:
    remedy = f"Delete {file.parent} and run the study again."
    return FinishedStudy(file.resolve().parent, read_stored(file, StudyResult, FORMAT_VERSION, remedy))
