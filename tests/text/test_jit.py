import os
import runpy
from pathlib import Path

import numba
import numpy as np
import pytest

from curation.text import jit

SOURCE = """
from curation.text.jit import inline, kernel

@inline
def last(values):
    return values[-1]

@kernel
def spread(values, flags):
    for at in range(len(values)):
        values[at - len(values)] = last(values) + flags[at]
"""


def run(path):
    path.write_text(SOURCE)
    spread, values = runpy.run_path(str(path))["spread"], np.array([0, 0, 7], np.uint8)
    spread(values, np.array([True, False, False]))
    assert values.tolist() == [8, 7, 7]
    return spread


@pytest.mark.parametrize("is_tried", [True, False])
def test_a_kernel_runs_with_the_quick_compiler_and_with_numbas_own(tmp_path, monkeypatch, is_tried):
    monkeypatch.setattr(jit, "IS_TRIED", jit.IS_TRIED and is_tried)
    assert jit.is_cached(run(tmp_path / "loop.py"))


@pytest.mark.parametrize(("mode", "is_cached"), [(0o700, True), (0o777, False)])
def test_where_the_install_and_home_cannot_be_written_only_a_private_folder_is_used(
    tmp_path, monkeypatch, mode, is_cached
):
    (tmp_path / "__pycache__").touch()  # A file in a folder's place stops even root.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    monkeypatch.setenv("HOME", str(tmp_path / "__pycache__"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    folder = tmp_path / f"curate-compiled-{os.getuid()}"
    folder.mkdir()
    folder.chmod(mode)
    assert jit.is_cached(run(tmp_path / "loop.py")) == any(folder.iterdir()) == is_cached


def test_a_kernel_is_compiled_again_only_when_what_it_imports_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_ROOT", tmp_path)
    folder = Path(tmp_path, "curation", "loops")
    folder.mkdir(parents=True)
    (folder / "scan.py").write_text("from curation.loops.words import split\n")
    (folder / "words.py").write_text("from curation.loops import folds as table\n")

    def version(folds, dedup):
        (folder / "folds.py").write_text(folds)
        (folder / "dedup.py").write_text(dedup)
        jit.version.cache_clear()
        return jit.version(folder / "scan.py")

    assert version("A = 1", "") == version("A = 1", "B = 2") != version("A = 2", "")
