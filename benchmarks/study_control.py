"""The control for studies, on real data and a real torso: equal mixes must tie, and scrambled labels must be caught.

    python benchmarks/study_control.py [--budget QUESTIONS] [--eval-size QUESTIONS] [--out DIR]

Set CURATE_DATA_DIR and CURATE_BENCHMARK to run it offline. It prints Markdown, and resumes if it is stopped.
"""

import argparse
import shutil
from pathlib import Path
from random import Random

import msgspec
from study_transfer import transfer_sample

from curation.api.ablate import ablate
from curation.api.build import build_mix
from curation.api.search import search
from curation.api.train_probe import train_probe
from curation.build.recipe import make_recipe
from curation.cli.terminal import progress
from curation.report import study_words as words
from curation.report.markdown import markdown_table
from curation.studies.results import Comparison, StudyResult
from sources.formats.kev import read_records, write_records

FAMILIES = {"trec": 1200, "dbpedia14": 600}
SCRAMBLED = "trec"


def scramble(clean: Path, target: Path) -> Path:
    """A copy of a build in which one family's train questions have labels drawn at random."""
    shutil.copytree(clean, target, dirs_exist_ok=True)
    records, random = read_records(clean / "train.jsonl"), Random(0)
    for record in (record for record in records if record.family == SCRAMBLED):
        for name, question in record.questions.items():
            key = random.choice(question.keys)
            label = key == "true" if question.type == "noul" else key
            record.questions[name] = msgspec.structs.replace(question, label=label)
    write_records(target / "train.jsonl", records)
    return target


def _cells(result: StudyResult, found: Comparison, verdict: str) -> list[str]:
    (transfer,) = (each for each in result.benchmark_effects if each.label == found.label)
    return [words.effect(found), words.detectable(found), verdict, f"{words.effect(transfer)}, {transfer.verdict}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=400)
    parser.add_argument("--eval-size", type=int, default=100)
    parser.add_argument("--transfer-size", type=int, default=50, help="Questions of each transfer task.")
    parser.add_argument("--ablation-seeds", type=int, default=6)
    parser.add_argument("--out", type=Path, default=Path("curated/control"))
    arguments = parser.parse_args()
    mixes = {arguments.out / name: seed for name, seed in [("mix", 0), ("copy", 0), ("redrawn", 1)]}
    for folder, seed in mixes.items():
        build_mix(make_recipe(FAMILIES, seed=seed), folder)
    scrambled = scramble(arguments.out / "mix", arguments.out / "scrambled")

    options = {"budget": arguments.budget, "eval_size": arguments.eval_size, "unseen": []}
    options["only_benchmarks"] = [transfer_sample(arguments.out, arguments.transfer_size)]
    with progress() as report:
        options |= {"out": arguments.out / "study", "progress": report}
        dropped = ablate(scrambled, seeds=arguments.ablation_seeds, **options)
        found = search(scrambled, runs=14, **options)
        equal = train_probe(list(mixes), **options)

    print(words.probe(equal), "\n")
    rows = [
        ["train-probe", f"{each.candidate} against {each.baseline}", *_cells(equal, each, each.verdict)]
        for each in equal.comparisons
        if each.metric == "nll"
    ]
    for effect in dropped.families:
        name = f"{'scrambled' if effect.family == SCRAMBLED else 'clean'} {effect.family}"
        rows.append(["ablate", f"training on {name}", *_cells(dropped, effect.overall, effect.verdict)])
    for each in found.comparisons:
        rows.append(["search", "winner against start, on test", *_cells(found, each, each.verdict)])
    columns = ["Command", "Control", "Change in log-loss", "Detectable", "Verdict", "transfer accuracy, points"]
    print(markdown_table(columns, rows))
    print(f"\n{words.verdicts(found)[0].text}")


if __name__ == "__main__":
    main()
