"""Fewer questions of each transfer task, since scoring all 1,800 can cost a small probe more than its training."""

from pathlib import Path

from sources.formats.kev import write_records
from sources.io.offline import data_folder
from sources.transfer import TRANSFER
from sources.transfer.draw import draw
from sources.transfer.tasks import TASKS


def transfer_sample(out: Path, questions: int) -> Path:
    """A benchmark folder with the first so many questions of each task. With 200 it is `transfer` itself."""
    folder = out / TRANSFER
    folder.mkdir(parents=True, exist_ok=True)
    for task in TASKS:
        write_records(folder / f"{task.name}.jsonl", draw(task, data_folder(None), questions))
    return folder
