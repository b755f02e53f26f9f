import json

import curation
from tests.records import prose


def test_a_model_answers_new_rows_of_the_table_that_it_was_trained_on(home, curate, tmp_path):
    rows = "".join(f"{prose(seed, 4)},{'ab'[seed % 2]}\n" for seed in range(60))
    (tmp_path / "tickets.csv").write_text("body,team\n" + rows)
    columns = "--text-column", "body", "--label-column", "team"
    curate("build", "--own", "tickets.csv", *columns, "--question", "Who?", "--no-guard")
    curation.train_probe(model=str(home / "llama"), layer=1, budget=8, benchmarks=[], device="cpu")
    curation.export()
    (tmp_path / "new.csv").write_text("id;Body\n1;red sky\n2;\n")

    question = {"type": "choice", "instructions": "Who?", "criteria": {"a": None, "b": None}}
    records = [{"state": state, "questions": {"team": question}} for state in ("red sky", "")]
    for model in ("curated/study", "curated/decider"):
        expected = [answers["team"].probabilities for answers in curation.decide(model, records).answers]
        lines = curate("decide", model, "new.csv").stdout.splitlines()
        assert [json.loads(line)["answers"]["team"]["probabilities"] for line in lines] == expected
    assert "knows the tables tickets" in curate("decide", "curated/decider", "new.csv", "--family", "other").stderr


def test_a_table_means_nothing_to_a_model_that_was_trained_on_none(plain, curate, tmp_path):
    (tmp_path / "new.csv").write_text("text\nred sky\n")
    done = curate("decide", plain.folder, "new.csv")
    assert done.returncode == 2 and "trained on no table" in done.stderr
