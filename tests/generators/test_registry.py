import re
import subprocess
import sys
from pathlib import Path

import pytest

from generators.registry import families, from_file
from generators.samples import sample
from sources.errors import CurateError

PLUGIN = """
from sources.family import About

class Parking:
    def __init__(self, name):
        self.about = About(name, "Parking rules", "CC0", "A user")

    def groups(self, partition, seed):
        return iter(())

good, clash, odd, text = Parking("parking"), Parking("policy"), Parking("a:b"), "not a family"
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def with_entry_point(target):
        (tmp_path / "parking_family.py").write_text(PLUGIN)
        info = tmp_path / "parking-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: parking\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[curate.families]\nparking = {target}\n")
        monkeypatch.syspath_prepend(tmp_path)

    return with_entry_point


def test_an_installed_package_adds_a_family(install):
    install("parking_family:good")
    assert {"policy", "rules", "evidence", "parking"} <= families().keys()


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("parking_family:clash", "second family called 'policy'"),
        ("parking_family:odd", "lower-case letters"),
        ("parking_family:text", "is not a family"),
        ("parking_family:absent", "cannot be loaded"),
    ],
)
def test_a_bad_entry_point_is_named(install, target, message):
    install(target)
    with pytest.raises(CurateError, match=f"{target}.*{message}"):
        families()


def test_listing_the_families_reads_no_vocabulary_and_loads_no_heavy_library():
    script = (
        "import sys; from generators.registry import families; found = families().values();"
        "assert not any('words' in vars(family) for family in found);"
        "assert not {'numpy', 'scipy', 'polars', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def documented(tmp_path):
    """The example of docs/families.md, saved as a user would save it."""
    page = (Path(__file__).parents[2] / "docs/families.md").read_text(encoding="utf-8")
    for suffix, language in ((".py", "python"), (".toml", "toml")):
        code = re.search(rf"`parking\{suffix}`:\n\n```{language}\n(.*?)```", page, re.DOTALL)[1]
        (tmp_path / f"parking{suffix}").write_text(code, encoding="utf-8")
    return tmp_path / "parking.py"


def test_the_documented_generator_is_loaded_from_its_file(documented):
    groups = sample(from_file(documented), 6, "development")
    assert [group[0].meta["level"] for group in groups] == [1, 2, 3, 1, 2, 3]
    assert all({record.questions["free"].label for record in group} == {False, True} for group in groups)


def test_the_families_command_takes_a_file(curate, documented):
    assert curate("families", documented).stdout.startswith("parking: ")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (None, "There is no Python file"),
        ("x = 1", "sets no FAMILY"),
        ("x = 1\n1 / 0", "line 2, cannot be run: ZeroDivisionError"),
        ("def (", "cannot be run: SyntaxError"),
        ("FAMILY = 3", "is not a family"),
    ],
)
def test_a_file_that_is_no_generator_is_named(tmp_path, code, message):
    if code:
        (tmp_path / "mine.py").write_text(code)
    with pytest.raises(CurateError, match=message):
        from_file(tmp_path / "mine.py")
