"""What every generated family must keep to. A new family is covered as soon as the registry finds it."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from functools import cache
from itertools import islice

import msgspec
import pytest

from generators.registry import families
from generators.samples import sample
from generators.shortcuts import shortcuts
from generators.toolkit import Generator, Ladder, Short
from sources.family import PARTITIONS
from sources.record import Record, as_text


def generators():
    """Each generator by its family's name. Those of a ladder also carry the level at which they start."""
    for name, family in families().items():
        if isinstance(family, Ladder):
            yield from ((f"{name}-{min(each.levels) + each.shift}", each) for each in family.generators)
        elif isinstance(family, Generator):
            yield name, family


FAMILIES = dict(generators())
AXES = ("domain", "layout", "structure")

pytestmark = pytest.mark.parametrize("name", FAMILIES)


@cache
def groups(name, partition="train"):
    return [FAMILIES[name].group(partition, 0, index) for index in range(600 if partition == "train" else 120)]


def is_short(name):
    return isinstance(FAMILIES[name], Short)


def pairs(name, size):
    return [pair for group in some_groups(name, size) for pair in zip(group[::2], group[1::2], strict=False)]


def records(name, partition="train"):
    return [record for group in groups(name, partition) for record in group]


def some_groups(name, size):
    return groups(name)[:size] + groups(name, "development")[:size]


def facts_of(name, stored):
    return msgspec.json.decode(json.dumps(stored), type=FAMILIES[name].facts)


def words(text):
    return re.findall(r"\w+", text.lower())


def runs(text, size):
    found = words(text)
    return set(zip(*(found[start:] for start in range(size)), strict=False))


def answers(record):
    return {key: (question.answer, question.target) for key, question in record.questions.items()}


DIGESTS = """
import hashlib, json
from generators.registry import families
from generators.samples import sample
print(json.dumps({
    name: hashlib.sha256(b"".join(r.to_line() for g in sample(family, 24, "development") for r in g)).hexdigest()
    for name, family in families().items()
}))
"""


@cache
def digests(hash_seed):
    environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    return json.loads(subprocess.check_output([sys.executable, "-c", DIGESTS], env=environment))


def test_the_bytes_do_not_depend_on_the_hash_seed(name):
    name = FAMILIES[name].name
    lines = b"".join(record.to_line() for group in sample(families()[name], 24, "development") for record in group)
    assert digests("1")[name] == digests("2")[name] == hashlib.sha256(lines).hexdigest()


def test_a_group_depends_on_its_seed_and_on_no_other_group(name):
    assert FAMILIES[name].group("train", 0, 17) == groups(name)[17]
    assert FAMILIES[name].group("train", 1, 17)[0].state != groups(name)[17][0].state


def test_groups_are_pairs_or_single_records_and_records_have_their_own_ids(name):
    everything = [record for partition in PARTITIONS for record in records(name, partition)]
    assert len({record.meta["id"] for record in everything}) == len(everything)
    assert {record.family for record in everything} == {FAMILIES[name].name}
    assert set(Counter(record.group for record in everything).values()) <= {1, FAMILIES[name].group_size}
    assert set(Counter(record.meta["pair_id"] for record in everything if "pair_id" in record.meta).values()) <= {2}


def test_labels_and_text_follow_from_the_stored_facts(name):
    for group in some_groups(name, 60):
        for record in group:
            stored = Record.from_json(json.loads(record.to_line()))
            facts = facts_of(name, stored.meta["facts"])
            solved = FAMILIES[name].solve(facts)
            for key, question in stored.questions.items():
                answer = solved[key]
                assert question.label == (max(answer, key=answer.get) if question.target else answer)
            assert FAMILIES[name].record(facts, stored.meta).to_line() == record.to_line()


def test_twins_differ_in_one_fact_which_flips_the_label(name):
    alike = []
    for one, twin in pairs(name, 120):
        assert sum(value != twin.meta["facts"][field] for field, value in one.meta["facts"].items()) == 1
        asked, asked_again = (next(iter(record.questions.values())) for record in (one, twin))
        assert asked.answer != asked_again.answer
        assert (asked.instructions, asked.keys) == (asked_again.instructions, asked_again.keys)
        first, second = (Counter(words(as_text(record.state))) for record in (one, twin))
        alike.append((first & second).total() / (first | second).total())
    assert sum(alike) >= (0.6 if is_short(name) else 0.75) * len(alike)


def test_filler_changes_the_text_and_never_the_label(name):
    family, by_setting, changed = FAMILIES[name], defaultdict(list), Counter()
    for group in groups(name):
        by_setting[group[0].meta["domain"], group[0].meta["structure"]].append(group[0])
    donors = [(one, other) for one, other, *_ in (alike for alike in by_setting.values() if len(alike) > 1)]
    for record, donor in donors:
        for field in family.filler:
            facts = facts_of(name, record.meta["facts"] | {field: donor.meta["facts"][field]})
            rewritten = family.record(facts, record.meta)
            assert answers(rewritten) == answers(record), field
            changed[field] += rewritten.state != record.state
    assert (changed or is_short(name)) and all(changed.values()), changed


def leaves(value, path=()):
    if isinstance(value, dict | list | tuple):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(child, (*path, key))
    else:
        yield path, value


def with_leaf(value, path, leaf):
    if not path:
        return leaf
    copy = dict(value) if isinstance(value, dict) else list(value)
    copy[path[0]] = with_leaf(value[path[0]], path[1:], leaf)
    return copy


