"""Teachers' rows in a build, and a trained decider as a teacher."""

import polars as pl

import curation
from tests.mock_teacher import COLOURS, completion, knowing, prompt_of, text_of
from tests.records import prose, read_lines
from tests.tiny_models import tiny_model

TASK = {"description": "Notes about paint", "options": list(COLOURS)}


def paints(path, count):
    labels = [COLOURS[n % 3] for n in range(count)]
    pl.DataFrame({"note": [f"{prose(n, 5)} {label}" for n, label in enumerate(labels)], "paint": labels}).write_csv(
        path
    )
    return path


def test_the_card_credits_written_and_labelled_rows(curate, mock, tmp_path):
    curation.write(TASK, mock.url, 30, "made.jsonl", guard=False)
    curation.label([f"{prose(n, 9)} red" for n in range(20)], mock.url, "asked.jsonl", options=COLOURS, guard=False)
    assert curate("build", "--own", "made.jsonl", "--own", "asked.jsonl", "--no-guard", "--out", "mix").returncode == 0
    card = (tmp_path / "mix" / "README.md").read_text()
    assert "30 records are model-written and model-labelled, by mock (prompt write-1)" in card
    assert "20 records are model-labelled, by mock (prompt read-1). That run's checks rejected 0%" in card


def test_a_build_rewrites_train_guards_the_rewrites_and_repeats_from_the_cache(curate, mock, tmp_path):
    paints(tmp_path / "paints.csv", 40)
    item = prose("item")
    (tmp_path / "bench.jsonl").write_text(f'{{"text": "{item}"}}\n')
    own = '[own.paints]\npath = "paints.csv"\ntext = "note"\nlabel = "paint"\n'
    (tmp_path / "mix.toml").write_text(f'{own}[rewrite]\nteacher = "{mock.url}"\n')

    def knows_the_benchmark(body):
        is_recalled = "Rewrite" in prompt_of(body) and text_of(body).endswith("blue")
        return completion(f"{item} {text_of(body)}") if is_recalled else knowing(body)

    mock.reply, command = knows_the_benchmark, ("build", "--recipe", "mix.toml", "--only-benchmark", "bench.jsonl")
    assert "A real run would send" in curate(*command, "--out", "a", "--dry-run").stdout
    assert (mock.requests, (tmp_path / "a").exists()) == ([], False)
    assert (
        curate(*command, "--out", "a").returncode == curate(*command, "--out", "b", "--max-requests", 0).returncode == 0
    )
    built = [{file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in "ab"]
    assert built[0] == built[1]
    train = read_lines(tmp_path / "a" / "train.jsonl")
    assert train
    assert all(row["state"].startswith("so, to put it") for row in train)
    assert b"teacher" not in built[0]["development.jsonl"]
    assert f"{len(train)} records are model-written".encode() in built[0]["README.md"]


def test_a_decider_labels_new_rows_of_its_table_as_it_would_decide_them(curate, tmp_path):
    columns = ("--text-column", "note", "--label-column", "paint")
    curate("build", "--own", paints(tmp_path / "paints.csv", 60), *columns, "--no-guard", "--out", "mix")
    model = str(tiny_model("bert", tmp_path))
    curation.train_probe("mix", out="run", model=model, layer=2, seeds=1, budget=16, benchmarks=(), device="cpu")
    (tmp_path / "new.csv").write_text("note\nthe box is red\na blue door\n")
    command = ("label", "new.csv", "--teacher", "run", "--out", "out.jsonl", "--no-guard", "--json")
    assert curate(*command).json["labelled"] == 2
    decided = curation.decide("run", "new.csv").answers
    for row, answers in zip(read_lines(tmp_path / "out.jsonl"), decided, strict=True):
        assert row["questions"]["paint"]["label"] == answers["paint"].answer
    assert curate(*command).json["usage"]["cached"] == 2
