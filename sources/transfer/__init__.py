"""`transfer`: nine public decision tasks that no family is drawn from, to tell whether a mix helps beyond itself."""

import atexit
import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from sources.io.offline import cache_folder
from sources.record import Record
from sources.transfer.draw import draw
from sources.transfer.tasks import TASKS

TRANSFER = "transfer"


def transfer_records(data_dir: Path | None) -> dict[str, list[Record]]:
    """Each task's questions. The upstream files are checked against their hashes every time."""
    return {task.name: draw(task, data_dir) for task in TASKS}


def transfer_files(data_dir: Path | None) -> list[Path]:
    """A file of records for each task, in the cache, or in a temporary folder where the cache is read-only."""
    contents = {
        f"{task}.jsonl": b"".join(map(Record.to_line, records)) for task, records in transfer_records(data_dir).items()
    }
    edition = hashlib.sha256(b"".join(contents.values())).hexdigest()[:16]
    try:
        return _write(cache_folder() / TRANSFER / edition, contents)
    except OSError:
        scratch = Path(tempfile.mkdtemp(prefix="curate-"))
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        return _write(scratch, contents)


def _write(folder: Path, contents: dict[str, bytes]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            # Several processes may fill the cache at once, each with the same bytes.
            draft = folder / f".{name}.{os.getpid()}"
            draft.write_bytes(content)
            draft.replace(folder / name)
    return [folder / name for name in contents]
