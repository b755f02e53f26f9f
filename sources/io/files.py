"""From what a user names (a file, a folder, a glob or a Hub dataset) to data files, and from those to bytes."""

import bz2
import glob
import gzip
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePath, PurePosixPath
from typing import Any, BinaryIO

from sources.errors import CurateError, first_line
from sources.io.memory import Data, as_path
from sources.io.offline import PATIENCE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMATS = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".parquet": "parquet", ".csv": "csv", ".tsv": "csv",
}  # fmt: skip
_KNOWN = "JSONL, JSON, Parquet, CSV or TSV"
# These hold data, so passing over them in a folder would make a check smaller than it seems.
_UNREADABLE = {".arrow", ".feather", ".avro", ".orc", ".xls", ".xlsx", ".zip", ".tar", ".tgz", ".7z", ".lz4", ".pkl"}
REMOVED = "removed.curate.jsonl"  # What `leak-check --clean` took out.
_ABOUT_DATA = {"manifest.json", "dataset_info.json", "dataset_infos.json", REMOVED}
_HUB = re.compile(r"hf://(?:datasets/)?([\w.-]+/[\w.-]+)(?:@(refs/convert/parquet|[^/]+))?(?:/(.*))?")


def _open_gzip(path: Path, mode: str) -> Any:
    return gzip.GzipFile(path, mode, compresslevel=6, mtime=0)


_CODECS: dict[str, Callable[..., Any]] = {
    ".gz": _open_gzip, ".zst": zstd.open, ".zstd": zstd.open, ".bz2": bz2.open, ".xz": lzma.open,
}  # fmt: skip


def is_compressed(path: PurePath) -> bool:
    return path.suffix.lower() in _CODECS


def format_of(path: PurePath) -> str:
    """jsonl, json, parquet or csv, from the file's name."""
    if found := FORMATS.get(_inner_suffix(path)):
        return found
    raise CurateError(f"{path} is not named as a {_KNOWN} file. Save it as one of those, with that ending.")


def create(path: Path) -> BinaryIO:
    """A new file to write bytes to, compressed as its name says."""
    return _CODECS.get(path.suffix.lower(), Path.open)(path, "wb")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed as its name says."""
    try:
        with _CODECS.get(path.suffix.lower(), Path.open)(path, "rb") as file:
            yield file
    except FileNotFoundError:
        raise CurateError(f"{path} does not exist. Check the path.") from None


@contextmanager
def unpacking(path: Path, line: Callable[[], int]) -> Iterator[None]:
    """Turn what the decompressors raise into a message with the line that was reached."""
    try:
        yield
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        raise CurateError(f"{path}:{line()}: the file is cut off or damaged ({error}). Fetch it again.") from None


def find_files(spec: Data) -> list[Path]:
    """The data files that `spec` names, in a fixed order. Finding none is an error."""
    return survey(spec)[0]


def survey(spec: Data) -> tuple[list[Path], list[Path]]:
    """The data files that `spec` names, and the other files there, but for cards and manifests."""
    spec = as_path(spec)
    if spec.startswith("hf://"):
        return _download(spec), []
    if "://" in spec:
        raise CurateError(f"{spec} is a URL. Download it, or mount its bucket as a folder, and name the path.")
    path = Path(os.path.expanduser(spec))
    if path.is_file():
        format_of(path)
        return [path], []
    matches = [path] if path.is_dir() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not spec or not matches:
        raise CurateError(f"{spec or 'An empty path'} does not exist, or is not a regular file. Check the path.")
    found = list(dict.fromkeys(file for match in matches for file in (_walk(match) if match.is_dir() else [match])))
    data = [file for file in found if _is_data(file)]
    if not data:
        raise CurateError(f"{spec} holds no {_KNOWN} file. Check the path.")
    return data, sorted(file for file in set(found) - set(data) if file.name not in {*_ABOUT_DATA, "README.md"})


def _inner_suffix(path: PurePath) -> str:
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def _is_data(path: PurePath) -> bool:
    suffix = _inner_suffix(path)
    if suffix in _UNREADABLE or (is_compressed(path) and suffix not in FORMATS):
        raise CurateError(f"{path} may hold data, but is not {_KNOWN}. Convert it, or name the other files.")
    return suffix in FORMATS and path.name not in _ABOUT_DATA


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if folder.resolve() in above:  # A link that leads back up.
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith("."):
            yield from _walk(Path(entry), above | {folder.resolve()}) if entry.is_dir() else [Path(entry)]


def _download(spec: str) -> list[Path]:
    from huggingface_hub import HfApi, hf_hub_download

    if not (parts := _HUB.fullmatch(spec)):
        raise CurateError(f"{spec} is not of the form hf://owner/name[@revision][/path].")
    repo, revision, inside = parts[1], parts[2], (parts[3] or "").strip("/")
    try:
        # The listing has its own short timeout, so a Hub that cannot be reached fails here and at once.
        listing = HfApi().dataset_info(repo, revision=revision, timeout=PATIENCE)
        names = sorted(file.rfilename for file in listing.siblings or [] if _is_wanted(file.rfilename, inside))
        files = [Path(hf_hub_download(repo, name, repo_type="dataset", revision=listing.sha)) for name in names]
    except CurateError:
        raise
    except Exception as error:  # The client raises its own errors, its HTTP library's and OSError.
        raise CurateError(
            f"Could not download {spec} ({first_line(error)}). "
            "Check the name, or copy the files here and name their folder."
        ) from None
    if not files:
        raise CurateError(f"{spec} holds no {_KNOWN} file. Check the path, or try @refs/convert/parquet.")
    return files


def _is_wanted(name: str, inside: str) -> bool:
    path = PurePosixPath(name)
    named = path.is_relative_to(inside) or fnmatchcase(name, inside)
    return named and not any(part.startswith(".") for part in path.parts) and _is_data(path)
