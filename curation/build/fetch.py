"""Fill a data folder, to carry to a machine with no network."""

import gzip
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from curation import defaults
from curation.build.catalog import canonical_name
from sources.benchmarks import JEVBENCH, JEVBENCH_FILES, download_jevbench
from sources.io.output import whole_file
from sources.progress import Progress, silent
from sources.public import DATASETS
from sources.public.hub import in_data_folder, split_file
from sources.transfer.pins import REPOSITORIES


@dataclass(frozen=True)
class Fetched:
    folder: Path
    added: list[Path]
    kept: list[Path]  # Already there, and left as they were.


def fetch(
    families: Sequence[str] = (),
    data_dir: Path | str | None = None,
    jevbench: bool = True,
    progress: Progress = silent,
    transfer: bool | None = None,
) -> Fetched:
    """Download JevBench, the transfer tasks, and the public families named, or all ten.

    Unless `transfer` says otherwise, the transfer tasks come along only when no family is named.
    """
    folder = Path(data_dir or os.environ.get("CURATE_DATA_DIR") or defaults.DATA)
    wanted: dict[Path, Callable[[], Path]] = {}
    for name in map(canonical_name, families or DATASETS):
        if dataset := DATASETS.get(name):
            wanted |= {
                folder / in_data_folder(dataset, s): partial(split_file, dataset, s, None) for s in dataset.splits
            }
    if jevbench:
        wanted |= {folder / JEVBENCH / name: partial(download_jevbench, name) for name in JEVBENCH_FILES}
    if transfer or (transfer is None and not families):
        for upstream in REPOSITORIES:
            wanted |= {folder / upstream.in_data_folder(f): partial(upstream.download, f) for f in upstream.files}
    missing = [file for file in wanted if not file.exists()]
    for done, file in enumerate(missing):
        progress("Fetching", done, len(missing))
        cached = wanted[file]()
        with whole_file(file) as copy:
            if file.suffix == ".gz":
                copy.write_bytes(gzip.compress(cached.read_bytes(), mtime=0))
            else:
                shutil.copyfile(cached, copy)
    return Fetched(folder, missing, [file for file in wanted if file not in missing])
