"""What a recipe can ask for beyond counts."""

import json
from collections import Counter

import polars as pl
import pytest

import curation
from sources.family import PARTITIONS
from sources.mix import open_mix
from tests import topics


def _train(tmp_path):
    return open_mix(tmp_path / "curated/build").records("train")


def test_levels_choose_the_train_rows_and_leave_the_held_out_ones(curate, tmp_path):
    curate("build", "--families", "policy:40", "--no-guard", "--out", "blend")
    assert curate("build", "--families", "policy:40", "--levels", "0:3,1", "--no-guard").returncode == 0
    levels = Counter(record.meta["level"] for record in _train(tmp_path))
    assert set(levels) == {0, 1} and levels[0] > 2 * levels[1]
    assert (tmp_path / "blend/test.jsonl").read_bytes() == (tmp_path / "curated/build/test.jsonl").read_bytes()
    assert "has level 9" in curate("build", "--families", "policy", "--levels", "9", "--no-guard").stderr


def test_a_generator_is_named_by_its_file_and_a_recipe_finds_it_from_any_folder(curate, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/coins.py").write_text(
        "from itertools import count\n"
        "from sources.family import About\n"
        "from tests.records import prose, record\n"
        "class FAMILY:\n"
        "    about = About('tosses', 'Coins', 'MIT', 'Me')\n"
        "    groups = lambda part, seed: ([record(prose(f'{part}{n}'), source='tosses')] for n in count())\n"
    )
    (tmp_path / "mine/mix.toml").write_text('[families]\n"coins.py" = 7\n')
    built = curate("build", "--recipe", "mine/mix.toml", "--no-guard", "--json").json
    assert built["recipe"]["generators"] == {"tosses": "mine/coins.py"} and len(_train(tmp_path)) == 7
    assert curate("build", "--families", "mine/coins.py:5", "--no-guard").returncode == 0
    assert len(_train(tmp_path)) == 5


def test_a_recipe_with_every_key_reads_back_from_its_toml(tmp_path):
    recipe = curation.make_recipe(
        "trec:5,policy:5", dedup=False, levels={0: 2, 1: 1}, review={"drop_flagged": ["TREC"]}, select={"pool": 50}
    )
    (tmp_path / "mix.toml").write_text(recipe.to_toml())
    assert curation.make_recipe(file=tmp_path / "mix.toml") == recipe
    assert recipe.review.drop_flagged == ["trec"] and recipe.threshold is None


@pytest.fixture
def table(monkeypatch, tmp_path):
    topics.without_a_model(monkeypatch, tmp_path)
    pl.DataFrame(topics.rows(300, wrong=12)).write_csv(tmp_path / "t.csv")
    return "--own", "t.csv", "--no-guard"


def test_flagged_rows_leave_train_only(curate, tmp_path, table):
    whole, cleaned = (curate("build", *table, *flags, "--json").json["files"] for flags in ([], ["--drop-flagged"]))
    assert 5 <= whole["train.jsonl"]["records"] - cleaned["train.jsonl"]["records"] <= 14
    assert whole["test.jsonl"] == cleaned["test.jsonl"]


def test_selecting_keeps_the_count_and_needs_one(curate, tmp_path, table):
    curate("build", *table, "--rows", "30")
    drawn = _train(tmp_path)
    assert curate("build", *table, "--rows", "30", "--select").returncode == 0
    assert len(_train(tmp_path)) == 30 and _train(tmp_path) != drawn
    assert "needs a count" in curate("build", *table, "--select").stderr


def test_corrections_are_applied_and_a_file_for_other_rows_is_refused(curate, tmp_path, table):
    curate("review", "t.csv", "--out", "reviewed")
    sheet = pl.read_csv(tmp_path / "reviewed/corrections.csv", infer_schema=False).head(3)
    sheet.with_columns(new_label=pl.col("suggested")).write_csv(tmp_path / "fixed.csv")
    built = curate("build", *table, "--corrections", "fixed.csv", "--json").json
    assert built["families"]["t"]["changed"] == {"as the corrections say": 3}
    assert (
        "No correction" in curate("build", "--families", "policy:2", "--no-guard", "--corrections", "fixed.csv").stderr
    )


def test_datasets_loads_all_four_partitions(curate, tmp_path):
    import datasets

    pl.DataFrame(topics.rows(200, wrong=0)).write_csv(tmp_path / "t.csv")
    curate("build", "--own", "t.csv", "--families", "policy:20,routing:20", "--no-guard")
    loaded = datasets.load_dataset(str(tmp_path / "curated/build"), cache_dir=str(tmp_path / "cache"))
    written = json.loads((tmp_path / "curated/build/manifest.json").read_text())["files"]
    assert {name: len(loaded[name]) for name in loaded} == {p: written[f"{p}.jsonl"]["records"] for p in PARTITIONS}
