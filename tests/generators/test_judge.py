from datetime import date, datetime

import msgspec
import pytest
from msgspec.structs import replace

from generators.families.judge import DOCUMENTS
from generators.families.judge.documents import Facts, Response
from generators.samples import sample
from generators.toolkit.tasks import Item, Task, is_right, truth

ITEMS = {
    "Brie": Item(500, 12, date(2024, 2, 27)),
    "Gouda": Item(1200, 9, date(2024, 3, 10)),
    "Stilton": Item(800, 20, date(2024, 2, 20)),
}
RIGHT = Response({"total": 1700, "lookup": None}, {"greeting": False, "thanks": True}, ("Brie", 12))
CASE = Facts(
    "fault", ITEMS, [Task("total", ["Brie", "Gouda"]), Task("lookup", ["Feta"])], {"greeting": False}, [RIGHT],
    datetime(2024, 2, 1, 9), "Ana Silva", "KT-1",
)  # fmt: skip


@pytest.mark.parametrize(
    ("task", "value"),
    [
        (Task("difference", ["Gouda", "Brie"]), 700),
        (Task("filter", number=800), ["Gouda"]),
        (Task("filter", number=1200), []),
        (Task("rank", number=2), ["Gouda", "Brie"]),
        (Task("earliest"), ["Stilton"]),
        (Task("lookup", ["Brie"]), 12),
        (Task("discount", ["Brie", "Gouda"], 25), 1575),
        (Task("afford", ["Brie", "Stilton"], 30), -2),
        (Task("saving", ["Stilton", "Brie"]), -8),
        (Task("deadline", ["Brie"], 3), date(2024, 3, 1).toordinal()),
        (Task("span", ["Stilton", "Gouda"]), 19),
        (Task("clock", zones=(-300, 330)), 630),
    ],
)
def test_each_task_has_its_worked_answer(task, value):
    assert truth(task, ITEMS) == value


def test_order_matters_in_a_ranking_and_not_in_a_selection():
    assert is_right(Task("filter", number=500), ITEMS, ["Stilton", "Gouda"])
    assert not is_right(Task("rank", number=2), ITEMS, ["Brie", "Gouda"])


@pytest.mark.parametrize(
    ("changes", "fault", "grade"),
    [
        ({}, "no_fault", 2),
        ({"replies": {"total": 1600, "lookup": None}}, "wrong_answer", 0),
        ({"replies": {"total": 1700, "lookup": 9}}, "wrong_answer", 0),
        ({"replies": {"total": 1700}}, "unanswered_question", 1),
        ({"traits": {"greeting": True, "thanks": True}}, "broken_instruction", 1),
        ({"remark": ("Brie", 9)}, "false_remark", 0),
    ],
)
def test_each_defect_is_found_by_checking_the_response(changes, fault, grade):
    answers = DOCUMENTS.solve(replace(CASE, responses=[replace(RIGHT, **changes)]))
    assert (answers["fault"], answers["grade"], answers["acceptable"]) == (fault, grade, not changes)


def defects(facts, response):
    replies = response.replies
    found = sum(task.kind not in replies or not is_right(task, facts.items, replies[task.kind]) for task in facts.tasks)
    found += sum(response.traits[trait] != wanted for trait, wanted in facts.demands.items())
    return found + bool(response.remark and facts.items[response.remark[0]].price != response.remark[1])


def test_a_response_has_one_defect_at_most_and_of_two_responses_one_is_sound():
    for record in (record for group in sample(DOCUMENTS, 400, "development") for record in group):
        facts = msgspec.convert(record.meta["facts"], Facts)
        assert sorted(defects(facts, response) for response in facts.responses) in ([0], [1], [0, 1])
