"""Conditions on the attributes of a case: drawing them, testing them, and saying them in one way only.

A domain lists its `attributes` by label. Each has one of these forms:

- a number: `noun`, `unit`, `range` (low, high, step), `says`, and `wants` ("more" or "less") if one way is better;
- a flag: `yes` and `no`, two clauses, of which `yes` is the one that a rule would ask for;
- a name: `noun`, `values` and `says`;
- a date: `event`, a clause in the past tense, and `range`. Its value is the number of days before today.
"""

from datetime import date, timedelta
from typing import Literal

import msgspec

from generators.toolkit.dice import Dice
from generators.toolkit.grammar import listing
from generators.toolkit.layouts import Field
from generators.toolkit.pen import Pen
from generators.toolkit.vocabulary import Words, common

Value = bool | int | str
Test = Literal["at_least", "under", "over", "at_most", "between", "outside", "among", "not_among", "is", "is_not"]

_PAIRS: list[tuple[Test, Test]] = [
    ("at_least", "under"), ("over", "at_most"), ("between", "outside"), ("among", "not_among"), ("is", "is_not"),
]  # fmt: skip
_OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_WANTED: dict[str | None, tuple[Test, ...]] = {
    "more": ("at_least", "over"),
    "less": ("at_most", "under"),
    None: ("between",),
}


class Condition(msgspec.Struct, frozen=True, omit_defaults=True):
    attribute: str
    test: Test
    bounds: tuple[int, ...] = ()
    names: tuple[str, ...] = ()

    def holds(self, value: Value) -> bool:
        if isinstance(value, bool):
            return value == (self.test == "is")
        if isinstance(value, str):
            return (value in self.names) == (self.test == "among")
        if self.test in ("between", "outside"):
            return (self.bounds[0] <= value <= self.bounds[1]) == (self.test == "between")
        if self.test in ("at_least", "under"):
            return (value >= self.bounds[0]) == (self.test == "at_least")
        return (value > self.bounds[0]) == (self.test == "over")

    def opposite(self) -> "Condition":
        return Condition(self.attribute, _OPPOSITE[self.test], self.bounds, self.names)


def draw_condition(dice: Dice, label: str, attribute: Words) -> Condition:
    """A condition that a sensible rule might ask for. Its opposite is one that a rule might exclude."""
    if "yes" in attribute:
        return Condition(label, "is")
    if "values" in attribute:
        names = tuple(dice.sample(attribute["values"], dice.between(1, 2)))
        return Condition(label, "among" if len(names) == 2 or dice.chance() else "not_among", names=names)
    low, high, step = attribute["range"]
    test = dice.pick(_WANTED[attribute.get("wants")])
    if test != "between":
        return Condition(label, test, (dice.between(low, high, step),))
    start = dice.between(low, high - step, step)
    return Condition(label, test, (start, dice.between(start + step, high, step)))


def draw_value(dice: Dice, condition: Condition, attribute: Words, holds: bool, close: bool) -> Value:
    """A value for which the condition holds or fails. A `close` number is at a bound or next to it."""
    candidates: list[Value]
    if "yes" in attribute:
        candidates = [False, True]
    elif "values" in attribute:
        candidates = attribute["values"]
    else:
        step = attribute["range"][2]
        gap = dice.between(1, max(1, step // 4)) if close else dice.between(step, 2 * step)
        gaps = (-gap, 0, gap) if close or condition.test in ("between", "outside") else (-gap, gap)
        candidates = [max(bound + gap, 0) for bound in condition.bounds for gap in gaps]
    return dice.pick([value for value in candidates if condition.holds(value) == holds])


def any_value(dice: Dice, attribute: Words) -> Value:
    if "yes" in attribute:
        return dice.chance()
    return dice.pick(attribute["values"]) if "values" in attribute else dice.between(*attribute["range"][:2])


def clause(pen: Pen, condition: Condition) -> str:
    """The condition as a clause, which never leaves it open on which side a bound falls."""
    attribute, wordings = pen.domain["attributes"][condition.attribute], common()["conditions"]
    if "yes" in attribute:
        return pen.say(attribute["yes" if condition.test == "is" else "no"])
    if "values" in attribute:
        kind = "one_name" if len(condition.names) == 1 else "two_names"
        names = listing(condition.names, "or" if condition.test == "among" else "nor")
        return pen.say(wordings[kind][condition.test], noun=attribute["noun"], names=names)
    unit = attribute.get("unit", "day")
    low, high = pen.amount(condition.bounds[0], unit), pen.amount(condition.bounds[-1], unit)
    kind = "date" if "event" in attribute else "number"
    return pen.say(wordings[kind][condition.test], noun=attribute.get("noun") or attribute["event"], low=low, high=high)


def field(pen: Pen, label: str, value: Value, today: date) -> Field:
    """One attribute of the case. At the top level, a quantity may be in another unit than the rule's."""
    attribute = pen.domain["attributes"][label]
    if isinstance(value, bool):
        return Field(label, "yes" if value else "no", attribute["yes" if value else "no"] + ".")
    if isinstance(value, str):
        return Field(label, value, attribute["says"])
    if "event" in attribute:
        return Field(label, pen.date(today - timedelta(days=value)), attribute["event"] + " on {value}.")
    return Field(label, (pen.converted if pen.level == 3 else pen.amount)(value, attribute["unit"]), attribute["says"])
