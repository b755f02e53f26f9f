import polars as pl
import pytest

from sources.family import PARTITIONS
from sources.formats.kev import write_records
from sources.mix import open_mix
from tests.records import prose, read_lines, record

TEAMS = ["billing", "expédition", "退款"]
ROWS = [(prose(seed, 12), TEAMS[seed % 3]) for seed in range(40)]


def _csv(rows, header="text,label", separator=",", end="\n"):
    return end.join([header, *(separator.join(row) for row in rows), ""])


@pytest.fixture
def own(curate, tmp_path):
    """Build from a table, and give the result with each partition's records."""

    def run(text, *flags, name="tickets.csv", encoding="utf-8"):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode(encoding))
        done = curate("build", "--own", name, "--no-guard", "--json", *flags)
        mix = done.returncode or open_mix(tmp_path / "curated/build")
        return done, done.returncode or {partition: mix.records(partition) for partition in PARTITIONS}

    return run


def _questions(built):
    return {r.state: question for records in built.values() for r in records for question in r.questions.values()}


def test_every_row_of_a_table_becomes_a_record(own):
    _, built = own(_csv(ROWS, "body,team"), "--text-column", "body", "--label-column", "team", "--question", "Who?")
    assert {state: question.label for state, question in _questions(built).items()} == dict(ROWS)
    assert {(q.instructions, *q.keys) for q in _questions(built).values()} == {("Who?", *TEAMS)}
    assert all(built.values())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (_csv(ROWS, end="\r\n"), "utf-8-sig"),
        (_csv(ROWS, "Text;LABEL", ";"), "utf-8"),
        ("Tickets for March\n\n" + _csv(ROWS, end="\n,\n"), "utf-8"),
        (_csv([(ROWS[0][0], " Billing. "), (ROWS[1][0], "expe\u0301dition"), *ROWS[2:]]), "utf-8"),
    ],
    ids=["windows", "semicolons and case", "title and empty rows", "labels spelled otherwise"],
)
def test_a_table_as_people_save_it_gives_the_clean_result(own, text, encoding):
    assert own(text, encoding=encoding)[1] == own(_csv(ROWS))[1]


def test_yes_true_and_1_are_one_label(own):
    spellings = ["Yes", "no", "TRUE", "False", "1", "0", "1.0", "N"]
    _, built = own(_csv([(text, spellings[at % 8]) for at, (text, _) in enumerate(ROWS)]))
    assert [_questions(built)[text].label for text, _ in ROWS] == [True, False] * 20


def test_what_is_left_out_is_counted_and_conflicts_are_named(own):
    extra = [(ROWS[0][0].upper(), TEAMS[1]), ROWS[1], (ROWS[2][0] + " please", TEAMS[2]), ("", "billing"), ("text", "")]
    done, built = own(_csv(ROWS + extra), "--families", "tickets:100")
    family = done.json["families"]["tickets"]
    dropped = [
        reason for tally in family["partitions"].values() for reason, n in tally["dropped"].items() for _ in range(n)
    ]
    assert sorted(dropped) == [*["conflicting labels"] * 2, "duplicate", "near-duplicate", "no label", "no text"]
    assert family["conflicts"] == {ROWS[0][0]: {"tickets/1": "billing", "tickets/41": "expédition"}}
    assert sum(map(len, built.values())) == 39
    assert "conflicting labels" in done.stderr and "of the 100 train records" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (_csv(ROWS, "body,label"), "no column 'text'"),
        (_csv([(text, "same") for text, _ in ROWS]), "has 1 different labels"),
        (_csv([(str(number), str(number)) for number in range(300)]), "has 300 different labels"),
        ("text,label\n", "holds no rows"),
    ],
)
def test_a_table_that_makes_no_question_is_refused(own, text, cause):
    done, _ = own(text)
    assert done.returncode == 2 and cause in done.stderr


def test_a_recipe_can_make_levels_and_groups(curate, tmp_path):
    table = {"title": [t for t, _ in ROWS], "body": "see title", "rank": ["Low", "high"] * 20, "user": [*range(10)] * 4}
    pl.DataFrame(table).write_parquet(tmp_path / "t.parquet")
    columns = 'text = ["title", "body"]\nlabel = "rank"\ngroup = "user"'
    recipe = f'[own.t]\npath = "t.parquet"\n{columns}\nlevels = ["low", "high"]'
    (tmp_path / "mix.toml").write_text(recipe)
    assert curate("build", "--recipe", "mix.toml", "--no-guard", "--out", "b").returncode == 0
    train = open_mix(tmp_path / "b").records("train")
    assert len(train) == 4 * len({r.group for r in train})
    assert {(r.questions["rank"].type, r.questions["rank"].label == int(r.group[2:]) % 2) for r in train} == {
        ("score", True)
    }


def test_records_keep_the_splits_that_their_files_name(own, tmp_path):
    (tmp_path / "set").mkdir()
    write_records(tmp_path / "set/train.jsonl", [record(prose(seed)) for seed in range(30)])
    write_records(tmp_path / "set/test.jsonl", [record(prose(seed)) for seed in range(29, 35)])
    _, built = own(None, name="set")
    assert {r.state for r in built["test"]} == {prose(seed) for seed in range(29, 35)}
    assert sum(map(len, built.values())) == 35