def test_every_fact_that_the_solver_uses_is_in_the_text(name):
    """Alter each stored value in turn: whenever an answer moves, the text must move too."""
    family, seen, moved = FAMILIES[name], defaultdict(dict), 0
    chosen = [group[0] for group in some_groups(name, 24)]
    for record in chosen:
        for path, leaf in leaves(record.meta["facts"]):
            seen[path][leaf] = None
    for record in chosen:
        stored = record.meta["facts"]
        solved = family.solve(facts_of(name, stored))
        for path, leaf in leaves(stored):
            nearby = [not leaf] if isinstance(leaf, bool) else [leaf - 1, leaf + 1] if isinstance(leaf, int) else []
            if isinstance(leaf, str) and is_short(name):
                nearby = [each for _, each in leaves(stored) if isinstance(each, str) and each != leaf][-4:]
            for other in [*nearby, *islice((value for value in seen[path] if value != leaf), 2)]:
                try:
                    facts = facts_of(name, with_leaf(stored, path, other))
                    if all(family.solve(facts)[key] == solved[key] for key in record.questions):
                        continue
                    rewritten = family.record(facts, record.meta)
                except Exception:  # The altered facts are not a possible case.
                    continue
                moved += 1
                assert list(rewritten.texts()) != list(record.texts()), (record.meta["id"], path, other)
    assert moved >= len(chosen) / 2


def test_what_is_held_out_is_in_development_and_test_alone(name):
    family = FAMILIES[name]
    for axis in ("domain",) if is_short(name) else AXES:
        held_out = set(family.held_out[axis])
        assert held_out and not held_out & set(family.trained[axis])
        for partition in PARTITIONS:
            used = {record.meta[axis] for record in records(name, partition)}
            assert bool(used & held_out) == (partition in ("development", "test"))


def test_train_has_every_level_and_varies_its_setting_and_its_questions(name):
    train = records(name)
    assert len({record.meta["domain"] for record in train}) >= (30 if is_short(name) else 6)
    assert len({record.meta["register" if is_short(name) else "layout"] for record in train}) >= 4
    assert {record.meta["level"] - FAMILIES[name].shift for record in train} == set(FAMILIES[name].levels)
    assert len({key for record in train for key in record.questions}) >= (2 if is_short(name) else 3)
    assert len({question.type for record in train for question in record.questions.values()}) >= 2


def test_no_record_repeats_and_no_two_groups_are_near_duplicates(name):
    everything = [record for partition in PARTITIONS for record in records(name, partition)]
    # A few sentences can recur by chance, and a build then drops them.
    assert len({as_text(record.state) for record in everything}) >= (0.99 if is_short(name) else 1) * len(everything)
    if is_short(name):
        return
    by_setting = defaultdict(list)
    for group in groups(name):
        by_setting[tuple(group[0].meta[axis] for axis in AXES)].append(runs(as_text(group[0].state), 3))
    for states in by_setting.values():
        assert all(len(a & b) < 0.8 * len(a | b) for at, a in enumerate(states) for b in states[:at])


def test_level_0_is_a_few_plain_sentences(name):
    for record in records(name) + records(name, "development"):
        if record.meta["level"] == 0:
            assert 8 <= len(as_text(record.state).split()) <= 40, record.state


def test_every_option_is_sometimes_right(name):
    offered, right, expected = Counter(), Counter(), Counter()
    for record in records(name):
        for key, question in record.questions.items():
            right[key, question.answer] += 1
            for option in question.keys:
                offered[key, option] += 1
                expected[key, option] += 1 / len(question.keys)
    assert [option for option in offered if expected[option] >= 12 and not 0 < right[option] < offered[option]] == []


def test_no_guess_without_the_state_beats_chance_by_five_points(name):
    assert {found.guess: found.gain for found in shortcuts(records(name)) if found.gain > 0.05} == {}


SLIPS = re.compile(
    r"[{}]|/an |\[[^\]\n]*\|[^\]\n]*\]|\bNone\b(?! of)|\w  +\w| [,.;](?!\w)|[a-z]\.\.(?!\.)|,,"
    r"|\b(the|of|to|is) \1\b|\b(?:the|an?) (?:the|an?) |\ba (?!one|once|eu)[aeio][a-z]|\ban (?!h)[b-df-gj-np-tv-z][a-z]"
    r"|(?<![\d.,:-])1 (?:day|hour|minute|week|month|year|item|unit)s\b"
)


def test_the_text_has_no_unfilled_slot_or_slip_of_grammar(name):
    for group in some_groups(name, 120):
        for record in group:
            shown = [record.state, *([q.instructions, q.options] for q in record.questions.values())]
            for _, text in leaves(shown):
                slip = SLIPS.search(text) if isinstance(text, str) else None
                assert not slip, (record.meta["id"], text[max(0, slip.start() - 40) : slip.end() + 40])


@cache
def benchmark_runs(folder):
    items = [json.loads(line) for path in sorted(folder.glob("*.jsonl")) for line in path.read_bytes().splitlines()]
    texts = (text for item in items for _, text in leaves([item["state"], item["question"]]) if isinstance(text, str))
    return {run for text in texts for run in runs(text, 8)}


def test_no_run_of_eight_words_is_shared_with_jevbench(name, data):
    theirs = benchmark_runs(data / "jevbench")
    assert theirs
    for group in some_groups(name, 120):
        assert not runs(" ".join(group[0].texts()), 8) & theirs
