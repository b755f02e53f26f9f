import re
from collections import Counter, defaultdict
from functools import cache
from itertools import permutations, product

import msgspec
import numpy as np
import pytest

from generators.families.rules import DOCUMENTS
from generators.families.rules.documents import Facts
from generators.samples import sample
from generators.toolkit import Dice, Pen
from generators.toolkit.trees import Node, as_json, as_named_parts, as_outline, grow

SHAPES = (*DOCUMENTS.structures, *DOCUMENTS.held_out_structures)


def truth_table(tree, size):
    return tuple(bool(tree.holds(truths)) for truths in product((False, True), repeat=size))


@cache
def reorderings(size):
    rows = np.array(list(product((0, 1), repeat=size)))
    places = 2 ** np.arange(size)[::-1]
    return np.array([(rows[:, order] ^ flips) @ places for order in permutations(range(size)) for flips in rows])


def canonical(table):
    """The least table that reordering or negating the conditions, or negating the outcome, can give."""
    variants = np.array(table)[reorderings(len(table).bit_length() - 1)] @ 2 ** np.arange(len(table))
    return len(table), int(min(variants.min(), 2 ** len(table) - 1 - variants.max()))


def test_no_held_out_rule_has_a_twin_in_train_however_it_is_negated_or_reordered():
    classes = defaultdict(set)
    for partition in ("train", "development"):
        for group in sample(DOCUMENTS, 400, partition):
            facts = msgspec.convert(group[0].meta["facts"], Facts)
            classes[group[0].meta["structure"]].add(canonical(truth_table(facts.tree, len(facts.conditions))))
    assert set(classes) == set(SHAPES)
    assert all(len(found) == 1 for found in classes.values())
    assert len(set().union(*classes.values())) == len(SHAPES)


def test_a_group_is_two_flips_and_two_changes_that_do_not_matter():
    for group in sample(DOCUMENTS, 300):
        labels = [next(iter(record.questions.values())).label for record in group]
        stated = [record.meta["facts"]["values"] | record.meta["facts"]["others"] for record in group]
        assert labels[0] == labels[2] != labels[1] == labels[3]
        for one, other in ((0, 1), (2, 3), (0, 2), (1, 3)):
            assert sum(stated[one][label] != stated[other][label] for label in stated[one]) == 1


def test_many_values_lie_exactly_at_a_threshold():
    at_bound = Counter(
        facts["values"][condition["attribute"]] in condition["bounds"]
        for facts in (group[0].meta["facts"] for group in sample(DOCUMENTS, 300, level=2))
        for condition in facts["conditions"]
        if "bounds" in condition
    )
    assert at_bound[True] > 0.15 * at_bound.total()


def read_named_parts(blocks):
    """Parse the sentences back into a tree, knowing nothing but English."""
    by_name = {block.heading.lower(): block for block in blocks}

    def part(text):
        named = [name for name in by_name if text.lower().startswith(name + " ")]
        return node(by_name[named[0]]) if named else int(re.fullmatch(r"c(\d)", text)[1])

    def node(block):
        if block.points:
            return Node(read_lead(block.lead), [part(point) for point in block.points])
        found = re.findall(
            r"(?:whether|when|unless|where|if) (c\d|\w+ \w (?:is \w+|applies|holds))", block.sentences[0]
        )
        return Node("branch" if "whether" in block.sentences[0] else "unless", [part(text) for text in found])

    return node(blocks[0])


def read_lead(text):
    cues = {
        "any": "at least one|any of|one or both",
        "two": "two",
        "none": "none of|neither",
        "all": "all of|every one|both",
        "unless": "exception is not",
        "branch": "whichever",
    }
    return next(operator for operator, cue in cues.items() if re.search(cue, text))


def read_outline(lines, depth=0):
    lead = lines.pop(0)
    parts = []
    while lines[0].startswith("    " * depth + "- "):
        parts.append(read_outline(lines, depth + 1) if lines[0].endswith(":") else int(lines.pop(0)[-1]))
    return Node(read_lead(lead), parts)


def read_json(rule):
    if isinstance(rule, str):
        return int(rule[1])
    names = {"all_of": "all", "any_of": "any", "none_of": "none", "at_least_two_of": "two", "provided_that": "unless"}
    first = next(iter(rule))
    return Node(names.get(first, "branch"), [*map(read_json, rule[first] if len(rule) == 1 else rule.values())])


@pytest.mark.parametrize("shape", SHAPES)
def test_every_rendering_reads_back_as_the_tree_that_was_meant(shape):
    for seed in range(40):
        tree, signs = grow(Dice(seed), shape, positive=seed % 2 == 0, plain=False)
        pen, clauses = Pen(seed, {}, {}, "prose", 3), [f"c{at}" for at in range(len(signs))]
        assert read_named_parts(as_named_parts(pen, tree, clauses, "Rule", "it passes", "Otherwise it fails.")) == tree
        assert read_outline(as_outline(pen, tree, clauses, "it passes", "Otherwise it fails.").split("\n")) == tree
        assert read_json(as_json(tree, clauses)) == tree


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if "branch" not in shape])
def test_a_case_with_every_merit_gets_the_good_outcome(shape):
    for seed, positive in product(range(20), (False, True)):
        tree, signs = grow(Dice(seed), shape, positive, plain=False)
        assert tree.holds(signs) == positive
