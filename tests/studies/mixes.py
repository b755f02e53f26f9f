"""Small mixes whose words tell their labels."""

from pathlib import Path
from random import Random

from sources.formats.kev import write_records
from tests.records import record

OPTIONS = ("a", "b", "c")
QUICK = {"benchmarks": [], "unseen": []}
FLAGS = ("--no-benchmark", "--unseen", "none")


def rows(family, count, start=0, scrambled=False, vocabulary=None):
    """Each state has words of its label, from the family's vocabulary, and one word of its own."""
    made = []
    for number in range(start, start + count):
        random = Random(f"{family}/{number}")
        label = random.choice(OPTIONS)
        words = [f"{vocabulary or family}{label}{random.randrange(60)}" for _ in range(3)] + [f"{family}row{number}"]
        label = random.choice(OPTIONS) if scrambled else label
        made.append(record(" ".join(words), label, OPTIONS, source=family, group_id=f"{family}/{number}"))
    return made


def write_mix(name, train, held_out=60, **partitions):
    """A folder of four partitions. Unless they are given, the held-out ones are clean rows of the train families."""
    folder = Path(name)
    folder.mkdir(parents=True, exist_ok=True)
    families = sorted({row.family for row in train})
    for start, partition in enumerate(("calibration", "development", "test"), 1):
        clean = [row for family in families for row in rows(family, held_out, 100_000 * start)]
        write_records(folder / f"{partition}.jsonl", partitions.get(partition, clean))
    write_records(folder / "train.jsonl", train)
    return folder
