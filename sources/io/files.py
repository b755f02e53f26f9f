"""From what a user names (a file, a folder, a glob, a Hub dataset or rows in memory) to data files."""

import glob
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from sources.errors import CurateError
from sources.io import hub
from sources.io.memory import Data, as_path
from sources.io.output import RECEIPT
from sources.io.streams import FORMATS, KNOWN, inner_suffix
from sources.io.streams import create as create
from sources.io.streams import format_of as format_of
from sources.io.streams import is_compressed as is_compressed
from sources.io.streams import open_bytes as open_bytes

REMOVED = "removed.curate.jsonl"  # The list of rows that a command took out.
PAGE_MARK = '<meta name="generator" content="curate">'
VERDICT_COLUMNS = ("verdict", "file", "row", "item", "score", "detector", "row text", "item text", "key")

_MANIFESTS = {"manifest.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json", REMOVED}
_MARKERS = {"_SUCCESS", "_metadata", "_common_metadata", "Thumbs.db"}  # Spark and Windows leave these.
_CARD = re.compile(
    r"(readme([._-][a-z]{2})?|licen[cs]e|copying|notice|citation|changelog|dataset_?card|.+\.licences)(\.(md|txt|rst|cff))?",
    re.I,
)
_HUB_SETTINGS = re.compile(r"(^|/)\.|^[^/]*\.(py|ya?ml|sh)$")  # Hidden files, and loading scripts at the top.
_HOLD_NO_TEXT = {
    ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".wav", ".mp3", ".flac", ".ogg", ".mp4", ".safetensors",
    ".toml", ".ini", ".cfg", ".lock", ".md5", ".sha256", ".pyc",
}  # fmt: skip
_HOLD_ROWS = {".arrow", ".feather", ".avro", ".orc", ".xls", ".ods", ".zip", ".tar", ".tgz", ".7z", ".lz4", ".pkl"}


class Survey(NamedTuple):
    files: list[Path]
    passed: list[Path]  # Excluded, or known to hold no data: cards, pictures, settings and curate's own output.
    caveat: str | None = None  # What was left out of a Hub dataset.


def find_files(spec: Data) -> list[Path]:
    """The files of tables or records that `spec` names, in a fixed order. Finding none is an error."""
    return _survey(as_path(spec), (), all_text=False).files


def survey(spec: Data, exclude: Sequence[str] = (), held_out: bool = False) -> Survey:
    """Every file that could hold text. One that cannot be read is an error, unless a pattern of `exclude` matches it.

    With `held_out`, a Hub dataset's train split is left out, unless it is named or is the only one.
    """
    return _survey(as_path(spec), exclude, all_text=True, held_out=held_out)


def _survey(spec: str, exclude: Sequence[str], all_text: bool, held_out: bool = False) -> Survey:
    if spec.startswith("hf://"):
        files, caveat = hub.download(spec, lambda names: _hub_data(names, exclude, all_text), held_out)
        return Survey(files, [], caveat)
    if "://" in spec:
        raise CurateError(f"{spec} is a URL. Download it, or mount its bucket as a folder, and name the path.")
    path = Path(os.path.expanduser(spec))
    if path.is_file():
        format_of(path)
        return Survey([path], [])
    matches = [path] if path.is_dir() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not spec or not matches:
        raise CurateError(f"{spec or 'An empty path'} does not exist, or is not a regular file. Check the path.")
    found = {file: ours for match in matches for file, ours in (_walk(match) if match.is_dir() else [(match, False)])}
    theirs = [file for file, ours in found.items() if not ours and not _is_our_report(file)]
    tops = {match if match.is_dir() else match.parent for match in matches}
    # A folder that holds nothing but curate's output was named for the sake of that output.
    data = _data(theirs, tops, exclude, all_text) or _data(list(found), tops, exclude, all_text)
    if not data:
        raise CurateError(f"{spec} holds no {KNOWN} file. Check the path.")
    chosen = set(data)
    return Survey(data, [file for file in found if file not in chosen and file.name not in _MANIFESTS])


def _hub_data(names: list[str], exclude: Sequence[str], all_text: bool) -> list[str]:
    files = [Path(name) for name in names if not _HUB_SETTINGS.search(name)]
    return [file.as_posix() for file in _data(files, {Path()}, exclude, all_text)]


def _data(files: list[Path], tops: set[Path], exclude: Sequence[str], all_text: bool) -> list[Path]:
    files = [file for file in files if file.name not in _MANIFESTS and not _is_excluded(file, exclude)]
    # These are rows that `curate label` could not label, so they are text but belong in no table.
    files = [file for file in files if all_text or not file.name.endswith(".set-aside.jsonl")]
    tables = [file for file in files if FORMATS.get(inner_suffix(file), "text") != "text"]
    # Deep among other documents, a README is one more document.
    described, readable = tops | {table.parent for table in tables}, set(tables)
    files = [file for file in files if not (_CARD.fullmatch(file.name) and file.parent in described)]
    if all_text or not tables:
        readable |= {file for file in files if inner_suffix(file) in FORMATS}
    if unread := [file for file in files if file not in readable and _may_hold_data(file, all_text)]:
        more = f" (and {len(unread) - 1:,} more)" if len(unread) > 1 else ""
        way_out = f"pass over it with leak-check's --exclude '{unread[0].name}', " if all_text else ""
        raise CurateError(
            f"{unread[0]}{more} may hold data, but is not named as {KNOWN}. "
            f"Convert or rename it, {way_out}or name the other files."
        )
    return [file for file in files if file in readable]


def _may_hold_data(path: PurePath, all_text: bool) -> bool:
    if all_text:
        return path.name not in _MARKERS and inner_suffix(path) not in _HOLD_NO_TEXT
    if inner_suffix(path) in FORMATS:
        return False
    is_table_renamed = any(FORMATS.get(suffix.lower(), "text") != "text" for suffix in path.suffixes)
    is_table_renamed &= path.suffix[1:].isdigit()  # As `split` and `wget` name their pieces and copies.
    return inner_suffix(path) in _HOLD_ROWS or is_compressed(path) or is_table_renamed


def _is_excluded(path: Path, exclude: Sequence[str]) -> bool:
    """A pattern matches the end of the file's path, or of the path of a folder above it."""
    return any(each.match(pattern) for pattern in exclude if pattern.strip("./") for each in (path, *path.parents))


def _walk(folder: Path, above: frozenset[Path] = frozenset(), ours: bool = False) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is in output that curate wrote below the folder first named."""
    if folder.resolve() in above:  # A link that leads back up.
        return
    listed = _receipt(folder) if above else set()
    # A study and a fetched folder grow, so no receipt lists all of their files.
    is_fetched = folder.parts[-2:] == ("curated", "data") and (folder / "sources").is_dir()
    ours = ours or "store.json" in listed or (bool(above) and is_fetched)
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "~$")) or entry.name == "__MACOSX":  # "~$" marks a workbook as open.
            continue
        inside = _walk(Path(entry), above | {folder.resolve()}, ours) if entry.is_dir() else [(Path(entry), ours)]
        for file, is_ours in inside:
            yield file, is_ours or (bool(listed) and file.relative_to(folder).as_posix() in listed)


def _receipt(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / RECEIPT).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _is_our_report(path: Path) -> bool:
    """A page or a file of verdicts, which quote the benchmark."""
    if path.suffix.lower() not in (".html", ".csv") or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(500).decode(errors="replace").removeprefix("\ufeff")
    return PAGE_MARK in head or head.replace(";", ",").startswith(",".join(VERDICT_COLUMNS))
