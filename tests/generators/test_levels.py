from collections import Counter
from itertools import islice

import pytest

from generators.families.policy import FAMILY as POLICY
from generators.families.rules import FAMILY as RULES
from generators.samples import sample
from generators.toolkit import Dice
from generators.toolkit.levels import at_levels
from sources.errors import CurateError
from sources.family import PARTITIONS
from sources.public import DATASETS
from sources.public.family import PublicFamily


def records(family, size, partition="train"):
    return list(islice((record for group in family.groups(partition, 0) for record in group), size))


@pytest.mark.parametrize("seed", range(4))
def test_weights_are_shares_of_records_whatever_the_size_of_a_levels_groups(seed):
    dice = Dice(seed)
    weights = {level: dice.between(1, 5) for level in dice.sample(range(6), 3)}
    drawn = Counter(record.meta["level"] for record in records(at_levels(RULES, weights), 200))
    assert drawn.keys() == weights.keys()
    assert all(abs(drawn[level] - 200 * weight / sum(weights.values())) <= 6 for level, weight in weights.items())


def test_a_levels_records_are_the_same_in_every_blend():
    alone = records(at_levels(POLICY, {1: 1}), 60)
    blended = [record for record in records(POLICY, 200) if record.meta["level"] == 1]
    assert blended and blended == alone[: len(blended)]


@pytest.mark.parametrize("partition", PARTITIONS[1:])
def test_held_out_partitions_have_every_level_whatever_train_has(partition):
    held_out = records(at_levels(POLICY, {0: 1}), 60, partition)
    assert held_out == records(POLICY, 60, partition)
    assert {record.meta["level"] for record in held_out} == set(range(6))


def test_levels_that_a_family_lacks_are_passed_over_unless_it_has_none_of_them():
    assert {record.meta["level"] for record in records(at_levels(POLICY, {2: 1, 9: 1, 0: 0}), 10)} == {2}
    with pytest.raises(CurateError, match=r"has the levels 0, 1, 2, 3, 4, 5, and none of those asked for \(9\)"):
        at_levels(POLICY, {9: 1})


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf")])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(CurateError, match="Level 0 has the weight"):
        at_levels(POLICY, {0: weight})


def test_a_public_family_has_no_levels():
    trec = PublicFamily(DATASETS["trec"], None)
    assert at_levels(trec, {0: 1}) is trec
    with pytest.raises(CurateError, match="It has no levels"):
        sample(trec, 1, level=0)


def test_a_level_without_twins_has_single_records():
    assert [len(group) for group in sample(RULES, 2, level=0) + sample(RULES, 1, level=3)] == [1, 1, 4]
    assert "pair_id" not in sample(RULES, 1, level=0)[0][0].meta
