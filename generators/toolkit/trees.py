"""Boolean rules: growing a random tree with a given truth table, and setting it out so that it has one reading.

No sentence holds two connectives. A nested rule becomes a named part, a deeper level of an outline, or nested JSON.
"""

import ast
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import msgspec

from generators.toolkit.dice import Dice
from generators.toolkit.grammar import capital
from generators.toolkit.layouts import Text
from generators.toolkit.pen import Pen
from generators.toolkit.vocabulary import common

Operator = Literal["all", "any", "none", "two", "unless", "branch"]


class Node(msgspec.Struct, frozen=True):
    """`two` wants two of three parts, `unless` the first and not the second, and `branch` is if, then, else."""

    operator: Operator
    parts: "list[int | Node]"  # A number stands for that condition.

    def holds(self, truths: Sequence[bool]) -> bool:
        parts = [truths[part] if isinstance(part, int) else part.holds(truths) for part in self.parts]
        match self.operator:
            case "all":
                return all(parts)
            case "any":
                return any(parts)
            case "none":
                return not any(parts)
            case "two":
                return sum(parts) >= 2
            case "unless":
                return parts[0] and not parts[1]
            case "branch":
                return parts[1] if parts[0] else parts[2]


def grow(dice: Dice, shape: str, positive: bool, plain: bool) -> tuple[Node, list[bool]]:
    """A random tree whose truth table is that of `shape`, such as "all(a, any(b, c))", up to order and negation.

    With it comes a sign for each condition: False where a sensible rule would name a fault and not a merit.
    A `positive` tree describes the good outcome, and a `plain` one has no "none" or "unless".
    """
    signs: list[bool] = []
    dual = dice.chance()

    def part(node: ast.expr, sign: bool) -> int | Node:
        if isinstance(node, ast.Call):
            return call(node, sign)
        signs.append(sign)
        return len(signs) - 1

    def call(node: ast.Call, sign: bool) -> Node:
        assert isinstance(node.func, ast.Name)
        if node.func.id == "branch":
            return Node(
                "branch", [part(node.args[0], True), *[part(arg, sign) for arg in dice.shuffled(node.args[1:])]]
            )
        args = dice.shuffled(node.args)
        if node.func.id == "two":
            return Node("two", [part(arg, sign) for arg in args])
        if (node.func.id == "all") != (sign != dual):
            return Node("any", [part(arg, sign) for arg in args])
        if plain or dice.chance(0.45):
            return Node("all", [part(arg, sign) for arg in args])
        if len(args) == 2 and dice.chance(0.7):
            return Node("unless", [part(args[0], sign), part(args[1], not sign)])
        return Node("none", [part(arg, not sign) for arg in args])

    return call(_parsed(shape), positive), signs


@cache
def _parsed(shape: str) -> Any:
    return ast.parse(shape, mode="eval").body


def as_named_parts(
    pen: Pen, tree: Node, clauses: Sequence[str], heading: str, subject: str, otherwise: str
) -> list[Text]:
    """The rule in sentences, with a block of its own for each nested part. `subject` is what follows when it holds."""
    words = common()["trees"]
    scheme = pen.pick(words["schemes"])
    waiting = [(tree, heading, subject)]
    blocks = []
    for node, title, result in waiting:
        parts = []
        for part in node.parts:
            if isinstance(part, int):
                parts.append(clauses[part])
            else:
                name = scheme["names"][len(waiting) - 1]
                parts.append(f"{name} {scheme['met']}")
                waiting.append((part, capital(name), parts[-1]))
        closing = otherwise if node is tree else scheme["unmet"]
        if node.operator in words["sentences"]:
            sentence = pen.say(
                words["sentences"][node.operator], result=result, **dict(zip("abc", parts, strict=False))
            )
            blocks.append(Text(title, [sentence, closing]))
        else:
            blocks.append(Text(title, [closing], f"{capital(result)} when {_lead(pen, node)}", parts))
    return blocks


def as_outline(pen: Pen, tree: Node, clauses: Sequence[str], subject: str, otherwise: str) -> str:
    """The rule as indented points."""

    def lines(node: Node, indent: str) -> list[str]:
        found = []
        roles = common()["trees"]["roles"].get(node.operator) or [""] * len(node.parts)
        for role, part in zip(roles, node.parts, strict=True):
            if isinstance(part, int):
                found.append(f"{indent}- {role}{clauses[part]}")
            else:
                found += [f"{indent}- {role}{_lead(pen, part)}", *lines(part, indent + "    ")]
        return found

    return "\n".join([f"{capital(subject)} when {_lead(pen, tree)}", *lines(tree, ""), otherwise])


def as_json(tree: Node, clauses: Sequence[str]) -> dict[str, Any]:
    parts = [clauses[part] if isinstance(part, int) else as_json(part, clauses) for part in tree.parts]
    keys = common()["trees"]["keys"][tree.operator]
    return {keys: parts} if isinstance(keys, str) else dict(zip(keys, parts, strict=True))


def _lead(pen: Pen, node: Node) -> str:
    leads = common()["trees"]["pair_leads" if len(node.parts) == 2 else "leads"]
    return pen.say(leads[node.operator])
