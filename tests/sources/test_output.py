import os
import subprocess
import sys

import pytest

from sources.errors import CurateError
from sources.io.output import whole_file, whole_folder


def _write(target, text, kind="build", inputs=()):
    with whole_folder(target, kind, inputs) as folder:
        (folder / "file").write_text(text)


def test_our_own_output_is_replaced_and_nothing_is_left_beside_it(tmp_path):
    _write(tmp_path / "out", "old")
    _write(tmp_path / "out", "new")
    assert (tmp_path / "out/file").read_text() == "new"
    assert os.listdir(tmp_path) == ["out"]  # noqa: PTH208


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_earlier_output_survives_a_fault(tmp_path, fault):
    _write(tmp_path / "out", "old")
    with pytest.raises(type(fault)), whole_folder(tmp_path / "out", "build") as folder:
        (folder / "file").write_text("half")
        raise fault
    assert (tmp_path / "out/file").read_text() == "old"


@pytest.mark.parametrize("renames", [0, 1])
def test_a_run_killed_while_swapping_loses_nothing(tmp_path, renames):
    _write(tmp_path / "out", "old")
    dying = f"""
import os, pathlib
from sources.io.output import whole_folder
left, rename = [{renames}], pathlib.Path.rename
pathlib.Path.rename = lambda *paths: rename(*paths) if left.append(0) or left.pop(0) else os._exit(9)
with whole_folder(pathlib.Path({str(tmp_path / "out")!r}), "build") as folder:
    (folder / "file").write_text("new")
"""
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    with pytest.raises(ZeroDivisionError), whole_folder(tmp_path / "out", "build"):
        raise ZeroDivisionError
    assert (tmp_path / "out/file").read_text() == "old"


@pytest.mark.parametrize("name", ["file", "notes.txt"])
def test_a_folder_that_the_user_changed_is_not_replaced(tmp_path, name):
    _write(tmp_path / "out", "old")
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(CurateError, match="added or changed"):
        _write(tmp_path / "out", "new")
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_foreign_folder_another_kind_and_an_input_are_refused(tmp_path):
    _write(tmp_path / "out", "old")
    with pytest.raises(CurateError, match="did not write"):
        _write(tmp_path, "new")
    with pytest.raises(CurateError, match="another kind"):
        _write(tmp_path / "out", "new", kind="export")
    with pytest.raises(CurateError, match="replace the input"):
        _write(tmp_path / "out", "new", inputs=[tmp_path / "out/file"])


def test_two_at_once_do_not_mix(tmp_path):
    with whole_file(tmp_path / "out.txt") as file:
        file.write_text("first")
        with pytest.raises(CurateError, match="Another curate"), whole_file(tmp_path / "out.txt"):
            pass
    assert (tmp_path / "out.txt").read_text() == "first"
