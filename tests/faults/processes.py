"""The command line in a process of its own, forked from one that has loaded the libraries."""

import json
import multiprocessing
import os
import resource
import signal
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sources.io.output import RECEIPT, sha256

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "curation.api.train_probe", "curation.report.study_plots", "curation.deciders.exporting", "trainer.trainer",
        "trainer.export.draft", "transformers.models.bert.modeling_bert",
    ]
)  # fmt: skip
_CHANGES = ("os.mkdir", "os.rename", "os.remove", "os.rmdir")


class Ended(NamedTuple):
    status: int
    stdout: str
    stderr: str
    changes: int  # How often it began to change something under its working directory.


def run(folder, arguments, **faults):
    with started(folder, arguments, **faults) as (_, finish):
        return finish()


@contextmanager
def started(folder, arguments, signal_at=(None, None), largest_file=None, closed_pipe=False):
    """`signal_at` is a signal, and the number of the change that it comes just before."""
    with TemporaryDirectory() as scratch:
        logs, changes = [Path(scratch, name) for name in ("stdout", "stderr")], _FORKS.RawValue("i")
        settings = folder, arguments, logs, changes, signal_at, largest_file, closed_pipe
        process = _FORKS.Process(target=_child, args=settings)

        def finish():
            process.join(120)
            return Ended(process.exitcode, *(log.read_text() for log in logs), changes.value)

        process.start()
        try:
            yield process, finish
        finally:
            process.kill()


def _child(folder, arguments, logs, changes, signal_at, largest_file, closed_pipe):
    from curation.cli.app import main

    def count(event, details):
        changing = event in _CHANGES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if changing and str(details[0]).startswith(str(folder)):
            changes.value += 1
            if changes.value == signal_at[1]:
                signal.raise_signal(signal_at[0])

    os.chdir(folder)
    for descriptor, log in enumerate(logs, 1):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT), descriptor)
    if closed_pipe:
        reading, writing = os.pipe()
        os.close(reading)
        os.dup2(writing, 1)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(count)
    sys.argv = ["curate", *arguments.split()]
    main()


def whole(folder):
    """The hash of each file, once they are seen to be just those that the receipt lists."""
    files = {file.relative_to(folder).as_posix(): sha256(file) for file in folder.rglob("[!.]*") if file.is_file()}
    assert files == json.loads((folder / RECEIPT).read_text())["files"]
    return files
