import subprocess
import sys

import pytest

from generators.registry import families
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
