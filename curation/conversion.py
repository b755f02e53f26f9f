"""Move records between formats, counting what the new format cannot hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.formats import flat, jevbench, kev, strands
from sources.formats.common import Lose
from sources.formats.examples import Example, examples_by_file, holds_records
from sources.formats.table import Table
from sources.io.files import create, find_files, format_of, is_compressed
from sources.io.memory import Data, as_path
from sources.io.output import RECEIPT, sha256, whole_file, whole_folder
from sources.partitions import named_partitions
from sources.record import Record, json_line

_FRONT_MATTER = re.compile(r"\A---\n(.*?\n)---\n", re.DOTALL)
_LICENCE_KEYS = re.compile(r"^license\w*:.*\n(?:[ -].*\n)*", re.MULTILINE)


def _kev(record: Record, number: int, lose: Lose) -> Iterator[Record]:
    yield record


FORMATS: dict[str, Any] = {
    "kev": _kev,
    "strands": strands.from_record,
    "jevbench": jevbench.from_record,
    "parquet": flat.from_record,
}


@dataclass
class Conversion:
    out: Path
    format: str
    records: int
    rows: int
    lost: dict[str, int]  # What the format cannot hold, and how many records had it.
    dropped: dict[str, int] = field(default_factory=Counter)  # A table's rows that make no record, by reason.
    relabelled: dict[str, int] = field(default_factory=Counter)  # A table's labels that were read as another.
    long_states: int = 0  # Records that Kev's trainer would probably drop, if the format is Kev's.
    licences: Path | None = None  # Where the source's licences and credits went.


def convert(source: Data, out: Path | str, to: str | None = None, table: Table | None = None) -> Conversion:
    """Write `source` in the format `to`: as one file, or if `out` has no ending, as a folder with a file for each.

    `source` holds records in any of the formats, or a table that `table` describes.
    """
    source, out = as_path(source), Path(out)
    files = find_files(source)
    to = (to or ("parquet" if out.suffix.lower() == ".parquet" else "kev")).lower()
    if to not in FORMATS:
        raise CurateError(f"There is no format {to!r}. The formats are: {', '.join(FORMATS)}.")
    result = Conversion(out, to, 0, 0, Counter())
    (_to_file if out.suffix and not out.is_dir() else _to_folder)(files, table, _credits(source), result)
    return result


def _credits(source: str) -> str:
    """The source's card and licence file. A lone file has those of its folder only if curate wrote the folder."""
    if source.startswith("hf://"):
        return f"The source is {source}. Its page on the Hub has its licence and credits.\n"
    folder = Path(source) if Path(source).is_dir() else Path(source).parent
    if not (Path(source).is_dir() or (folder / RECEIPT).is_file()):
        found = [Path(source).with_name(_credits_name(Path(source)))]
    else:
        found = [folder / "README.md", *sorted(folder.glob("[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*"))]
    return "\n".join(file.read_text("utf-8-sig", "replace") for file in found if file.is_file())


def _credits_name(file: Path) -> str:
    return f"{file.name}.licences.md"


def _card(credits: str, result: Conversion, configs: str = "") -> str:
    front = _FRONT_MATTER.match(credits)
    keys = "".join(_LICENCE_KEYS.findall(front[1])) + configs if front else configs
    body = f"Converted by curate to the format `{result.format}`."
    if credits:
        theirs = _FRONT_MATTER.sub("", credits).strip()
        body += f" The source's licences and credits still apply, and follow.\n\n{theirs}"
    return (f"---\n{keys}---\n\n" if keys else "") + f"{body}\n"


def _to_file(files: list[Path], table: Table | None, credits: str, result: Conversion) -> None:
    out, ending = result.out, _ending(result.format)
    if format_of(out) != ending or (ending == "parquet" and is_compressed(out)):
        raise CurateError(f"{out} needs the ending .{ending} to hold the format {result.format}.")
    if len(files) > 1:
        raise CurateError(f"{len(files)} files in one would lose their partitions. Name a folder to write to.")
    with whole_file(out, files) as partial:
        _write(_examples(files, table)[0], partial, result)
        _require_records(files, result)
        if out.exists() and sha256(out) != sha256(partial):
            raise CurateError(f"{out} exists. Move it, or write somewhere else.")
        if credits:
            result.licences, card = out.with_name(_credits_name(out)), _card(credits, result)
            if result.licences.exists() and result.licences.read_text("utf-8", "replace") != card:
                raise CurateError(f"{result.licences} exists, with other credits. Move it, or write somewhere else.")
            with whole_file(result.licences) as beside:
                beside.write_text(card, "utf-8")


def _to_folder(files: list[Path], table: Table | None, credits: str, result: Conversion) -> None:
    names = [f"{file.name.partition('.')[0]}.{_ending(result.format)}" for file in files]
    partitions = named_partitions(files)
    if named_partitions([Path(name) for name in names]) != partitions:  # Their folders told them apart.
        names = [f"{partition}-{name}" for partition, name in zip(partitions, names, strict=True)]
    if len(set(names)) < len(names):
        raise CurateError("Two of the files would get the same name. Convert them one at a time.")
    with whole_folder(result.out, "conversion", files) as folder:
        by_file = zip(_examples(files, table), names, strict=True)
        filled = [name for examples, name in by_file if _write(examples, folder / name, result)]
        _require_records(files, result)
        # `datasets` takes its splits from the card, and JSON is YAML.
        splits = [{"split": name.partition(".")[0].replace("-", "_"), "path": name} for name in filled]
        configs = msgspec.json.encode([{"config_name": "default", "data_files": splits}]).decode()
        (folder / "README.md").write_text(_card(credits, result, f"configs: {configs}\n"), "utf-8")
        result.licences = result.out / "README.md" if credits else None


def _examples(files: list[Path], table: Table | None) -> list[Iterator[Example]]:
    """Records may be unlabelled. So may a table's rows, if its options are named and not read from its labels."""
    is_open = holds_records(files) or bool(table and table.options and not all(table.options.values()))
    return examples_by_file(files, table, labelled=not is_open)


def _write(examples: Iterable[Example], target: Path, result: Conversion) -> bool:
    before = result.rows
    rows = _rows(examples, result)
    if result.format == "parquet":
        flat.write(target, rows)
    else:
        with create(target) as written:
            written.writelines(map(Record.to_line if result.format == "kev" else json_line, rows))
    return result.rows > before


def _rows(examples: Iterable[Example], result: Conversion) -> Iterator[Any]:
    for example in examples:
        record = example.record
        if record is None:
            result.dropped[str(example.reason)] += 1
            continue
        if example.note:
            result.relabelled[example.note] += 1
        result.records += 1
        result.long_states += result.format == "kev" and kev.is_too_long_for_kev(record)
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
