"""From the name of a benchmark to its files. JevBench is pinned by commit and hash."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sources.errors import CurateError
from sources.io.files import find_files
from sources.io.offline import PATIENCE, WAYS_OUT, cache_folder, data_folder
from sources.io.output import sha256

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


def find_benchmarks(specs: Sequence[str | Path] | None = None, data_dir: Path | None = None) -> list[Benchmark]:
    """Each of `jevbench`, a file, a folder or `hf://owner/name`. The default is $CURATE_BENCHMARK, else `jevbench`."""
    found: list[Benchmark] = []
    for spec in map(str, specs or [os.environ.get("CURATE_BENCHMARK") or JEVBENCH]):
        try:
            files = _jevbench_files(data_folder(data_dir)) if spec.lower() == JEVBENCH else find_files(spec)
        except CurateError as error:
            raise BenchmarkUnavailable(f"The benchmark cannot be had. {error}") from None
        if any(files == other.files for other in found):
            continue
        name = spec.removeprefix("hf://") if spec.startswith("hf://") else Path(spec).resolve().name
        found.append(Benchmark(spec if any(name == other.name for other in found) else name, files, _caveat(files)))
    return found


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
    import pooch

    pooch.get_logger().setLevel("WARNING")
    url, pin, cache = f"{JEVBENCH_URL}/{name}", JEVBENCH_FILES[name], cache_folder() / JEVBENCH
    try:
        return Path(pooch.retrieve(url, pin.sha256, name, cache, downloader=pooch.HTTPDownloader(timeout=PATIENCE)))
    except ValueError:
        fault = "it does not have the pinned hash"
    except OSError as error:
        fault = type(error).__name__ if error.strerror is None else error.strerror
    raise CurateError(
        f"{url} did not download ({fault}). {WAYS_OUT} Or name a copy with --benchmark or CURATE_BENCHMARK."
    )


def _matches(file: Path, pin: Pin) -> bool:
    return file.is_file() and file.stat().st_size == pin.size and sha256(file) == pin.sha256


def _caveat(files: list[Path]) -> str | None:
    held = sum(pin.items for pin in JEVBENCH_FILES.values() if any(_matches(file, pin) for file in files))
    whole = sum(pin.items for pin in JEVBENCH_FILES.values())
    return f"{held} of JevBench's {whole} public items" if 0 < held < whole else None
