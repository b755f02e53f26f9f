from random import Random

import pytest

from curation.audit.audit import inspect
from sources.formats.kev import write_records
from tests.records import prose, record

NAMES = ["red", "tan", "sky", "ash"]


def _fair(seed, label=None, options=None, **more):
    rng = Random(seed)
    options = options or rng.sample(NAMES, 4)
    return record(prose(seed), label or rng.choice(options), options, **more)


def _audit(folder, train, test=()):
    write_records(folder / "train.jsonl", train)
    write_records(folder / "test.jsonl", test)
    return inspect(folder)


def _longest(seed):
    label = prose(-seed, 4)
    return _fair(seed, label, Random(seed).sample([label, *(prose(f"{seed}{n}", 1) for n in range(3))], 4))


FAIR = [_fair(seed) for seed in range(300)]
FAULTS = {
    "duplicates": FAIR + FAIR[:5],
    "near-duplicates": [*FAIR, record(prose(0) + " too")],
    "conflicts": [*FAIR, record("one state", "a"), record("One  state", "b")],
    "never right": [_fair(s, NAMES[s % 3]) for s in range(300)],
    "imbalance": [_fair(s, "red" if s % 2 else None) for s in range(300)],
    "option position": [_fair(s, Random(s).sample(NAMES, 4)[0]) for s in range(300)],
    "option length": [_longest(seed) for seed in range(1, 300)],
    "question without its state": [_fair(s, NAMES[s % 4], instructions=f"Case {s % 4}?") for s in range(300)],
    "no label": [*FAIR, record("unlabelled", None)],
    "long states": [*FAIR, record(prose(-1, 3100))],
}


def test_a_fair_set_has_no_finding(tmp_path):
    audit = _audit(tmp_path, FAIR[:250], FAIR[250:])
    assert audit.findings == []
    (family,) = audit.families
    assert (family.records, family.words["median"]) == ({"train": 250, "test": 50}, 30)
    assert sum(family.labels.values()) == sum(family.positions.values()) == 300


@pytest.mark.parametrize("kind", FAULTS)
def test_a_planted_fault_is_found(tmp_path, kind):
    findings = _audit(tmp_path, FAULTS[kind]).findings
    assert any(
        kind == found.kind or (found.kind == "shortcut" and f"{kind} 100%" in found.message) for found in findings
    )


@pytest.mark.parametrize("leaked", [FAIR[0], record(prose(0) + " too"), record("other words", group_id="g")])
def test_overlap_between_partitions_comes_first(tmp_path, leaked):
    findings = _audit(tmp_path, [*FAULTS["duplicates"], record("some words", group_id="g")], [leaked]).findings
    assert [finding.kind for finding in findings] == ["overlap", "duplicates"]
    assert findings[0].examples[0].endswith("matches test.jsonl:1")


def test_uneven_classes_are_no_shortcut(tmp_path):
    assert [finding.kind for finding in _audit(tmp_path, FAULTS["imbalance"]).findings] == ["imbalance"]


def test_minimal_pairs_are_no_fault(tmp_path):
    pairs = [record(f"{prose(seed)} {end}", end, group_id=seed) for seed in range(50) for end in "ab"]
    assert _audit(tmp_path, pairs).findings == []


def test_a_table_is_audited_and_its_text_stays_text(curate, tmp_path):
    rows = "".join(f"{prose(seed)},{'[red]x' if seed % 10 else 'y'}\n" for seed in range(100))
    (tmp_path / "t.csv").write_text("body,label\n" + rows)
    assert "'[red]x' is the label of 90%" in curate("inspect", "t.csv", "--text-column", "body").stdout
