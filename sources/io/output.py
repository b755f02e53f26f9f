"""Output that appears whole or not at all, and never replaces what curate did not write."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec

from sources.errors import CurateError

RECEIPT = ".curate.json"


class _Receipt(msgspec.Struct):
    kind: str
    files: dict[str, str]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def whole_folder(
    target: Path, kind: str, inputs: Iterable[Path] = (), hashed: Mapping[Path, str] | None = None
) -> Iterator[Path]:
    """Yield an empty folder that becomes `target` if the block succeeds.

    An existing `target` is replaced only if curate wrote every file in it, as the same `kind` of output.
    The block may put in `hashed` the SHA-256 of any file that it writes, which saves reading it again.
    """
    target = _destination(target, inputs)
    with _workspace(target) as work:
        new, old = work / "new", work / "old"
        _check_ours(target, kind)
        new.mkdir()
        yield new
        files = {name: (hashed or {}).get(new / name) or sha256(new / name) for name in _files(new)}
        (new / RECEIPT).write_bytes(msgspec.json.encode(_Receipt(kind, files)))
        _check_ours(target, kind)  # The block may have run for hours.
        if target.exists():
            target.rename(old)
        new.rename(target)


@contextmanager
def whole_file(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path, with the same file name, that becomes `target` if the block succeeds.

    The caller decides whether an existing `target` may go.
    """
    target = _destination(target, inputs)
    if target.is_dir():
        raise CurateError(f"{target} is a folder. Name a file to write.")
    with _workspace(target) as work:
        (work / "new").mkdir()
        yield work / "new" / target.name
        (work / "new" / target.name).replace(target)


@contextmanager
def _workspace(target: Path) -> Iterator[Path]:
    from filelock import FileLock, Timeout

    work = target.with_name(f".{target.name}.partial")
    lock = FileLock(work / "lock")
    try:
        work.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise CurateError(f"Another curate is writing {target}. Wait for it, or write somewhere else.") from None
    except OSError as error:
        raise CurateError(f"Cannot write in {target.parent} ({error.strerror}). Write somewhere else.") from None
    try:
        _recover(work, target)
        yield work
    finally:
        _recover(work, target)
        shutil.rmtree(work, ignore_errors=True)
        lock.release()


def _recover(work: Path, target: Path) -> None:
    # A process that died between the two renames left the earlier output here.
    if (work / "old").exists() and not target.exists():
        (work / "old").rename(target)
    for leftover in ("new", "old"):
        shutil.rmtree(work / leftover, ignore_errors=True)


def _destination(named: Path, inputs: Iterable[Path]) -> Path:
    """Where a name leads, if a rename may replace what is there."""
    target = Path(os.path.realpath(named))
    if os.path.lexists(target) and not (target.is_file() or target.is_dir()):
        raise CurateError(f"{named} is a device, a pipe or a loop of links. Name an ordinary path to write to.")
    if os.path.ismount(target):
        raise CurateError(f"{target} is a mount point, which cannot be replaced whole. Name a new path inside it.")
    if Path.cwd().is_relative_to(target):
        raise CurateError(f"{target} holds the working directory. Name a new folder to write to.")
    for path in inputs:
        if path.resolve().is_relative_to(target):
            raise CurateError(f"Writing {target} would replace the input {path}. Write somewhere else.")
    return target


def _check_ours(target: Path, kind: str) -> None:
    if target.is_file():
        raise CurateError(f"{target} is a file. Name a folder to write to.")
    names = _files(target)
    if not names:
        return
    try:
        receipt = msgspec.json.decode((target / RECEIPT).read_bytes(), type=_Receipt)
    except (FileNotFoundError, msgspec.DecodeError):
        raise CurateError(f"{target} holds files that curate did not write. Name a new or empty folder.") from None
    if receipt.kind != kind:
        raise CurateError(f"{target} holds another kind of output ({receipt.kind}). Name a new or empty folder.")
    for name in names:
        if name not in receipt.files or sha256(target / name) != receipt.files[name]:
            raise CurateError(
                f"{target / name} was added or changed after curate wrote it. Move it, or write elsewhere."
            )


def _files(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found if path != folder / RECEIPT)
