import json
import pickle
import shutil

import numpy as np
import pytest

from curation import Decider, decide
from sources.errors import CurateError
from sources.formats.kev import read_records
from sources.io.output import sha256
from tests.records import read_lines


@pytest.fixture(scope="module")
def decider(plain):
    return Decider(plain.folder)


@pytest.fixture
def copy(plain, tmp_path):
    return shutil.copytree(plain.folder, tmp_path / "copy")


def ask(state, options=("red", "green", "blue")):
    question = {"type": "choice", "instructions": "Which colour", "criteria": dict.fromkeys(options)}
    return {"state": state, "questions": {"q": question}}


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def reseal(folder):
    names = json.loads((folder / "decider.json").read_text())["files"]
    edit(folder / "decider.json", files={name: sha256(folder / name) for name in names})


def test_one_line_a_record_with_answers_written_as_labels_are(plain, development, curate, tmp_path):
    rows = read_lines(development)
    for question in (question for row in rows for question in row["questions"].values()):
        del question["label"]
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = curate("decide", plain.folder, "new.jsonl")
    lines = [json.loads(line)["answers"] for line in done.stdout.splitlines()]
    assert done.returncode == 0 and len(lines) == len(rows) and "accuracy" not in done.stderr
    for answers in lines:
        assert [type(answer["answer"]) for answer in answers.values()] == [str, bool, int]
        for answer in answers.values():
            probabilities = answer["probabilities"]
            assert sum(probabilities.values()) == pytest.approx(1) and answer.keys() == {"answer", "probabilities"}
            assert probabilities[str(answer["answer"]).lower()] == max(probabilities.values())


def test_labels_are_scored_on_standard_error_even_if_only_some_questions_have_one(plain, development, curate, tmp_path):
    rows = read_lines(development)
    for row in rows:
        del row["questions"]["choice"]["label"], row["questions"]["noul"]["label"]
    (tmp_path / "some.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = curate("decide", plain.folder, "some.jsonl", "--json")
    given = [json.loads(line)["answers"]["score"]["answer"] for line in done.stdout.splitlines()]
    right = np.mean([answer == row["questions"]["score"]["label"] for answer, row in zip(given, rows, strict=True)])
    scores = json.loads(done.stderr.splitlines()[-1])["scores"]
    assert scores["questions"] == len(rows) and scores["accuracy"] == pytest.approx(right)
    shown = curate("decide", plain.folder, "some.jsonl").stderr
    assert f"{right:.1%}" in shown and "<b>colours|[x](y)" in shown


@pytest.mark.parametrize("seed", [None, 1])
def test_a_run_answers_as_its_export_does(run, plain, development, seed):
    records = read_records(development)[:4]
    assert decide(run, records, seed=seed) == decide(plain.folder, records, seed=seed)


def test_reversing_the_options_changes_nothing(decider):
    forwards, backwards = decider.decide([ask("a red box"), ask("a red box", ("blue", "green", "red"))]).answers
    assert forwards["q"].probabilities == pytest.approx(backwards["q"].probabilities, abs=1e-5)


def test_batches_keep_the_order_and_the_answers(decider, development, monkeypatch):
    records = read_records(development)[:7]
    together = decider.decide(records)
    monkeypatch.setattr("curation.deciders.deciding._RECORDS_AT_ONCE", 3)
    for one, other in zip(together.answers, decider.decide(records).answers, strict=True):
        assert one["choice"].probabilities == pytest.approx(other["choice"].probabilities, abs=0.001)


def test_a_question_past_the_window_is_marked_and_counted(decider):
    decisions = decider.decide([ask("red " * 2000), ask("красный 红色 🎨"), ask("")])
    assert [answers["q"].cut for answers in decisions.answers] == [True, False, False] and decisions.cut == 1


def test_python_takes_one_record_or_none_and_names_a_bad_one(decider):
    assert len(decider.decide(ask("red")).answers) == 1 and decider.decide([]).answers == []
    with pytest.raises(CurateError, match="Record 2 is not a valid"):
        decider.decide([ask("red"), {"state": "red"}])


@pytest.mark.parametrize("harm", ["delete", "cut short", "flip a bit"])
def test_harm_to_any_file_is_named(copy, harm):
    for name in json.loads((copy / "decider.json").read_text())["files"]:
        whole = (copy / name).read_bytes()
        (copy / name).write_bytes(whole[:-9] if harm == "cut short" else whole[:-1] + bytes([whole[-1] ^ 1]))
        if harm == "delete":
            (copy / name).unlink()
        with pytest.raises(CurateError, match=f"damaged: {name}"):
            Decider(copy)
        (copy / name).write_bytes(whole)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "Upgrade curate"),
        ({"format": "other"}, "not written by curate"),
        ({"members": []}, "damaged"),
        ({"members": [{"seed": 0, "temperatures": {"noul": 1, "choice": 0, "score": 1}}]}, "damaged"),
        ({"quantization": "int4"}, "quantized.safetensors is missing"),
        ({"files": {}}, "damaged"),
    ],
)
def test_a_manifest_that_is_wrong_or_newer_is_refused(copy, changes, message):
    edit(copy / "decider.json", **changes)
    with pytest.raises(CurateError, match=message):
        Decider(copy)


def test_a_folder_that_is_no_decider_is_refused_without_a_traceback(home, copy, development, curate):
    (copy / "decider.json").write_bytes(b"\xff{")
    for folder in (home / "llama", home / "nowhere", development, copy):
        done = curate("decide", folder, development)
        assert (done.returncode, done.stdout) == (2, "") and "curate export" in done.stderr
        assert "Traceback" not in done.stderr


def test_an_export_takes_no_mix_and_only_its_own_seeds(plain):
    with pytest.raises(CurateError, match="Its seeds are: 0, 1"):
        Decider(plain.folder, seed=2)
    with pytest.raises(CurateError, match="Leave out --mix"):
        Decider(plain.folder, mix="other")


def test_code_in_an_export_is_never_run(copy, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for folder in (copy, copy / "seed-0"):
        (folder / "custom.py").write_text(code)
    (copy / "seed-0/adapter_config.json").write_text('{"peft_type": "LORA", "base_model_name_or_path": "."}')
    edit(copy / "seed-0/config.json", auto_map={"AutoConfig": "custom.Config", "AutoModel": "custom.Model"})
    edit(copy / "tokenizer_config.json", auto_map={"AutoTokenizer": [None, "custom.Tokenizer"]})
    reseal(copy)
    assert Decider(copy).decide(ask("red")).answers
    edit(copy / "seed-0/config.json", model_type="custom")
    reseal(copy)
    with pytest.raises(CurateError):
        Decider(copy)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["head.safetensors", "model.safetensors"])
def test_a_pickle_in_place_of_weights_is_refused(copy, name):
    (copy / "seed-0" / name).write_bytes(pickle.dumps({"weight": 1}))
    reseal(copy)
    with pytest.raises(CurateError):
        Decider(copy)
