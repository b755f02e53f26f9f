"""Whether a model learns each generated family, as a Markdown table.

python benchmarks/learnable.py [FAMILY]...            # a probe for each family, on 3,000 rows of level 0
python benchmarks/learnable.py --ladder [FAMILY]...   # one probe on the default blends, scored level by level

Short passages are scored on subjects and wordings that are both held out, and documents on held-out subjects.
"""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import count, islice
from math import sqrt
from statistics import fmean

import numpy as np

from curation.studies.majority import majority
from curation.studies.metrics import AnswerKey
from generators.registry import families
from generators.toolkit import Generator, Ladder
from generators.toolkit.levels import Levelled
from sources.record import Question, Record
from trainer.probe import Probe
from trainer.settings import CPU_MODEL, Job, Settings, resolve
from trainer.trainer import Trainer

LADDER_MODEL = "HuggingFaceTB/SmolLM2-135M"


def first_records(groups: Iterable[list[Record]], size: int) -> list[Record]:
    return list(islice((record for group in groups for record in group), size))


def writer(family: Levelled, level: int) -> Generator:
    return family.writer(level) if isinstance(family, Ladder) else family


def unseen(family: Levelled, level: int) -> Iterator[list[Record]]:
    """The development groups of one level that are furthest from train."""
    novelties, place = writer(family, level).novelties, list(family.levels).index(level)
    newest = max(novelties, key=lambda axes: ("domain" in axes, len(axes)))
    for turn in count(novelties.index(newest), len(novelties)):
        yield family.group("development", 0, turn * len(family.levels) + place)


def set_twins(family: Levelled, twins: bool) -> None:
    for generator in {writer(family, level) for level in family.levels}:
        generator.levels = {number: level._replace(twins=twins) for number, level in generator.levels.items()}


def questions(records: list[Record]) -> list[tuple[str, Question]]:
    return [pair for record in records for pair in record.questions.items()]


def commonest(records: list[Record]) -> float:
    """The accuracy of always giving the commonest answer, and never less than chance."""
    key = AnswerKey(records)
    return max(key.scores(guess).accuracy for guess in (majority(key), key.chance()))


def marks(probe: Probe, records: list[Record]) -> list[bool]:
    predicted = probe.predict(records).probabilities
    pairs = zip(questions(records), predicted, strict=True)
    return [question.keys[int(np.argmax(row))] == question.answer for (_, question), row in pairs]


def with_interval(hits: list[bool]) -> str:
    """Accuracy, and half the width of its 95% interval."""
    mean = fmean(hits)
    return f"{mean:.1%} ± {196 * sqrt(mean * (1 - mean) / len(hits)):.1f}"


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print(f"|---|{'---:|' * (len(cells) - 1)}")


def each_family(trainer: Trainer, chosen: dict[str, Levelled], args: argparse.Namespace) -> None:
    print_header("Family", "Level", "Commonest answer", "Untrained", "Trained", "Gap closed")
    for name, family in chosen.items():
        levels = [level for level in args.levels if level in family.levels] or [min(family.levels)]
        scored = {level: first_records(unseen(family, level), args.scored or 400) for level in levels}
        if args.twins is not None:
            set_twins(family, args.twins)
        train = first_records(family.blended("train", args.seed, dict.fromkeys(levels, 1)), args.rows or 3000)
        untrained = trainer.untrained(args.seed)
        before = {level: fmean(marks(untrained, records)) for level, records in scored.items()}
        ((_, probe),) = trainer.train([Job(name, train, args.seed)])
        for level, records in scored.items():
            hits, floor = marks(probe, records), commonest(records)
            print_row(
                f"`{name}`",
                level,
                f"{floor:.1%}",
                f"{before[level]:.1%}",
                with_interval(hits),
                f"{(fmean(hits) - floor) / (1 - floor):.0%}",
            )
            if args.by_question:
                print("Loss:", *(f"{loss:.2f}" for loss in probe.training.loss[1::2]), file=sys.stderr)
                names = np.array([key for key, _ in questions(records)])
                print(
                    {key: round(np.mean(hits, where=names == key), 2).item() for key in set(names.tolist())},
                    file=sys.stderr,
                )


def ladder(trainer: Trainer, chosen: dict[str, Levelled], args: argparse.Namespace) -> None:
    train = {
        name: first_records(family.groups("train", args.seed), args.rows or 600) for name, family in chosen.items()
    }
    ((_, probe),) = trainer.train([Job("ladder", [record for rows in train.values() for record in rows], args.seed)])
    levels = sorted({level for family in chosen.values() for level in family.levels})
    hits, floors = {level: [] for level in levels}, {level: [] for level in levels}
    print_header("Family", *(f"Level {level}" for level in levels))
    for name, family in chosen.items():
        cells = dict.fromkeys(levels, "")
        for level in family.levels:
            records = first_records(unseen(family, level), args.scored or 60)
            own, floor = marks(probe, records), commonest(records)
            hits[level] += own
            floors[level] += [floor] * len(own)
            cells[level] = f"{fmean(own):.0%} ({floor:.0%})"
        print_row(f"`{name}`", *cells.values())
    print_row("All", *(with_interval(hits[level]) for level in levels))
    print_row("Commonest answer", *(f"{fmean(floors[level]):.1%}" for level in levels))


def main() -> None:
    generated = {name: family for name, family in families().items() if isinstance(family, Levelled)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*", default=list(generated))
    parser.add_argument("--ladder", action="store_true")
    parser.add_argument("--levels", type=lambda text: [int(each) for each in text.split(",")], default=[0])
    parser.add_argument("--rows", type=int, help="Train records a family. Default: 3,000, or 600 with --ladder.")
    parser.add_argument("--scored", type=int, help="Records scored at a level. Default: 400, or 60 with --ladder.")
    parser.add_argument("--twins", action=argparse.BooleanOptionalAction, help="Train with twins, or without.")
    parser.add_argument("--by-question", action="store_true", help="Also print accuracy on each kind of question.")
    parser.add_argument("--model")
    parser.add_argument("--learning-rate", type=float)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    model = args.model or (LADDER_MODEL if args.ladder else CPU_MODEL)
    setup = resolve(Settings(model=model, learning_rate=args.learning_rate))
    print(f"{setup.model}, layer {setup.layer}, learning rate {setup.learning_rate:g}", file=sys.stderr)
    (ladder if args.ladder else each_family)(Trainer(setup), {name: generated[name] for name in args.families}, args)
    print(f"{time.process_time():.0f} CPU seconds", file=sys.stderr)


if __name__ == "__main__":
    main()
