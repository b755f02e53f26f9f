import json
import os
import resource
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

from curation import decide
from curation.api.export import export
from curation.api.train_probe import train_probe
from curation.studies.finished import open_study
from sources.errors import CurateError
from sources.progress import silent
from tests.tiny_models import ARCHITECTURES, colour_records, tiny_model
from trainer.export.draft import Draft
from trainer.export.ensemble import Run
from trainer.settings import Settings, resolve
from trainer.trainer import Trainer


def stored(run, seeds=(0, 1)):
    study = open_study(run)
    probes = study.probes(study.mix())
    return np.mean([np.concatenate(study.probabilities(probes[seed])) for seed in seeds], axis=0)


def flat(decisions):
    return np.array([p for answers in decisions.answers for a in answers.values() for p in a.probabilities.values()])


def gap(first, second):
    return np.abs(np.concatenate(first.probabilities) - np.concatenate(second.probabilities)).max()


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_an_export_gives_the_runs_probabilities_in_a_new_process_with_nothing_else_at_hand(
    run, plain, development, home, tmp_path
):
    moved = shutil.copytree(plain.folder, tmp_path / "moved")
    nothing = os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    (home / "llama").rename(home / "hidden")
    try:
        command = [sys.executable, "-m", "curation", "decide", moved, development]
        lines = subprocess.run(command, env=nothing, capture_output=True, check=True).stdout.splitlines()
    finally:
        (home / "hidden").rename(home / "llama")
    answers = [answer for line in lines for answer in json.loads(line)["answers"].values()]
    assert np.abs([p for answer in answers for p in answer["probabilities"].values()] - stored(run)).max() < 0.001
    assert np.abs(stored(run, [0]) - stored(run, [1])).max() > 0.01


@pytest.mark.parametrize("architecture", [*ARCHITECTURES, "roberta"])
def test_every_architecture_survives_every_step(architecture, tmp_path):
    settings = Settings(model=str(tiny_model(architecture, tmp_path)), layer=2, device="cpu")
    probe, random = Trainer(resolve(settings)).untrained(), torch.Generator().manual_seed(0)
    probe.weights = {name: w + 0.03 * torch.randn(w.shape, generator=random) for name, w in probe.weights.items()}
    probe.temperatures = {"noul": 2.0, "choice": 3.0, "score": 4.0}
    probe.save(tmp_path / "probe")
    records = colour_records(3, kinds=("choice", "noul", "score"))
    (tmp_path / "out").mkdir()
    draft, expected = Draft(Run({0: tmp_path / "probe"}, "cpu"), tmp_path / "out"), probe.predict(records)
    sizes = [draft.size()]
    assert gap(draft.load(silent).predict(records), expected) < 1e-5
    draft.trim(records, 1)
    sizes.append(draft.size())
    assert gap(draft.load(silent).predict(records), expected) < 1e-5
    draft.quantize("int8")
    assert 0 < gap(draft.load(silent).predict(records), expected) < 0.05
    assert sizes[0].bytes > sizes[1].bytes > draft.size().bytes
    assert sizes[0].parameters > sizes[1].parameters == draft.size().parameters


def test_an_export_is_a_stock_model_without_its_unread_layers_adapter_or_any_pickle(plain):
    assert {file.suffix for file in contents(plain.folder)} == {".json", ".safetensors", ".md"}
    model = AutoModel.from_pretrained(plain.folder / "seed-0")
    assert len(model.layers) == 2 and AutoTokenizer.from_pretrained(plain.folder)("red").input_ids
    assert load_file(plain.folder / "seed-0/model.safetensors").keys() == model.state_dict().keys()
    files = list(plain.folder.glob("*/*.safetensors"))
    assert plain.steps[-1].parameters == sum(w.numel() for file in files for w in load_file(file).values())
    assert len({file.stat().st_mode for file in [*files, plain.folder / "README.md"]}) == 1


def test_each_step_is_measured_on_what_was_written(run, development, curate):
    done = curate("export", run, "--out", "small", "--seed", 1, "--trim-vocab", "--quantize", "int4", "--json")
    whole, merged, trimmed, quantised = done.json["steps"]
    assert whole["development"] == vars(open_study(run).mix().runs[1].development)
    assert merged["largest_gap"] < 0.001 and merged["latency_ms"] > 0
    assert whole["bytes"] > merged["bytes"] > trimmed["bytes"] > quantised["bytes"]
    actual = np.abs(flat(decide("small", development)) - stored(run, [1])).max()
    assert actual == pytest.approx(quantised["largest_gap"], abs=1e-5) and actual > 0.001


