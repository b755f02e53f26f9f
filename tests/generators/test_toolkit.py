from collections import Counter
from datetime import datetime, timedelta, timezone
from fractions import Fraction

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generators.toolkit import (
    LAYOUTS,
    Dice,
    Draft,
    Field,
    Fields,
    Generator,
    Message,
    Messages,
    Pen,
    Redraw,
    Rows,
    Text,
)
from generators.toolkit.conditions import Condition, clause, draw_condition, draw_value
from generators.toolkit.grammar import count, listing, ordinal, plural
from generators.toolkit.layouts import lay_out
from sources.errors import CurateError
from sources.record import Noul, as_text


def pen(seed=0, layout="prose", **domain):
    return Pen(seed, {}, domain, layout, 1)


def test_dice_give_these_draws_on_every_machine():
    dice = Dice(7)
    assert [dice.between(0, 99), dice.pick("abcdef"), dice.sample(range(9), 3)] == [32, "a", [5, 0, 4]]


def test_between_reaches_both_ends_and_keeps_to_its_step():
    dice = Dice(0)
    assert {dice.between(10, 22, 5) for _ in range(100)} == {10, 15, 20}


def test_a_template_takes_slots_capitals_and_alternatives():
    said = {pen(seed, thing="order").say("{Thing} {n} is [late|lost|]", n=4) for seed in range(30)}
    assert said == {"Order 4 is late", "Order 4 is lost", "Order 4 is "}


def test_a_slot_value_is_never_read_as_a_template():
    assert pen().say("{text}", text="{x} [a|b]") == "{x} [a|b]"


@pytest.mark.parametrize(
    "phrase",
    [
        "an order", "a crate", "an hour", "a unit", "an uninsured van", "a user", "a European port", "a one-off",
        "an 8 kg box", "an 18-month lease", "a 180-day term", "an SLA", "a PDF", "an e-reader", "a Plus member",
    ],
)  # fmt: skip
def test_the_article_follows_the_sound(phrase):
    assert pen().say("a/an {it}", it=phrase.split(" ", 1)[1]) == phrase


def test_plurals_counts_ordinals_and_lists():
    assert [*map(plural, ("box of pens", "entry", "day", "sales person"))] == [
        "boxes of pens", "entries", "days", "sales people",
    ]  # fmt: skip
    assert (count(1, "night"), count(1200, "batch")) == ("1 night", "1,200 batches")
    assert [*map(ordinal, (1, 12, 22, 113))] == ["1st", "12th", "22nd", "113th"]
    assert (listing(["a"]), listing(["a", "b", "c"], "or")) == ("a", "a, b or c")


@pytest.mark.parametrize(
    ("number", "unit", "text"),
    [(1500, "g", "1.5 kg"), (999, "g", "999 g"), (61, "minute", "1 hour and 1 minute"), (24, "month", "2 years")],
)
def test_a_quantity_converts_exactly(number, unit, text):
    assert pen().converted(number, unit) == text


def test_a_moment_names_its_offset_and_midnight_is_never_twelve():
    moment = datetime(2024, 5, 3, 0, 30, tzinfo=timezone(timedelta(hours=5, minutes=30)))
    for seed in range(20):
        text = pen(seed).moment(moment)
        assert text.startswith("00:30 on ") and text.endswith("(Mumbai, UTC+5:30)")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_keeps_every_value(layout):
    blocks = [
        Text("Rule", ["V1."], "Lead V2:", ["V3", "V4"]),
        Fields("Case", [Field("Size", "V5", "It is {value}.")]),
        Rows("Stock", {"name": "Name"}, [{"name": "V6"}, {"name": "V7"}], "We have {name}."),
        Messages("Notes", [Message("V8", "V9", "V10")]),
    ]
    text = as_text(lay_out(pen(layout=layout), "V0", blocks))
    assert [number for number in range(11) if f"V{number}" not in text] == []


ATTRIBUTES = [{"noun": "it", "unit": "", "range": [20, 60, 4], "wants": wants} for wants in ("more", "less", None)] + [
    {"yes": "on", "no": "off"},
    {"noun": "it", "values": ["a", "b", "c"]},
]


@given(st.integers(0, 10**6), st.sampled_from(ATTRIBUTES), st.booleans(), st.booleans())
def test_a_value_meets_a_condition_exactly_when_it_fails_the_opposite(seed, attribute, holds, close):
    dice = Dice(seed)
    condition = draw_condition(dice, "it", attribute)
    value = draw_value(dice, condition, attribute, holds, close)
    assert condition.holds(value) == holds != condition.opposite().holds(value)


@pytest.mark.parametrize(
    ("test", "at_bound", "cues"),
    [
        ("at_least", True, ("at least", "or more", "no less")),
        ("at_most", True, ("at most", "no more", "not exceed")),
        ("over", False, ("is over", "is above", "is more than", "it exceeds")),
        ("under", False, ("is under", "is below", "is less than")),
    ],
)
def test_a_clause_puts_the_bound_on_the_side_that_the_solver_does(test, at_bound, cues):
    condition = Condition("it", test, (30,))
    assert condition.holds(30) == at_bound
    for seed in range(20):
        text = clause(pen(seed, attributes={"it": ATTRIBUTES[0]}), condition)
        assert any(cue in text for cue in cues), text


class Bag(msgspec.Struct):
    red: int


class Bags(Generator[Bag]):
    name, summary, facts, structures, held_out_structures = "bags", "", Bag, ("one",), ()

    def __init__(self, draw):
        self.words, self.reds = {"domains": {"bags": {}}}, draw

    def draw(self, scene):
        return [Bag(red) for red in self.reds(scene)]

    def solve(self, facts):
        return {"red": {True: Fraction(facts.red, 10), False: Fraction(10 - facts.red, 10)}}

    def write(self, facts, pen):
        return Draft(f"{facts.red} of 10 are red.", {"red": Noul(instructions="Red?")})


def test_weights_become_a_soft_target_and_a_tie_is_drawn_again():
    family = Bags(lambda scene: (scene.between(4, 5), 9))
    groups = [family.group("development", 0, index) for index in range(20)]
    assert Counter(record.questions["red"].label for group in groups for record in group) == {False: 20, True: 20}
    assert {tuple(group[0].questions["red"].distribution) for group in groups} == {(0.6, 0.4)}


def never(scene):
    raise Redraw


@pytest.mark.parametrize(
    ("draw", "message"),
    [(lambda scene: (1, 2), "twins must differ"), (lambda scene: (1,), "has 1 records"), (never, "unsound")],
)
def test_a_family_that_breaks_the_contract_stops_the_build(draw, message):
    with pytest.raises(CurateError, match=message):
        Bags(draw).group("train", 0, 0)
