"""`--eval-on`: rows from outside the mixes, scored in place of their own development rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from curation.studies import inputs
from curation.studies.inputs import StudyMix
from curation.studies.labelled import Reader
from curation.studies.options import StudyOptions
from sources.benchmarks import find_benchmarks
from sources.family import PARTITIONS, Partition, stable_hash
from sources.io.memory import as_path
from sources.io.offline import data_folder
from sources.record import Record
from sources.transfer import TRANSFER, transfer_records


def is_transfer(spec: object) -> bool:
    """A file or folder of that name is written ./transfer, or given as a `Path`."""
    return isinstance(spec, str) and spec.lower() == TRANSFER


def held_out_sources(
    options: StudyOptions, mixes: Sequence[StudyMix], reader: Reader, confirming: bool
) -> list[StudyMix]:
    """The mixes whose held-out partitions a study is calibrated and scored on.

    A folder brings its own partitions. A file, a Hub dataset or `transfer` is held out whole, and the mixes'
    calibration rows fit the temperatures. A study that is `confirming` a choice sets half of the groups aside for that.
    """
    if options.eval_on is None:
        return list(mixes)
    if is_transfer(options.eval_on):
        name, path = TRANSFER, ""
        records = [record for task in transfer_records(data_folder(options.data_dir)).values() for record in task]
    elif isinstance(options.eval_on, str) and options.eval_on.startswith("hf://"):
        name, path = options.eval_on.removeprefix("hf://"), ""
        records = reader.read(name, find_benchmarks([options.eval_on])[0].files)
    else:
        path = as_path(options.eval_on, "held-out")
        file, name = Path(path), Path(path).name
        if not file.is_file() or any(mix.path and file.samefile(mix.path) for mix in mixes):
            return [inputs.load(path, options)]
        records = reader.read(name, [file])
    outside = _empty()
    for record in records:
        outside["test" if confirming and stable_hash("confirm", record.group) % 2 else "development"].append(record)
    calibrating = (replace(mix, partitions=_empty() | {"calibration": mix.partitions["calibration"]}) for mix in mixes)
    return [StudyMix(name, path, None, outside, whole=True), *calibrating]


def _empty() -> dict[Partition, list[Record]]:
    return {partition: [] for partition in PARTITIONS}
