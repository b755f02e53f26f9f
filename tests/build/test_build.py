import json
import os
import subprocess
import sys
from collections import Counter
from itertools import count

import pytest

from curation.api.build import build_mix
from curation.build.draw import as_groups, draw
from curation.build.manifest import File, manifest_of
from curation.build.recipe import HeldOut, Recipe
from curation.stages.dedup import Fresh
from curation.stages.stage import Ledger
from sources.errors import CurateError
from sources.family import PARTITIONS
from sources.formats.kev import write_records
from sources.io.output import sha256
from sources.mix import open_mix
from tests.records import prose, record

FEW = HeldOut(8, 8, 8)
PAIRED = {3: 1}  # A level whose records come in pairs.


def _built(folder, families, seed=0, **guard):
    build_mix(Recipe(families, seed, held_out=FEW, levels=PAIRED), folder, **(guard or {"guard": False}))
    return {partition: open_mix(folder).records(partition) for partition in PARTITIONS}


def test_a_build_has_whole_groups_in_one_partition_each_and_a_true_manifest(tmp_path):
    built = _built(tmp_path, {"policy": 30, "rules": 40})
    assert Counter(record.family for record in built["train"]) == {"policy": 30, "rules": 40}
    places = Counter((partition, r.family, r.group) for partition, records in built.items() for r in records)
    assert len({group for _, _, group in places}) == len(places)
    assert {(family, size) for (partition, family, _), size in places.items() if partition == "train"} == {
        ("policy", 2),
        ("rules", 4),
    }
    manifest = manifest_of(open_mix(tmp_path))
    assert manifest.files["train.jsonl"] == File(70, 70, sha256(tmp_path / "train.jsonl"))
    assert manifest.recipe == Recipe({"policy": 30, "rules": 40}, held_out=FEW, levels=PAIRED)
    assert "| policy | generated |  | MIT |" in (tmp_path / "README.md").read_text()


def test_a_last_group_is_cut_only_between_pairs(tmp_path):
    assert [len(_built(tmp_path, {"rules": rows})["train"]) for rows in (5, 6)] == [6, 6]


def test_variants_differ_only_in_what_was_asked(tmp_path):
    small = _built(tmp_path, {"policy": 10})
    large = _built(tmp_path, {"evidence": 10, "policy": 20})
    reseeded = _built(tmp_path, {"policy": 10}, seed=1)
    assert [r for r in large["train"] if r.family == "policy"][:10] == small["train"] != reseeded["train"]
    for partition in PARTITIONS[1:]:
        assert [r for r in large[partition] if r.family == "policy"] == small[partition] == reseeded[partition]


def test_the_same_recipe_gives_the_same_bytes_in_any_process(tmp_path):
    for name, families in (("1", "policy:20,evidence:20"), ("2", "evidence:20,policy:20")):
        command = [sys.executable, "-m", "curation", "build", "--families", families, "--no-guard", "--out", name]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": name}, check=True)
    assert (tmp_path / "1/.curate.json").read_bytes() == (tmp_path / "2/.curate.json").read_bytes()


def test_the_guard_drops_leaks_from_every_partition_and_draws_replacements(tmp_path, curate):
    unguarded = _built(tmp_path / "unguarded", {"evidence": 20})
    items = [records[0] for records in unguarded.values()]
    write_records(tmp_path / "bench.jsonl", items)
    guarded = _built(tmp_path / "guarded", {"evidence": 20}, only_benchmarks=[tmp_path / "bench.jsonl"])
    assert len(guarded["train"]) == 20 and all(len(records) >= 8 for records in guarded.values())
    assert not {item.group for item in items} & {r.group for records in guarded.values() for r in records}
    assert {item.meta["id"] for item in items} <= set(manifest_of(open_mix(tmp_path / "guarded")).guard["dropped"])
    assert curate("leak-check", "unguarded", "--benchmark", "bench.jsonl").returncode == 1
    assert curate("leak-check", "guarded", "--benchmark", "bench.jsonl").returncode == 0


def test_an_endless_family_that_repeats_itself_falls_short_and_is_not_padded():
    texts = [prose(seed, 5) for seed in range(3)]
    groups = ([record(texts[number % 3], group_id=number)] for number in count())
    assert len(list(draw(as_groups(groups), 1000, [Fresh()], Ledger()))) == 3


def test_a_build_from_a_later_release_is_refused(tmp_path):
    _built(tmp_path, {"policy": 2})
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(CurateError, match="Upgrade curate"):
        open_mix(tmp_path)


def test_help_loads_no_heavy_library_and_a_build_no_torch(tmp_path):
    script = """
import sys, curation.cli.app
curation.cli.app._app()
assert not {"numpy", "polars", "numba", "torch", "datasets", "scipy"} & set(sys.modules)
curation.build_mix("policy:2", guard=False)
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_decision_v7_has_the_published_counts_and_is_clean(data, curate):
    guard = "--benchmark", data / "jevbench"
    built = curate("build", "--preset", "decision-v7", "--data-dir", data, *guard, "--json")
    train = built.json["files"]["train.jsonl"]
    assert (train["records"], train["questions"]) == (12_576, 15_576)
    assert "dbpedia14 has only 121 of the 200 development records" in built.stderr
    assert curate("leak-check", *guard).returncode == 0