def test_two_questions_about_one_state_both_stay_and_stay_together(own, tmp_path):
    rows = [record(prose(seed // 2), instructions=f"Question {seed}?", group_id=seed) for seed in range(40)]
    write_records(tmp_path / "rows.jsonl", rows)
    _, built = own(None, name="rows.jsonl")
    assert sum(map(len, built.values())) == 40
    assert all(len(records) == 2 * len({r.state for r in records}) for records in built.values())


def test_label_integers_take_their_names_from_the_file(own, data):
    _, built = own(None, "--families", "test:20", name=data / "sources/agnews/test.parquet")
    assert built["train"][0].questions["label"].keys == ["Business", "Sci/Tech", "Sports", "World"]


def test_texts_with_many_near_copies_are_not_all_held_out(own):
    _, built = own(_csv([(f"{prose(text)} {copy}", "ab"[text % 2]) for text in range(100) for copy in range(20)]))
    assert sum(map(len, built.values())) == 100
    assert 55 <= len(built["train"]) <= 85


def test_a_near_copy_of_a_row_in_the_users_test_file_is_not_trained_on(own, tmp_path):
    (tmp_path / "set").mkdir()
    write_records(tmp_path / "set/train.jsonl", [record(f"{prose(seed)} too") for seed in range(40)])
    write_records(tmp_path / "set/test.jsonl", [record(prose(seed)) for seed in range(20)])
    _, built = own(None, name="set")
    assert (len(built["test"]), sum(map(len, built.values()))) == (20, 40)


def _write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_csv(rows))


@pytest.mark.parametrize(
    ("train", "test", "specs"),
    [
        ("train.csv", "test.csv", ["train.csv", "test.csv"]),
        ("tickets.csv", "heldout.csv", ["heldout.csv", "tickets.csv"]),
        ("tickets-train.csv", "ticketsTest.csv", ["tickets-train.csv", "ticketsTest.csv"]),
        ("train/a.csv", "test/a.csv", ["train/a.csv", "test/a.csv"]),
        ("s/train_split/a.csv", "s/test_split/a.csv", ["s"]),
        ("s/train_split/a.csv", "s/test_split/a.csv", ["s/train_split", "s/test_split"]),
        ("train.csv", "test.csv", ["t=train.csv", "t=test.csv"]),
        ("train.csv", "test.csv", ["a=train.csv", "b=test.csv"]),
    ],
)
def test_a_split_is_honoured_however_it_is_passed(own, tmp_path, train, test, specs):
    _write(tmp_path / train, [*ROWS[:30], (f"Hello {ROWS[30][0]} {prose(99, 9)}", ROWS[30][1])])
    _write(tmp_path / test, ROWS[30:])
    _, built = own(None, *(part for spec in specs[1:] for part in ("--own", spec)), name=specs[0])
    held_out = {text for text, _ in ROWS[30:]}
    assert held_out <= {r.state for r in built["test"]}
    assert {r.state for records in built.values() for r in records} == {text for text, _ in ROWS}
    assert sum(map(len, built.values())) == 40


def test_a_test_file_beside_other_families_is_not_trained_on(own):
    _, built = own(_csv(ROWS), "--families", "policy:2", name="test.csv")
    assert [sum(r.family == "test" for r in records) for records in built.values()] == [0, 0, 0, 40]


def test_a_ticket_and_its_resent_copy_share_a_partition(own):
    _, built = own(
        _csv([*ROWS, *((f"Dear {prose(-at, 3)}: {text} bye", label) for at, (text, label) in enumerate(ROWS))])
    )
    assert sum(map(len, built.values())) == 80
    assert all(sum(text in r.state for r in records) in (0, 2) for text, _ in ROWS for records in built.values())


@pytest.mark.parametrize(("flags", "kept"), [([], 40), (["--dedup-threshold", "1"], 41), (["--no-dedup"], 42)])
def test_dedup_can_be_loosened_or_turned_off_and_lists_what_went(own, tmp_path, flags, kept):
    _, built = own(_csv([*ROWS, ROWS[0], (ROWS[1][0] + " please", ROWS[1][1])]), *flags)
    assert sum(map(len, built.values())) == kept
    assert all(sum(any(text in r.state for r in each) for each in built.values()) == 1 for text, _ in ROWS[:2])
    listed = tmp_path / "curated/build/removed.curate.jsonl"
    pairs = {frozenset([row["row"], row["matched"]]) for row in (read_lines(listed) if listed.exists() else [])}
    assert pairs == set([frozenset(["tickets/41", "tickets/1"]), frozenset(["tickets/42", "tickets/2"])][: 42 - kept])


def test_a_repeat_or_a_leak_takes_no_other_row_of_its_group(curate, tmp_path):
    write_records(tmp_path / "rows.jsonl", [record(prose(seed % 59), group_id=seed // 4) for seed in range(60)])
    write_records(tmp_path / "bench.jsonl", [record(prose(7))])
    built = curate("build", "--own", "rows.jsonl", "--only-benchmark", "bench.jsonl", "--json").json
    assert sum(file["records"] for file in built["files"].values()) == 58
