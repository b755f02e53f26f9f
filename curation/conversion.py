"""Move records between formats, counting what the new format cannot hold."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.formats import flat, jevbench, strands
from sources.formats.common import Lose
from sources.formats.kev import iter_records
from sources.io.files import create, find_files, format_of, is_compressed
from sources.io.output import sha256, whole_file, whole_folder
from sources.partitions import named_partitions
from sources.record import Record


def _kev(record: Record, number: int, lose: Lose) -> Iterator[dict[str, Any]]:
    yield record.to_json()


FORMATS = {"kev": _kev, "strands": strands.from_record, "jevbench": jevbench.from_record, "parquet": flat.from_record}


@dataclass
class Conversion:
    out: Path
    format: str
    records: int
    rows: int
    lost: dict[str, int]  # What the format cannot hold, and how many records had it.


def convert(source: Path | str, out: Path | str, to: str | None = None) -> Conversion:
    """Write `source` in the format `to`: as one file, or if `out` has no ending, as a folder with a file for each."""
    out, files = Path(out), find_files(source)
    to = (to or ("parquet" if out.suffix.lower() == ".parquet" else "kev")).lower()
    if to not in FORMATS:
        raise CurateError(f"There is no format {to!r}. The formats are: {', '.join(FORMATS)}.")
    result = Conversion(out, to, 0, 0, Counter())
    (_to_file if out.suffix and not out.is_dir() else _to_folder)(files, result)
    return result


def _to_file(files: list[Path], result: Conversion) -> None:
    out, ending = result.out, _ending(result.format)
    if format_of(out) != ending or (ending == "parquet" and is_compressed(out)):
        raise CurateError(f"{out} needs the ending .{ending} to hold the format {result.format}.")
    if len(files) > 1:
        raise CurateError(f"{len(files)} files in one would lose their partitions. Name a folder to write to.")
    with whole_file(out, files) as partial:
        _write(files[0], partial, result)
        _require_records(files, result)
        if out.exists() and sha256(out) != sha256(partial):
            raise CurateError(f"{out} exists. Move it, or write somewhere else.")


def _to_folder(files: list[Path], result: Conversion) -> None:
    names = [f"{file.name.partition('.')[0]}.{_ending(result.format)}" for file in files]
    partitions = named_partitions(files)
    if named_partitions([Path(name) for name in names]) != partitions:  # Their folders told them apart.
        names = [f"{partition}-{name}" for partition, name in zip(partitions, names, strict=True)]
    if len(set(names)) < len(names):
        raise CurateError("Two of the files would get the same name. Convert them one at a time.")
    with whole_folder(result.out, "conversion", files) as folder:
        filled = [name for file, name in zip(files, names, strict=True) if _write(file, folder / name, result)]
        _require_records(files, result)
        if result.format == "parquet":
            # `datasets` takes its splits from the card, and JSON is YAML.
            splits = [{"split": name.partition(".")[0].replace("-", "_"), "path": name} for name in filled]
            configs = msgspec.json.encode([{"config_name": "default", "data_files": splits}]).decode()
            (folder / "README.md").write_text(f"---\nconfigs: {configs}\n---\n", "utf-8")


def _write(file: Path, target: Path, result: Conversion) -> bool:
    before = result.rows
    rows = _rows(iter_records(file, labelled=False), result)
    if result.format == "parquet":
        flat.write(target, rows)
    else:
        with create(target) as written:
            written.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
    return result.rows > before


def _rows(records: Iterable[Record], result: Conversion) -> Iterator[dict[str, Any]]:
    for record in records:
        result.records += 1
        lost: list[str] = []
        for row in FORMATS[result.format](record, result.records, lost.append):
            result.rows += 1
            yield row
        for what in dict.fromkeys(lost):
            result.lost[what] += 1


def _ending(format: str) -> str:
    return "parquet" if format == "parquet" else "jsonl"


def _require_records(files: list[Path], result: Conversion) -> None:
    if not result.records:
        raise CurateError(f"{files[0]} holds no records.")
