import random

import pytest

from generators import shortcuts as module
from generators.shortcuts import LENGTH, POSITION, QUESTION, shortcuts
from sources.record import Choice, Noul, Record

NAMES = ["amber", "birch", "cedar", "delta"]


def choices(fault=None, size=800):
    rng = random.Random(0)
    for index in range(size):
        names, label = rng.sample(NAMES, 4), rng.choice(NAMES)
        lengths = dict(zip(names, rng.sample(range(1, 30), 4), strict=True))
        cue = rng.choice(NAMES)
        if fault and rng.random() < 0.5:
            label = {POSITION: names[2], LENGTH: max(lengths, key=lengths.get), QUESTION: cue}[fault]
        criteria = {name: "." * lengths[name] for name in names}
        question = Choice(instructions=f"Case {index}, filed as {cue[::-1]}?", criteria=criteria, label=label)
        yield Record(f"state {index}", {"q": question})


@pytest.mark.parametrize("fault", [None, POSITION, LENGTH, QUESTION])
def test_a_planted_shortcut_is_found_by_its_own_guess_alone(fault):
    for found in shortcuts(choices(fault)):
        assert (found.chance, found.questions) == (0.25, 800)
        assert found.gain == pytest.approx(0.375 if found.guess == fault else 0, abs=0.06)
        assert 0.005 < found.error < 0.02


def test_what_only_repeats_within_a_group_is_no_shortcut():
    rng = random.Random(1)
    questions = [Noul(instructions=f"Is token{index} on?", label=rng.random() < 0.5) for index in range(400)]
    grouped = [Record("", {"q": q}, {"group_id": index}) for index, q in enumerate(questions) for _ in range(4)]
    apart = [Record(str(index), record.questions) for index, record in enumerate(grouped)]
    assert shortcuts(grouped)[2].gain < 0.05
    assert shortcuts(apart)[2].gain > 0.3


def test_the_order_of_records_makes_no_difference():
    records = list(choices(QUESTION, 100))
    assert shortcuts(records) == shortcuts(reversed(records))


def test_too_few_labelled_groups_give_no_result():
    unlabelled = [Record(str(index), {"q": Noul(instructions="On?")}) for index in range(50)]
    assert shortcuts([]) == shortcuts([*unlabelled, *choices(size=4)]) == []


def test_a_large_set_is_sampled_and_says_how_much_was_measured(monkeypatch):
    monkeypatch.setattr(module, "MOST_OPTIONS", 400)
    assert {found.questions for found in shortcuts(choices())} == {100}
