"""Inputs that could be misread: each gives the right result, or one message."""

import json
import os
from pathlib import Path

import polars as pl
import pytest

from curation.conversion import convert
from sources.family import PARTITIONS
from sources.formats.kev import read_records, write_records
from sources.mix import open_mix
from sources.partitions import named_partitions
from sources.record import Record
from tests.records import prose, record

TABLE = '[own.t]\npath = "t.jsonl"\n'


@pytest.fixture
def build(curate, tmp_path):
    rows = [{"text": prose(seed) if seed % 10 else float("nan"), "label": "ab"[seed % 2]} for seed in range(60)]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def run(recipe, *flags):
        (tmp_path / "mix.toml").write_text(recipe)
        return curate("build", "--recipe", "mix.toml", "--no-guard", "--out", "built", *flags)

    return run


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        ("train.jsonl eval.jsonl held-out.jsonl", "train development test"),
        ("trainset.csv testset.csv", "train test"),
        ("rows.jsonl test.jsonl", "train test"),
        ("train/2024/a.jsonl test/2024/a.jsonl", "train test"),
        ("train/dev-tools.jsonl test/train-times.jsonl", "train test"),
        ("test/train.jsonl test/more.jsonl", "train train"),
        ("test.jsonl dev.jsonl", "train train"),
        ("latest.jsonl contest.jsonl train.jsonl", "train train train"),
    ],
)
def test_files_named_as_held_out_are_not_trained_on(names, splits):
    assert named_partitions([Path(name) for name in names.split()]) == splits.split()


def test_an_empty_group_id_is_no_group(tmp_path):
    write_records(tmp_path / "rows.jsonl", [record(prose(seed), group_id="") for seed in range(60)])
    split = [open_mix(tmp_path / "rows.jsonl").records(partition) for partition in PARTITIONS]
    assert all(split) and len({each.group for records in split for each in records}) == 60


def test_a_flat_parquet_may_be_shuffled_filtered_or_repeated(tmp_path):
    question = record("").questions["q"]
    records = [Record(prose(seed), {"one": question, "two": question}) for seed in range(20)]
    write_records(tmp_path / "rows.jsonl", records)
    table = pl.read_parquet(convert(tmp_path / "rows.jsonl", tmp_path / "flat.parquet").out)

    def read(changed):
        changed.write_parquet(tmp_path / "changed.parquet")
        return read_records(tmp_path / "changed.parquet")

    shuffled = read(table.sample(fraction=1, shuffle=True, seed=0))
    assert len(shuffled) == 20 and all(each in records for each in shuffled)
    assert [list(each.questions) for each in read(table.filter(question_id="two"))] == [["two"]] * 20
    assert sum(len(each.questions) for each in read(pl.concat([table, table]).sort("record"))) == 80


def test_an_edited_build_is_read_as_it_is_and_its_manifest_is_not_believed(build, tmp_path):
    build(TABLE)
    folder = tmp_path / "built"
    assert open_mix(folder).built and not open_mix(folder).notes
    for name in ("train.jsonl", "more.jsonl"):
        write_records(folder / name, [record(name)])
    mix = open_mix(folder)
    assert mix.edited and mix.records("train") == [record("train.jsonl")]
    assert "train.jsonl changed" in mix.notes[0] and "more.jsonl is no partition" in mix.notes[1]


@pytest.mark.parametrize("manifest", ['{"files": {}}', "[]"])
def test_a_folder_with_another_tools_manifest_keeps_its_partitions(tmp_path, manifest):
    (tmp_path / "manifest.json").write_text(manifest)
    for partition in PARTITIONS:
        write_records(tmp_path / f"{partition}.jsonl", [record(partition)])
    assert [open_mix(tmp_path).records(partition)[0].state for partition in PARTITIONS] == list(PARTITIONS)


def test_a_nan_cell_is_no_text(build):
    assert "Dropped: 6 no text." in build(TABLE).stdout


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (TABLE + f"levels = {list('abcdefghijk')}", "2 to 10 different labels"),
        (TABLE + 'levels = ["a", "b", "A"]', "2 to 10 different labels"),
        (TABLE + 'levels = ["a", "b"]\noptions = {z = "Last"}', "not one of the levels"),
        (TABLE + '[own.T]\npath = "t.jsonl"', "has the name of the family T"),
        ('[own."a:b"]\npath = "t.jsonl"', "no comma or colon"),
        ('Preset = "8k"', "unknown field `Preset`"),
    ],
)
def test_an_odd_recipe_gets_one_message(build, recipe, cause):
    done = build(recipe)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_an_empty_list_of_families_is_not_the_default_preset(build):
    assert "names no family" in build(TABLE, "--families", "").stderr


def test_a_file_name_that_is_not_utf8_is_named(build, curate, tmp_path):
    name = (tmp_path / "t.jsonl").rename(tmp_path / os.fsdecode(b"caf\xe9.jsonl"))
    done = curate("build", "--own", name, "--no-guard")
    assert done.returncode == 2 and "is not UTF-8" in done.stderr and "Traceback" not in done.stderr


def test_markup_and_controls_stay_text_in_cards_and_pages(build, curate, tmp_path):
    build(TABLE + 'licence = "\\u001b[2J<b>"')
    assert "\ufffd\\[2J\\<b\\>" in (tmp_path / "built/README.md").read_text()
    write_records(tmp_path / "odd.jsonl", [record(prose(1), id="\x1b[2J\u202e<b>")])
    done = curate("leak-check", "odd.jsonl", "--benchmark", "odd.jsonl", "--html", "page.html")
    for shown in (done.stdout, (tmp_path / "page.html").read_text()):
        assert done.returncode == 1 and not {"\x1b", "\u202e"} & set(shown)


def test_what_a_library_prints_stays_out_of_the_json(build, monkeypatch):
    monkeypatch.setattr("curation.api.build.card", lambda manifest: print("A worker died") or "")
    done = build(TABLE, "--json")
    assert done.json["folder"] == "built" and "A worker died" in done.stderr


def test_a_conversion_keeps_the_splits_that_folders_name(tmp_path):
    for partition in PARTITIONS:
        (tmp_path / "set" / partition).mkdir(parents=True)
        write_records(tmp_path / "set" / partition / f"{prose(partition, 1)}.jsonl", [record(partition)])
    mix = open_mix(convert(tmp_path / "set", tmp_path / "flat", "parquet").out)
    assert [mix.records(partition) for partition in PARTITIONS] == [[record(partition)] for partition in PARTITIONS]


def test_a_record_of_too_many_questions_is_refused(curate, tmp_path):
    row = record("Each question repeats this state in a flat table.").to_json()
    row["questions"] = dict.fromkeys(map(str, range(1001)), row["questions"]["q"])
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    done = curate("convert", "rows.jsonl", "flat.parquet")
    assert done.returncode == 2 and "rows.jsonl:1" in done.stderr and "at most 1,000 questions" in done.stderr
