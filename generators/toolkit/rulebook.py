"""The clauses of a handbook, and their setting as numbered sections in the words of families/handbook.toml."""

from datetime import date

import msgspec

from generators.toolkit.conditions import Condition, clause
from generators.toolkit.grammar import spelled
from generators.toolkit.layouts import Block, Rows, Text
from generators.toolkit.pen import Pen
from generators.toolkit.vocabulary import Words, common

Test = Condition | str  # A string is a defined term.
MULTIPLES = range(5, 21)  # A topic's figures are these multiples of its step.


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """An amendment. It gives a new figure or a new first condition; with neither, it deletes the clause."""

    day: date
    adopted: bool
    figure: int = 0
    condition: Condition | None = None


class Clause(msgspec.Struct, frozen=True, omit_defaults=True):
    """The standard limit if it has no `when`, a bar if it has no `figure`, and otherwise a special limit."""

    figure: int = 0
    when: Test | None = None
    unless: Test | None = None
    changes: tuple[Change, ...] = ()  # In order of date.

    @property
    def figures(self) -> list[int]:
        """Every figure that is printed for it, in force or not."""
        return [figure for figure in (self.figure, *(change.figure for change in self.changes)) if figure]


class Definition(msgspec.Struct, frozen=True, omit_defaults=True):
    tests: tuple[Test, ...]
    every: bool
    changes: tuple[Change, ...] = ()


class Rulebook:
    """Numbers the clauses as they are written, and gathers the amendments that cite them."""

    def __init__(self, pen: Pen, precedence: str) -> None:
        self.pen, self.precedence = pen, precedence
        self.blocks: list[Block] = []
        self.amendments: list[tuple[Change, str]] = []
        self.conditions: list[Condition] = []
        self.heading = pen.pick(("{} {}", "Section {}: {}", "Part {} - {}"))
        self.lined = pen.layout not in ("list", "json") and pen.chance(0.7)  # Each clause starts a line.

    def opening(self) -> None:
        pen, general = self.pen, self.pen.words["general"]
        first, *rest = general["purpose"]
        self._add(pen.say(pen.words["headings"]["purpose"]), self._some([first], 1) + self._some(rest, pen.level + 1))
        rules = [
            general["outcomes"],
            pen.words["precedence"][self.precedence],
            general["own_section"],
            general["in_force"],
        ]
        self._add(pen.say(pen.words["headings"]["reading"]), [pen.say(rule) for rule in rules])

    def definitions(self, definitions: dict[str, Definition]) -> None:
        pen, texts = self.pen, []
        for term, definition in sorted(definitions.items()):
            tests = [self._test(test) for test in definition.tests]
            kind = "one" if len(tests) == 1 else "all" if definition.every else "any"
            texts.append(pen.say(pen.words["definition"][kind], term=term, one=tests[0], other=tests[-1]))
            self._amend(len(texts), definition.changes)
        self._add(pen.say(pen.words["headings"]["definitions"]), texts)

    def section(self, topic: Words, clauses: list[Clause]) -> None:
        pen, words = self.pen, self.pen.words["clauses"]
        pen.slots.update(about=topic["about"], noun=topic["noun"])
        used = {figure for rule in clauses for figure in rule.figures}
        spare = [figure for multiple in MULTIPLES if (figure := topic["step"] * multiple) not in used]
        size = pen.between(1, 2) + (pen.level == 1)
        entries: list[Clause | str] = [*clauses]
        for wording, figure in zip(pen.sample(words["near_misses"], size), pen.sample(spare, size), strict=True):
            when = clause(pen, pen.pick(self.conditions)) if "{when}" in wording else ""
            text = pen.say(wording, figure=pen.amount(figure, topic["unit"]), when=when)
            entries.insert(pen.between(1, len(entries)), text)
        texts = [f"{pen.say(words['scope'])} {topic['note'] if pen.chance(0.6) else ''}".strip()]
        for entry in entries:
            texts.append(entry if isinstance(entry, str) else self._clause(entry, topic["unit"]))
            if isinstance(entry, Clause):
                self._amend(len(texts), entry.changes, topic["unit"], self.precedence == "stacked" and bool(entry.when))
        self._add(topic["heading"], texts + self._some(words["procedure"], pen.between(0, 2)))

    def closing(self) -> None:
        pen, words = self.pen, self.pen.words["amendments"]
        for heading, wordings in pen.sample(pen.words["closing"].items(), pen.between(1, 2 + pen.level // 2)):
            self._add(heading, [text for wording in wordings[: pen.between(2, 4)] for text in self._some([wording], 1)])
        rows = []
        for number, (change, text) in enumerate(sorted(self.amendments, key=lambda each: each[0].day), 1):
            status = pen.pick(words["adopted" if change.adopted else "dropped"])
            rows.append({"number": str(number), "day": pen.date(change.day), "status": status, "change": text})
        heading, sentence = pen.say(pen.words["headings"]["amendments"]), pen.pick(words["sentence"])
        self.blocks.append(Rows(heading, words["columns"], rows, sentence))

    def _add(self, heading: str, texts: list[str]) -> None:
        number = len(self.blocks) + 1
        clauses = [f"{number}.{at} {text}" for at, text in enumerate(texts, 1)]
        self.blocks.append(Text(self.heading.format(number, heading), ["\n".join(clauses)] if self.lined else clauses))

    def _some(self, wordings: list[str], size: int) -> list[str]:
        """Clauses of procedure, with particulars that bear on nothing."""
        pen = self.pen
        return [
            pen.say(
                w,
                few=spelled(pen.between(2, 9)),
                month=pen.pick(common()["months"]),
                form=pen.reference()[:5],
                person=pen.person(),
            )
            for w in pen.sample(wordings, size)
        ]

    def _test(self, test: Test) -> str:
        if isinstance(test, str):
            return self.pen.say(self.pen.words["counts_as"], term=test)
        self.conditions.append(test)
        return clause(self.pen, test)

    def _clause(self, rule: Clause, unit: str) -> str:
        pen, words = self.pen, self.pen.words["clauses"]
        special = "supplement" if self.precedence == "stacked" else "special"
        return pen.say(
            words["standard" if rule.when is None else special if rule.figure else "bar"],
            figure=pen.amount(rule.figure, unit),
            when=self._test(rule.when) if rule.when else "",
            unless=pen.say(words["unless"], test=self._test(rule.unless)) if rule.unless else "",
        )

    def _amend(self, at: int, changes: tuple[Change, ...], unit: str = "", added: bool = False) -> None:
        pen, words, number = self.pen, self.pen.words["amendments"], f"{len(self.blocks) + 1}.{at}"
        for change in changes:
            if change.condition:
                noun = pen.domain["attributes"][change.condition.attribute]["noun"]
                text = pen.say(words["condition"], clause=number, noun=noun, condition=clause(pen, change.condition))
            else:
                wording = words["figure" if change.figure else "deletion"]
                what = "supplement" if added else "limit"
                text = pen.say(wording, clause=number, what=what, figure=pen.amount(change.figure, unit))
            self.amendments.append((change, text))
