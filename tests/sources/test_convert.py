import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curation.conversion import convert
from sources.formats.kev import read_records, write_records
from sources.io.output import whole_folder
from sources.record import Choice, Noul, Record, Score
from tests.records import kev_rows, read_lines

RECORDS = [
    Record(
        {"ticket": "The lift is stuck."},
        {
            "urgent": Noul(instructions="Urgent?", label=True, target={"true": 3.0, "false": 1.0}),
            "team": Choice(instructions="Who?", criteria={"lifts": {"what": "x"}, "doors": None}, label="lifts"),
            "harm": Score(instructions="How bad?", criteria=["mild", {"level": "grave"}], label=1),
        },
        {"id": "t1", "source": "tickets", "group_id": "g", "row": 7},
    )
]
some = settings(max_examples=15, suppress_health_check=list(HealthCheck))


def _meaning(records):
    return [(r.state, q.type, q.instructions, q.keys, q.answer) for r in records for q in r.questions.values()]


def _through(folder, records, to):
    write_records(folder / "in.jsonl", records)
    result = convert(folder / "in.jsonl", folder / ("out.parquet" if to == "parquet" else "out.jsonl"), to)
    return result, read_records(result.out)


@some
@given(st.lists(kev_rows, min_size=1, max_size=3))
def test_parquet_holds_everything(tmp_path_factory, rows):
    records = list(map(Record.from_json, rows))
    result, back = _through(tmp_path_factory.mktemp("flat"), records, "parquet")
    assert (back, result.lost) == (records, {})


@some
@given(st.lists(kev_rows, min_size=1, max_size=3), st.sampled_from(["strands", "jevbench"]))
def test_every_format_keeps_the_questions_their_option_order_and_labels(tmp_path_factory, rows, to):
    records = list(map(Record.from_json, rows))
    assert _meaning(_through(tmp_path_factory.mktemp(to), records, to)[1]) == _meaning(records)


def test_it_says_what_a_format_cannot_hold(curate, tmp_path):
    write_records(tmp_path / "in.jsonl", RECORDS)
    said = curate("convert", "in.jsonl", "out.jsonl", "--to", "jevbench").stdout
    assert "cannot hold soft targets (1 records)" in said
    assert [row["expected"] for row in read_lines(tmp_path / "out.jsonl")] == ["yes", "lifts", 1]


def test_strands_rows_pass_the_strands_deciders_own_schema(tmp_path):
    schema = pytest.importorskip("strands_decider.schema")
    _through(tmp_path, RECORDS, "strands")
    rows = read_lines(tmp_path / "out.jsonl")
    requests = [schema.SystemOneRequest(state=row["state"], questions={"q": row["question"]}) for row in rows]
    assert [request.questions["q"].type for request in requests] == ["noul", "choice", "score"]
    assert rows[0]["target"] == 0.75


def test_datasets_opens_a_converted_build(curate, tmp_path):
    import datasets

    curate("build", "--families", "evidence:10", "--no-guard")
    assert curate("convert", "curated/build", "flat", "--to", "parquet").returncode == 0
    loaded = datasets.load_dataset(str(tmp_path / "flat"), cache_dir=str(tmp_path / "cache"))
    assert set(loaded) == {"train", "calibration", "development", "test"}
    assert set(loaded["train"]["family"]) == {"evidence"}
    assert read_records(tmp_path / "flat/train.parquet") == read_records(tmp_path / "curated/build/train.jsonl")


@pytest.mark.parametrize("out", ["in.jsonl", "other.jsonl"])
def test_it_replaces_no_file(curate, tmp_path, out):
    write_records(tmp_path / "in.jsonl", RECORDS)
    (tmp_path / "other.jsonl").write_text("mine")
    before = (tmp_path / out).read_bytes()
    assert curate("convert", "in.jsonl", out, "--to", "strands").returncode == 2
    assert (tmp_path / out).read_bytes() == before


def test_jevbench_comes_back_from_kev_unchanged(data, tmp_path):
    convert(data / "jevbench/original.jsonl", tmp_path / "kev.jsonl")
    assert not convert(tmp_path / "kev.jsonl", tmp_path / "back.jsonl", "jevbench").lost
    assert read_lines(tmp_path / "back.jsonl") == read_lines(data / "jevbench/original.jsonl")
    assert not any("provenance" in text for item in read_records(tmp_path / "kev.jsonl") for text in item.texts())


def test_every_strands_row_has_a_target_and_its_documented_rows_are_read(tmp_path):
    plain = {"sure": Noul(instructions="Sure?", label=False)}
    _, back = _through(tmp_path, [*RECORDS, Record("Fine.", plain, {"source": "notes"})], "strands")
    assert [row["target"] for row in read_lines(tmp_path / "out.jsonl")] == [0.75, "lifts", 1, 0]
    assert (back[-1].family, back[-1].questions["decision"]) == ("notes", plain["sure"])
    rows = [
        {"state": "s", "question": row["question"], "target": row["target"], "source": {"from": "x"}}
        for row in read_lines(tmp_path / "out.jsonl")
    ]
    read = read_records(rows)
    assert [each.questions["decision"].label for each in read] == [True, "lifts", 1, False]
    assert read[0].family == "unnamed"


def test_licences_and_credits_go_with_the_rows(tmp_path):
    with whole_folder(tmp_path / "mix", "build") as folder:
        write_records(folder / "train.jsonl", RECORDS)
        (folder / "README.md").write_text("---\nlicense: other\nconfigs: old\n---\nCC BY 4.0, by the lift company")
    for source, out, to in (
        ("mix", "flat", "parquet"),
        ("mix/train.jsonl", "a.jsonl", "strands"),
        ("a.jsonl", "b", "kev"),
    ):
        card = convert(tmp_path / source, tmp_path / out, to).licences.read_text()
        assert card.startswith("---\nlicense: other\n") and "by the lift company" in card and "old" not in card


def test_a_table_is_converted_and_what_is_left_out_or_too_long_for_kev_is_counted(curate, tmp_path):
    (tmp_path / "t.csv").write_text(f"body,team\nStuck,lifts\n{'word ' * 400},doors\nHello,TBD\n")
    said = curate("convert", "t.csv", "out.jsonl", "--text-column", "body", "--label-column", "team").stdout
    assert [record.questions["team"].label for record in read_records(tmp_path / "out.jsonl")] == ["lifts", "doors"]
    assert "1 placeholder label 'TBD'" in said and "About 1 records have a state of over 384 tokens" in said
