import json
from pathlib import Path

import numpy as np
import pytest

from curation import train_probe
from curation.studies.errors import find_errors
from curation.studies.metrics import AnswerKey
from curation.studies.results import Confusion
from sources.record import Record
from tests.records import prose, record
from tests.studies.mixes import FLAGS, QUICK, rows, write_mix


def test_recall_confusions_and_wrong_answers_match_a_worked_example():
    records = [record(f"text {n}", label, "cab", id=f"t{n}") for n, label in enumerate("aaabc")]
    given = np.array([[0.1, 0.8, 0.1], [0.1, 0.3, 0.6], [0.0, 0.1, 0.9], [0.1, 0.2, 0.7], [0.2, 0.5, 0.3]])
    (found,) = find_errors(AnswerKey(records), given)
    assert [(each.name, each.recall, each.precision) for each in found.classes] == [
        ("a", 1 / 3, 1 / 2), ("b", 1, 1 / 3), ("c", 0, None),
    ]  # fmt: skip
    assert found.confusion[0] == Confusion("a", "b", 2)
    assert [(each.row, each.id, each.state, each.pick) for each in found.answers] == [
        (3, "t2", "text 2", "b"), (2, "t1", "text 1", "b"), (5, "t4", "text 4", "a"),
    ]  # fmt: skip


def test_options_that_differ_by_row_are_no_classes_and_a_cut_list_keeps_its_count():
    records = [record(str(n), f"a{n}", [f"a{n}", f"b{n}"]) for n in range(30)]
    (found,) = find_errors(AnswerKey(records), np.tile([0.2, 0.8], (30, 1)), listed=12)
    assert (found.classes, found.confusion, found.wrong, len(found.answers)) == ([], [], 30, 12)


def test_the_terminal_and_the_page_show_a_wrong_answer_with_its_text(trainer, curate):
    held = rows("x", 60, start=200_000)
    wrong = next(label for label in "abc" if label != held[0].questions["q"].label)
    held[0] = record(held[0].state, wrong, "abc", **held[0].meta)
    done = curate("train-probe", write_mix("mix", rows("x", 600), development=held), *FLAGS)
    for shown in (done.stdout, Path("curated/study/train-probe/report.html").read_text()):
        assert "Recall by class" in shown and "Confusion" in shown
        assert "xrow200000" in shown.partition("Wrong answers")[2].partition("Leak check")[0]


def test_accuracy_is_given_by_level_and_calibration_with_its_counts(trainer, curate):
    def at(level, records):
        return [Record(each.state, each.questions, each.meta | {"level": level}) for each in records]

    held = at(0, rows("x", 40, 200_000)) + at(1, rows("x", 60, 201_000, scrambled=True))
    mix = write_mix("mix", rows("x", 600), development=held)
    found = train_probe(mix, **QUICK).mixes[0]
    easy, hard = found.by_level["x"].values()
    assert (easy.questions, hard.questions) == (40, 60) and easy.accuracy > 0.9 > 0.6 > hard.accuracy
    assert found.reliability_counts == [round(100 * share) for *_, share in found.reliability]
    assert "Accuracy by level" in curate("train-probe", mix, *FLAGS).stdout


def test_jevbench_items_are_scored_as_its_harness_scores_them(trainer):
    def item(number, **provenance):
        question = {"type": "noul", "instructions": "So?"}
        row = {"id": str(number), "state": prose(number), "question": question, "labels": ["no", "yes"]}
        return json.dumps(row | {"expected": "yes", "provenance": {"exclude_reason": None} | provenance}) + "\n"

    items = item(1), item(2, exclude_reason="ambiguous"), item(3, gold_probs={"yes": 0.8, "no": 0.2})
    Path("items.jsonl").write_text("".join(items))
    result = train_probe(
        write_mix("mix", [*rows("x", 50), record(prose(2), source="x")]), only_benchmarks="items.jsonl"
    )
    scores = result.mixes[0].benchmarks["items.jsonl"]
    # The probe knows none of these words, so it ties, and a tie goes to "no".
    assert (scores.questions, scores.correct, scores.total_variation) == (2, 0, pytest.approx(0.3))
    assert "version 1" in scores.rules and "exclude" in result.notes[0]
    assert result.sources[0].items == ["2"]