def test_the_table_names_each_step_and_a_size_too_small_is_explained(run, curate):
    shown = curate("export", run, "--seed", 0, "--vocab-size", 5, "--quantize", "int8", "--eval-size", 5).stdout
    for words in ("3 layers and adapter", "merged, 2 layers", "trimmed to", "int8", "Brier", "more than the 5 asked"):
        assert words in shown


def test_the_card_gives_the_mix_and_the_leak_check_as_text_and_no_path(plain, home):
    card = (plain.folder / "README.md").read_text()
    assert r"\<b\>colours\|\[x\](y)" in card and r"\<i\>mix" in card and "<b>" not in card
    assert "train record matches the held-out rows" in card and "checked no benchmark" in card
    assert f"{plain.steps[-1].development.accuracy:.1%}" in card
    assert not any(str(home).encode() in content for content in contents(plain.folder).values())


def test_the_card_of_a_build_gives_licences_and_benchmark_scores(home, curate, tmp_path):
    from curation.api.build import build_mix
    from curation.build.recipe import HeldOut, Recipe
    from sources.formats.kev import write_records

    built = build_mix(Recipe({"routing": 8}, held_out=HeldOut(4, 4, 4)), tmp_path / "mix", guard=False)
    write_records(tmp_path / "paints.jsonl", colour_records(4))
    options = {"model": str(home / "llama"), "max_tokens": 64, "only_benchmarks": ["paints.jsonl"], "device": "cpu"}
    train_probe([built.folder, built.folder], seeds=1, unseen=(), **options)
    assert "2 mixes: " in curate("export").stderr
    assert "Its mixes are: " in curate("export", "--mix", "other").stderr
    name = open_study("curated/study").result.mixes[1].name
    shutil.rmtree(built.folder)
    assert "is gone or has changed" in curate("export", "--mix", name, "--trim-vocab").stderr
    card = (export(mix=name).folder / "README.md").read_text()
    assert built.manifest.families["routing"].about.licence in card and " of 4 |" in card
    assert "matches the held-out rows or paints" in card and "at build time: Not checked against" in card


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"seed": 7}, "Its seeds are: 0, 1"), ({"quantize": "int2"}, "int8 or int4"), ({"vocab_size": 0}, "more than 0")],
)
def test_bad_arguments_are_refused(run, tmp_path, arguments, message):
    with pytest.raises(CurateError, match=message):
        export(run, tmp_path / "out", **arguments)


@pytest.mark.parametrize("name", ["probe.safetensors", "probe.json", "predictions.parquet"])
def test_a_damaged_run_is_refused(run, tmp_path, name):
    for file in shutil.copytree(run, tmp_path / "run").rglob(name):
        file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(CurateError, match="damaged"):
        export(tmp_path / "run", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_out_never_replaces_an_input_or_what_is_not_an_export(run, home, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(home)
    for target in (run, run / "runs", home, home / "llama", tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(CurateError):
            export(run, target)
    assert contents(home) == before and (tmp_path / "notes.txt").read_text() == "mine"


def test_at_every_stage_the_earlier_export_stands_and_a_second_writer_is_refused(run, plain, development, tmp_path):
    out = shutil.copytree(plain.folder, tmp_path / "live" / "out")
    before, stages = contents(out), set()

    def look(stage, done, total):
        if stage not in stages:
            stages.add(stage)
            assert contents(out) == before
            with pytest.raises(CurateError, match="Another curate is writing"):
                export(run, out)
        if stage == "Quantising":
            shutil.copytree(out.parent, tmp_path / "killed")  # What a kill would leave.

    export(run, out, seed=0, quantize="int8", progress=look)
    with pytest.raises(CurateError, match=r"has no decider\.json"):
        decide(tmp_path / "killed/.out.partial/new", development)
    export(run, tmp_path / "killed/out", seed=0, quantize="int8")
    assert os.listdir(tmp_path / "killed") == ["out"]  # noqa: PTH208
    assert (tmp_path / "killed/out/decider.json").read_bytes() == (out / "decider.json").read_bytes()


@pytest.mark.parametrize("room", [1_000, 30_000])
def test_a_full_disk_is_an_error_that_spares_the_earlier_export(run, plain, tmp_path, room):
    out, limits = shutil.copytree(plain.folder, tmp_path / "out"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(CurateError, match="Make room"):
            export(run, out)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(out) == contents(plain.folder) and list(tmp_path.iterdir()) == [out]


def test_qwens_shape_has_the_references_parameter_counts():
    from benchmarks.export import qwen_sizes

    assert [round(count / 1e9, 2) for count in qwen_sizes().values()] == [1.88, 1.42, 1.12]
