"""From the name of a benchmark to its files. JevBench is pinned by commit and hash."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sources.errors import CurateError
from sources.io.files import Survey, format_of, survey
from sources.io.margins import margins
from sources.io.memory import Data, as_paths
from sources.io.offline import data_folder
from sources.io.output import sha256
from sources.io.pinned import download_pinned
from sources.io.rows import SHEETS, Row, named_rows
from sources.transfer import TRANSFER, transfer_files

_LONGEST_NOTES = 5_000  # Characters of titles, header and description around a file's rows.
JEVBENCH = "jevbench"
JEVBENCH_URL = "https://raw.githubusercontent.com/fstandhartinger/jevbench/bb05a335bc809e61b20c0f745d25499a82b326fc/datasets/public"


class Pin(NamedTuple):
    items: int
    size: int
    sha256: str


JEVBENCH_FILES = {
    "easy.jsonl": Pin(48, 37_220, "231df3c2c8e88a1a8c137ebe85de96ba70fabd330849098ac7b3c52c70b7172b"),
    "original.jsonl": Pin(72, 57_237, "5c2414edb3006b8bfcb70fda433f0f9ca015759433849f8d3104328a1f7c4180"),
    "hard.jsonl": Pin(111, 651_848, "89e9e6becb33ed88c1de7d42dcc87531b2fb64cfaef4e1986faf7c37b3f80ebb"),
}


class BenchmarkUnavailable(CurateError):
    """A benchmark cannot be had whole."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    files: list[Path]
    caveat: str | None = None  # To be shown beside any result on this benchmark.
    passed: Sequence[Path] = ()  # The other files in its folder: cards, and those that the user excluded.
    names: Sequence[str] = ()  # For the columns of a table that has no header.

    def rows(self, file: Path, fields: Sequence[str] = ()) -> Iterator[Row]:
        """The rows of one of its files, unless items may lie outside them."""
        outside = margins(file, fields, self.names)
        doubtful = next((margin for margin in outside if margin.may_be_row), None)
        if doubtful and format_of(file) in SHEETS:
            raise CurateError(
                f"{doubtful.source}:{doubtful.line}: the line could be an item, or a title or header. Name the columns "
                "with leak-check's --benchmark-columns, or give the file a header with a name such as `question`."
            )
        if doubtful or sum(len(margin.text) for margin in outside) > _LONGEST_NOTES:
            raise CurateError(f"{file} has text outside its rows that may be an item. Save the items alone, one a row.")
        return named_rows(file, fields, self.names)


def find_benchmarks(
    specs: Data = None, data_dir: Path | str | None = None, exclude: Sequence[str] = ()
) -> list[Benchmark]:
    """Each of `jevbench`, `transfer`, a file, a folder, `hf://owner/name` or rows in memory.

    The default is $CURATE_BENCHMARK, else `jevbench`.
    """
    found: list[Benchmark] = []
    for spec in as_paths(specs, "benchmark") or [_default()]:
        try:
            files, passed, left_out = _survey(spec, data_dir, exclude)
        except CurateError as error:
            raise BenchmarkUnavailable(f"The benchmark cannot be had. {error}") from None
        if any(files == other.files for other in found):
            continue
        name = spec.removeprefix("hf://") if spec.startswith("hf://") else Path(spec).resolve().name
        name = spec if any(name == other.name for other in found) else name
        found.append(Benchmark(name, files, left_out or _caveat(files), passed))
    return found


def guarded_benchmarks(added: Data = None, only: Data = None, data_dir: Path | None = None) -> list[Benchmark]:
    """What a build or a study keeps out of its rows: the default benchmark, or else `only`, and those `added`."""
    added, only = as_paths(added, "benchmark"), as_paths(only, "benchmark")
    if only or not added:
        return find_benchmarks([*only, *added], data_dir)
    named = find_benchmarks(added, data_dir)
    copies = [_jevbench_items(benchmark.files) for benchmark in named] if _default().lower() == JEVBENCH else [0]
    if max(copies) == _all_jevbench_items():
        return named
    try:
        return find_benchmarks([_default(), *added], data_dir)
    except BenchmarkUnavailable as error:
        if any(copies):  # The user named as much of JevBench as there is here, and its caveat says how much.
            return named
        raise BenchmarkUnavailable(
            f"{error}\n--benchmark adds to the default benchmark. To use yours alone, name it with --only-benchmark."
        ) from None


def _default() -> str:
    return os.environ.get("CURATE_BENCHMARK") or JEVBENCH


def _survey(spec: str, data_dir: Path | str | None, exclude: Sequence[str]) -> Survey:
    if spec.lower() == JEVBENCH:
        return Survey(_jevbench_files(data_folder(data_dir)), [])
    if spec.lower() == TRANSFER:
        return Survey(transfer_files(data_folder(data_dir)), [])
    return survey(spec, exclude, held_out=True)


def _jevbench_files(data_dir: Path | None) -> list[Path]:
    """All three public files, from the data folder if there is one, else from the cache or GitHub."""
    if data_dir is None:
        return [download_jevbench(name) for name in JEVBENCH_FILES]
    folder = data_dir / JEVBENCH
    for name, pin in JEVBENCH_FILES.items():
        if not _matches(folder / name, pin):
            fault = "is not the pinned file" if (folder / name).exists() else "is missing"
            raise CurateError(
                f"{folder / name} {fault}. Fill the folder with `curate fetch`, or name just the files that you have "
                f"with --benchmark {folder}."
            )
    return [folder / name for name in JEVBENCH_FILES]


def download_jevbench(name: str) -> Path:
    try:
        return download_pinned(f"{JEVBENCH_URL}/{name}", JEVBENCH_FILES[name].sha256, f"{JEVBENCH}/{name}")
    except CurateError as error:
        raise CurateError(f"{error} Or name a copy with --benchmark or CURATE_BENCHMARK.") from None


def _matches(file: Path, pin: Pin) -> bool:
    return file.is_file() and file.stat().st_size == pin.size and sha256(file) == pin.sha256


def _jevbench_items(files: list[Path]) -> int:
    return sum(pin.items for pin in JEVBENCH_FILES.values() if any(_matches(file, pin) for file in files))


def _all_jevbench_items() -> int:
    return sum(pin.items for pin in JEVBENCH_FILES.values())


def _caveat(files: list[Path]) -> str | None:
    held, whole = _jevbench_items(files), _all_jevbench_items()
    return f"{held} of JevBench's {whole} public items" if 0 < held < whole else None
