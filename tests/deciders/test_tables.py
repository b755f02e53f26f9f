import json

import polars as pl
import pytest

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
    records = [{"state": state, "questions": {"team": question}} for state in ("red sky",)]
    for model in ("curated/study", "curated/decider"):
        expected = [answers["team"].probabilities for answers in curation.decide(model, records).answers]
        lines = curate("decide", model, "new.csv").stdout.splitlines()
        assert [json.loads(line)["answers"]["team"]["probabilities"] for line in lines[:1]] == expected
        assert json.loads(lines[1]) == {"row": 2, "id": "2", "unanswered": "no text", "answers": {}}
    assert "knows the tables tickets" in curate("decide", "curated/decider", "new.csv", "--family", "other").stderr


def test_a_table_means_nothing_to_a_model_that_was_trained_on_none(plain, curate, tmp_path):
    (tmp_path / "new.csv").write_text("text\nred sky\n")
    done = curate("decide", plain.folder, "new.csv")
    assert done.returncode == 2 and "trained on no table" in done.stderr


@pytest.fixture(scope="module")
def tickets(home):
    """A decider of a table, whose build was edited after it was built."""
    folder = home / "tickets"
    rows = [{"body": f"{('red', 'blue')[n % 2]} {prose(n, 3)}", "team": ("=red", "blue")[n % 2]} for n in range(200)]
    own = curation.Own(path=rows, text="body", label="team", question="Which team?")
    curation.build_mix(curation.make_recipe(own={"tickets": own}), folder / "build", guard=False)
    train = folder / "build/train.jsonl"
    train.write_bytes(b"".join(train.read_bytes().splitlines(keepends=True)[1:]))
    options = {"model": str(home / "llama"), "layer": 1, "budget": 16, "benchmarks": [], "device": "cpu"}
    curation.train_probe(folder / "build", out=folder / "study", **options)
    return curation.export(folder / "study", folder / "decider").folder


def test_an_edited_build_keeps_its_form_and_the_card_names_the_question_and_classes(tickets):
    card = (tickets / "README.md").read_text()
    assert "> Which team?" in card and "| blue |" in card and "edited after that" in card


def test_texts_dictionaries_and_frames_get_the_same_answers(tickets):
    decider, texts = curation.Decider(tickets), ["red sky", "", "blue sea"]
    expected = decider.decide(texts).answers
    assert [bool(answers) for answers in expected] == [True, False, True]
    for data in ([{"Body": text} for text in texts], pl.DataFrame({"body": texts}), pl.Series(texts).to_list()):
        assert decider.decide(data).answers == expected
    assert decider.decide("red sky").answers[0]["team"].answer == expected[0]["team"].answer
    with pytest.raises(curation.CurateError, match="does not exist"):
        decider.decide("missing.csv")


def test_each_row_of_a_single_column_gets_a_line_though_it_is_empty(tickets, curate, tmp_path):
    (tmp_path / "new.csv").write_text('body\r\nred\r\n\r\n"two\r\nlines"\r\n""\r\nblue\r\n""\r\n\r\n')
    done = curate("decide", tickets, "new.csv")
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [(line["row"], bool(line["answers"])) for line in lines] == [(n, n % 2 == 1) for n in range(1, 7)]
    assert "No answer for 3 of 6 rows" in done.stderr


def test_a_labelled_table_is_scored_and_written_as_a_csv_whose_text_stays_text(tickets, curate, tmp_path):
    (tmp_path / "new.csv").write_text("Ticket ID,note,team\nA,=red(),=Red\nB,,blue\nC,blue sea,BLUE\nD,sky,?\n")
    done = curate("decide", tickets, "new.csv", "--text-column", "note", "--out", "answers.csv", "--json")
    summary, written = json.loads(done.stderr.splitlines()[-1]), pl.read_csv(tmp_path / "answers.csv")
    assert written.select("row", "id", "text", "note").rows() == [
        (1, "A", "'=red()", None), (2, "B", None, "no text"), (3, "C", "blue sea", None), (4, "D", "sky", None),
    ]  # fmt: skip
    right = [written["answer"][0] == "'=red", written["answer"][2] == "blue"]
    assert (summary["scores"]["questions"], summary["scores"]["accuracy"]) == (2, sum(right) / 2)
    assert [wrong["id"] for wrong in summary["errors"][0]["answers"]] == [
        n for n, r in zip("AC", right, strict=True) if not r
    ]
    assert "'?'" in summary["notes"][0]
    assert "exists" in curate("decide", tickets, "new.csv", "--text-column", "note", "--out", "new.csv").stderr


def test_a_table_whose_rows_have_their_own_options_is_answered_too(home, tmp_path):
    rows = [{"text": prose(n, 4), "choices": ["red", "blue", f"sky {n}"], "label": "ABC"[n % 3]} for n in range(80)]
    curation.build_mix(curation.make_recipe(own={"quiz": curation.Own(path=rows)}), tmp_path / "build", guard=False)
    options = {"model": str(home / "llama"), "layer": 1, "budget": 8, "benchmarks": [], "device": "cpu"}
    curation.train_probe(tmp_path / "build", out=tmp_path / "study", **options)
    (answers,) = curation.decide(tmp_path / "study", [{"text": "red box", "choices": ["red", "green"]}]).answers
    assert list(answers["label"].probabilities) == ["A", "B"]
