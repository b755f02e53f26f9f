"""Which files a folder or a Hub dataset stands for."""

import json
import subprocess
import sys

import pytest

from sources.errors import CurateError
from sources.io.files import PAGE_MARK, find_files, survey
from sources.io.output import whole_folder
from tests.hub import hub, hub_environment, serving


def fill(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def below(folder, files):
    return " ".join(file.relative_to(folder).as_posix() for file in files)


def test_a_folder_gives_its_data_files_and_refuses_data_it_cannot_read(tmp_path):
    fill(
        tmp_path,
        "b.csv in/a.jsonl.gz .hidden/c.csv manifest.json README.md notes.txt b.set-aside.jsonl run.py ~$b.xlsx",
    )
    (tmp_path / "in/loop").symlink_to(tmp_path)
    assert below(tmp_path, find_files(tmp_path)) == "b.csv in/a.jsonl.gz"
    with pytest.raises(CurateError, match="does not exist"):
        find_files(tmp_path / "*.tsv")
    for name in ("more.arrow", "c.jsonl.1"):
        fill(tmp_path, name)
        with pytest.raises(CurateError, match=f"{name}.* may hold data"):
            find_files(tmp_path)


def test_a_survey_takes_all_text_and_passes_over_only_what_it_is_told_to(tmp_path):
    fill(tmp_path, "a.jsonl b.txt docs/README.md README.md LICENSE logo.png code/x.py page.pdf")
    with pytest.raises(CurateError, match=r"x\.py \(and 1 more\) may hold data.*--exclude"):
        survey(tmp_path)
    found = survey(tmp_path, ["code", "*.pdf"])
    assert below(tmp_path, found.files) == "a.jsonl b.txt docs/README.md"
    assert below(tmp_path, found.passed) == "LICENSE README.md code/x.py logo.png page.pdf"


def test_curates_own_output_is_passed_over_unless_it_is_all_there_is(tmp_path):
    with whole_folder(tmp_path / "out/mix", "build") as folder:
        fill(folder, "train.jsonl")
    assert below(tmp_path, find_files(tmp_path)) == "out/mix/train.jsonl"
    fill(tmp_path, "t.csv out/mix/added.jsonl")
    (tmp_path / "page.html").write_text(PAGE_MARK)
    assert below(tmp_path, survey(tmp_path).files) == "out/mix/added.jsonl t.csv"
    assert below(tmp_path, find_files(tmp_path / "out/mix")) == "out/mix/added.jsonl out/mix/train.jsonl"


SCRIPT = """
import json, sys
from sources.errors import CurateError
from sources.io import files, retries
retries.FIRST_WAIT = 0.001
for spec in sys.argv[1:]:
    try:
        found = files.survey(spec.lstrip("+"), held_out=spec[0] == "+")
        print(json.dumps([" ".join(file.read_text() for file in found.files), found.caveat]))
    except CurateError as error:
        print(json.dumps([str(error), None]))
"""


def ask(url, home, *specs):
    """A spec that starts with + is a benchmark."""
    command = [sys.executable, "-c", SCRIPT, *specs]
    done = subprocess.run(command, env=hub_environment(url, home), capture_output=True, text=True, check=True)
    assert "%|" not in done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_hub_dataset_is_taken_by_path_config_or_split_and_a_benchmark_leaves_out_train(tmp_path):
    names = "en/train-00000-of-00001.csv", "en/test-00000-of-00001.csv", "fr/auxiliary_train.csv", "odd/part.csv"
    files = {name: str(n).encode() for n, name in enumerate(names, 1)} | {"README.md": b"card", "n.py": b"script"}
    card = {"configs": [{"config_name": "de", "data_files": [{"split": "test", "path": "odd/*"}]}]}
    expected = {
        "hf://o/n": ["2 1 3 4", None],
        "+hf://o/n": ["2 4", "only the splits other than train"],
        "+hf://o/n:en:train": ["1", None],
        "hf://o/n:de": ["4", None],
        "hf://o/n:test": ["2 4", None],
        "hf://o/n@main/en/test": ["2", None],
        "hf://o/n/fr": ["3", None],
    }
    with serving(hub(files, [], card, failures=[401, 503, 429])) as url:
        gated, *found, wrong = ask(url, tmp_path, "hf://o/gated", *expected, "hf://o/n:dev")
    assert found == list(expected.values())
    assert "hf auth login" in gated[0] and "no path, config or split 'dev'" in wrong[0]
    assert "Could not download hf://o/n" in ask(url, tmp_path, "hf://o/n")[0][0]
