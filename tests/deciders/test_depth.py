import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

from curation.api.depth import depth
from curation.studies.depth_profiles import entrant, profile
from curation.studies.evaluation import Part
from curation.studies.metrics import padded
from curation.studies.scoreboard import ScoredPart
from sources.errors import CurateError
from sources.formats.kev import write_records
from tests.records import record
from tests.tiny_models import colour_records, tiny_model
from trainer.depth import FrozenTorso, predict
from trainer.model.heads import new_head
from trainer.model.torso import Torso
from trainer.settings import Settings, resolve
from trainer.trainer import Trainer


@pytest.mark.parametrize(("architecture", "head"), [("llama", "span"), ("modernbert", "pointer"), ("gpt2", "span")])
def test_a_head_on_cached_vectors_answers_as_a_probe_cut_at_that_layer(architecture, head, tmp_path):
    model = str(tiny_model(architecture, tmp_path))
    setup = resolve(Settings(model=model, layer=2, head=head, device="cpu", precision="float32"))
    records = colour_records(60, kinds=("noul", "score"))
    probe, reader = Trainer(setup).untrained(), new_head(head, 32, 0)
    reader.load_state_dict({name[5:]: weight for name, weight in probe.weights.items() if name.startswith("head.")})
    cache = FrozenTorso(setup, [1, 2, 3]).read("development", records)
    expected = padded(probe.predict(records).probabilities)
    same, other = (np.abs(padded(predict(reader, layer, cache, None)) - expected).max() for layer in (2, 3))
    assert same < min(0.005, other / 20)


def test_depth_compares_torsos_from_one_pass_each_and_plots_their_names_as_text(home, curate, tmp_path, monkeypatch):
    odd = tiny_model("bert", tmp_path, layers=2).rename(tmp_path / "<s>$x^$")
    passes, hidden_at = [], Torso.hidden_at

    def counted(torso, batch, layers):
        passes.append(len(batch.target))
        assert not torch.is_grad_enabled()
        return hidden_at(torso, batch, layers)

    monkeypatch.setattr(Torso, "hidden_at", counted)
    models = ["--model", home / "llama", "--model", odd.name]
    result = curate("depth", home / "<i>mix.jsonl", *models, "--seeds", 2, "--budget", 300, "--json").json
    assert [[each["layer"] for each in torso["layers"]] for torso in result["torsos"]] == [[1, 2, 3], [1, 2]]
    chosen = next(torso for torso in result["torsos"] if torso["model"] == result["model"])
    scores = chosen["layers"][result["layer"] - 1]
    low, high = scores["intervals"]["accuracy"]
    assert result["layer"] == chosen["recommended"] and 0.45 < low <= scores["development"]["accuracy"] <= high <= 1
    assert sum(passes) < 2 * (300 + 3 * scores["development"]["questions"]) and len(result["comparisons"]) == 2

    page = (tmp_path / result["report"]).read_text()
    assert "&lt;s&gt;$x^$" in page and not re.search("<[sbi]>", page)
    plot = ElementTree.fromstring(base64.b64decode(re.search('base64,([^"]+)', page)[1]))
    assert "<s>$x^$" in plot.itertext()


def test_the_terminal_shows_the_layers_named_and_the_flags_to_use(home, curate):
    done = curate("depth", home / "<i>mix.jsonl", "--model", home / "llama", "--layers", "2", "--seeds", 1)
    assert f"Recommended: --model {home / 'llama'} --layer 2" in done.stdout and "best, recommended" in done.stdout


def test_the_lowest_layer_that_ties_with_the_best_is_recommended():
    sheet = ScoredPart(Part("development", [record(f"state {n}") for n in range(400)]), 0, by_family=True)
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (4, 3, 400))
    noise -= noise.mean(axis=2, keepdims=True)
    for layer, right in zip((4, 8, 12, 16), noise + np.reshape([0.6, 0.799, 0.8, 0.7], (4, 1, 1)), strict=True):
        sheet.marks[entrant("m", layer)] = sheet.key.mark(np.stack([right, 1 - right], axis=-1))
    found = profile(sheet, "m", 16, [4, 8, 12, 16], cut=0)
    assert (found.best, found.recommended, found.against_deepest[0].verdict) == (12, 8, "better")


def test_train_rows_that_are_also_scored_are_left_out_and_counted(home, tmp_path):
    records = [record(f"the box number {n} " * 3) for n in range(30)]
    (tmp_path / "mix").mkdir()
    write_records(tmp_path / "mix/train.jsonl", records[:25])
    write_records(tmp_path / "mix/development.jsonl", records[20:])
    result = depth(tmp_path / "mix", home / "llama", layers=[1], seeds=1, out=tmp_path / "out")
    assert result.budget <= 20 and any("match held-out rows" in note for note in result.notes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"layers": [9]}, "has no layer 9"), ({"seeds": 0}, "--seeds"), ({"head": "x"}, "no head")],
)
def test_bad_arguments_are_refused_and_write_nothing(home, tmp_path, arguments, message):
    with pytest.raises(CurateError, match=message):
        depth(home / "<i>mix.jsonl", home / "llama", out=tmp_path / "out", **arguments)
    assert not list(tmp_path.iterdir())
