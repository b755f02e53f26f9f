import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("name", "command"), [("sources", "build"), ("generators", "build"), ("trainer", "train-probe")]
)
def test_a_users_file_that_hides_a_package_is_named(tmp_path, name, command):
    (tmp_path / f"{name}.py").write_text("mine = True\n")
    done = subprocess.run([sys.executable, "-m", "curation", command], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert f"{name}.py hides curate's own package `{name}`" in done.stderr


def test_python_says_the_same(tmp_path):
    (tmp_path / "sources.py").write_text("mine = True\n")
    done = subprocess.run([sys.executable, "-c", "from curation import Record"], cwd=tmp_path, capture_output=True)
    assert b"ImportError: " + str(tmp_path / "sources.py").encode() + b" hides" in done.stderr
