"""The control for studies, on real data and a real torso: equal mixes must tie, and scrambled labels must be caught.

    python benchmarks/study_control.py [--budget QUESTIONS] [--eval-size QUESTIONS] [--out DIR]

Set CURATE_DATA_DIR and CURATE_BENCHMARK to run it offline. It prints Markdown, and resumes if it is stopped.
"""

import argparse
import shutil
from pathlib import Path
from random import Random

import msgspec

from curation.build.build import build_mix
from curation.build.recipe import make_recipe
from curation.cli.terminal import progress
from curation.report import study_words as words
from curation.studies.ablation import ablate
from curation.studies.compare import train_probe
from curation.studies.searching import search
from sources.kev import read_records, write_records

FAMILIES = {"trec": 600, "dbpedia14": 600, "agnews": 200}  # About 600 questions each.
SCRAMBLED = "trec"


def scramble(clean: Path, target: Path) -> None:
    """A copy of a build in which one family's train questions have labels drawn at random."""
    shutil.copytree(clean, target, dirs_exist_ok=True)
    records, random = read_records(clean / "train.jsonl"), Random(0)
    for record in (record for record in records if record.family == SCRAMBLED):
        for name, question in record.questions.items():
            key = random.choice(question.keys)
            label = key == "true" if question.type == "noul" else key
            record.questions[name] = msgspec.structs.replace(question, label=label)
    write_records(target / "train.jsonl", records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=400)
    parser.add_argument("--eval-size", type=int, default=100)
    parser.add_argument("--out", type=Path, default=Path("curated/control"))
    arguments = parser.parse_args()
    mix, copy, redrawn, scrambled = (arguments.out / name for name in ("mix", "copy", "redrawn", "scrambled"))
    for folder, seed in [(mix, 0), (copy, 0), (redrawn, 1)]:
        build_mix(make_recipe(FAMILIES, seed=seed), folder)
    scramble(mix, scrambled)

    options = {"budget": arguments.budget, "eval_size": arguments.eval_size, "unseen": [], "benchmarks": []}
    with progress() as report:
        options |= {"out": arguments.out / "study", "progress": report}
        equal = train_probe([mix, copy, redrawn], **options)
        dropped = ablate(scrambled, **options)
        found = search(scrambled, runs=16, **options)

    print(words.probe(equal), words.evaluation(equal), "\n")
    print("| Control | Change in log-loss (95% interval) | Verdict |\n|---|---|---|")
    for each in (each for each in equal.comparisons if each.metric == "nll"):
        print(f"| `train-probe`: {each.candidate} against {each.baseline} | {words.effect(each)} | {each.verdict} |")
    for effect in dropped.families:
        name = f"scrambled {effect.family}" if effect.family == SCRAMBLED else effect.family
        print(f"| `ablate`: training on {name} | {words.effect(effect.overall)} | {effect.verdict} |")
    assert found.search
    if confirmed := found.search.confirmation:
        print(f"| `search`: winner against start, on test | {words.effect(confirmed)} | {confirmed.verdict} |")
    print(f"\n{words.findings(found)[0].text}")


if __name__ == "__main__":
    main()
