"""Tables as people have them: each gives the right records, or says what to do."""

import json

import datasets
import pytest

from sources.errors import CurateError
from sources.formats.examples import read_examples
from sources.formats.table import Table


def labelled(counts, **table):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return list(read_examples([{"text": f"row {n}", "label": label} for n, label in enumerate(labels)], Table(**table)))


def question(example):
    (only,) = example.record.questions.values()
    return only


def classes(examples):
    return next(question(example).keys for example in examples if example.record)


@pytest.mark.parametrize(
    ("counts", "expected", "left_out"),
    [
        ({"lifts": 5, "doors": 5, "?": 1, "N/A": 1, "tbd": 1, "#REF!": 1, "-": 1, "": 1}, ["doors", "lifts"], 6),
        ({"yes": 5, "no": 5, "NA": 2}, ["false", "true"], 2),
        ({0: 5, 1: 5, 2: 5, -1: 3}, ["0", "1", "2"], 3),
        ({"none": 3, "unknown": 3, "other": 3}, ["none", "other", "unknown"], 0),
        ({"top-ups": 9, "Top ups": 1, "top_ups": 1, "C++": 2, "C#": 2, "C": 2}, ["C", "C#", "C++", "top-ups"], 0),
        ({"repairs": 20, "repair": 2, "query": 10, "queries": 1}, ["query", "repairs"], 0),
        ({"NN": 30, "NNS": 2, "level a": 30, "level b": 2, "Iran": 30, "Iraq": 1}, None, 0),
    ],
)
def test_placeholders_are_counted_and_spellings_are_joined(counts, expected, left_out):
    examples = labelled(counts)
    assert classes(examples) == (expected or sorted(counts, key=str.casefold))
    assert sum(example.record is None and "label" in example.reason for example in examples) == left_out


def test_a_joined_spelling_is_noted():
    *_, last = labelled({"repairs": 20, "doors": 3, "repair": 1})
    assert (last.label, question(last).label, last.note) == ("repairs", "repairs", "'repair' read as 'repairs'")


@pytest.mark.parametrize(
    ("counts", "odd"),
    [
        ({"EU": 5, "APAC": 5, "NA": 5}, "NA"),
        ({"1": 5, "0": 5, "-1": 5}, "-1"),
        ({"doors": 9, "repairs": 9, "repair": 8}, "repair"),
        ({"doors": 9, "security": 30, "secuirty": 1}, "secuirty"),
    ],
)
def test_a_doubtful_label_stops_the_reading_until_it_is_kept_dropped_or_mapped(counts, odd):
    with pytest.raises(CurateError, match=rf"rows\.jsonl:\d+: the label '{odd}'.*--keep-label.*--drop-label"):
        labelled(counts)
    assert odd in classes(labelled(counts, keep=[odd]))
    assert labelled(counts, drop=[odd])[-1].reason == "dropped label"
    assert labelled(counts, map={odd: next(iter(counts))})[-1].label == next(iter(counts))


def test_a_repeated_header_is_no_class_and_rows_know_their_line_and_id(tmp_path):
    (tmp_path / "a.csv").write_text("Export\nTicket ID,Text,Label\nT1,one,a\n\nTicket ID,Text,Label\nT2,two,label\n")
    first, header, last = read_examples(tmp_path / "a.csv")
    assert (first.where, header.reason, last.where, last.row) == (
        "a.csv:3 (id T1)",
        "repeated header",
        "a.csv:6 (id T2)",
        3,
    )
    assert (classes([last]), last.record.meta) == (["a", "label"], {"id": "T2"})


WOODS = ["oak", "ash", "elm"]


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: {"choices": {"text": WOODS, "label": list("ABC")}, "label": "ABC"[n]},
        lambda n: {"choices": [{"label": "ABC"[k], "text": WOODS[k]} for k in range(3)], "label": "abc"[n]},
        lambda n: {"options": dict(zip("ABC", WOODS, strict=True)), "label": f"({'ABC'[n]})"},
        lambda n: {"choices": WOODS, "label": n},
        lambda n: {"endings": json.dumps(WOODS), "label": str(n + 1)},
        lambda n: {"choices": "['oak' 'ash'\n 'elm']", "label": n},
        lambda n: {"A": "oak", "B": "ash", "C": "elm", "D": None, "label": "ABC"[n]},
        lambda n: {"option1": "oak", "option2": "ash", "option3": "elm", "label": f"option{n + 1}"},
    ],
)
def test_multiple_choice_rows_keep_their_options_text(shape):
    questions = [question(each) for each in read_examples([{"text": f"Wood {n}?"} | shape(n) for n in range(3)])]
    assert [(q.criteria, q.label) for q in questions] == [(dict(zip("ABC", WOODS, strict=True)), n) for n in "ABC"]


def test_an_answer_may_be_the_options_text_even_a_number_or_a_placeholder():
    rows = [{"text": "Sum?", "sums": ["1", "-1", "7"], "label": label} for label in ("7", -1, "1", "?")]
    examples = list(read_examples(rows, Table(choices="sums")))
    assert [question(each).label for each in examples[:3]] == ["7", "-1", "1"]
    assert examples[3].reason == "placeholder label '?'"


def test_a_dataset_names_its_classes_and_a_file_with_no_header_takes_names(tmp_path):
    data = datasets.Dataset.from_dict({"text": ["a", "b"], "choices": [WOODS] * 2, "label": [1, 2]})
    named = data.cast_column("label", datasets.ClassLabel(names=list("ABC")))
    (tmp_path / "a.csv").write_text("Which wood bends best?,oak,ash,elm,B\nWhich one rots least?,oak,ash,elm,C\n")
    for examples in (read_examples(named), read_examples(tmp_path / "a.csv", Table(columns=["text", *"ABC", "label"]))):
        assert [question(each).criteria[question(each).label] for each in examples] == ["ash", "elm"]
    with pytest.raises(CurateError, match="from 0 or from 1"):
        read_examples(data)
    with pytest.raises(CurateError, match=r"looks like data.*--columns"):
        read_examples(tmp_path / "a.csv")


def test_an_answer_that_is_no_option_is_an_error_with_its_row():
    rows = [{"text": "Wood?", "choices": WOODS, "label": label} for label in "ABZ"]
    with pytest.raises(CurateError, match=":3: the label 'Z' is none of the row's options"):
        list(read_examples(rows, Table(choices="choices")))


def test_each_row_may_bring_its_own_question():
    rows = [
        {"text": "It rains.", "claim": claim, "label": label}
        for claim, label in (("It is wet", 1), ("{x}", 0), ("", 1))
    ]
    quoted = list(read_examples(rows, Table(question="Does it follow? {claim}")))
    assert [question(each).instructions for each in quoted[:2]] == ["Does it follow? It is wet", "Does it follow? {x}"]
    assert (question(quoted[0]).label, quoted[2].reason) == (True, "no question")
    assert question(next(read_examples(rows, Table(question_column="claim")))).instructions == "It is wet"
    with pytest.raises(CurateError, match="no column 'cliam'"):
        read_examples(rows, Table(question="{cliam}"))


def test_unlabelled_rows_take_their_options_from_the_table():
    table = Table(options={"lifts": "", "doors": "Any door"})
    (example,) = read_examples(["It squeaks"], table, labelled=False)
    assert (question(example).criteria, question(example).label) == ({"doors": "Any door", "lifts": None}, None)
    with pytest.raises(CurateError, match="--options"):
        read_examples(["It squeaks"], labelled=False)
    with pytest.raises(CurateError, match=":1: the label 'roofs' is not one of the options"):
        read_examples([{"text": "It leaks", "label": "roofs"}], table)
