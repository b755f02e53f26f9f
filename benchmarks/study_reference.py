"""The reference experiment's open question: is it TREC or policy that helps, and do the skill families?

    python benchmarks/study_reference.py [--budget QUESTIONS | --epochs N] [--eval-size QUESTIONS] [--model M]

Set CURATE_DATA_DIR and CURATE_BENCHMARK to run it offline. It prints Markdown, and resumes if it is stopped.
A mix that is already in the output folder is used as it is.
"""

import argparse
from pathlib import Path

from study_transfer import transfer_sample

from curation.api.build import build_mix
from curation.api.train_probe import train_probe
from curation.build.recipe import make_recipe
from curation.cli.terminal import progress
from curation.report import study_words as words
from curation.report.markdown import markdown_table
from curation.report.study_tables import baselines
from curation.studies.results import StudyResult

MIXES = {
    "8k": ("8k", ""),
    "plus-trec": ("8k", "trec"),
    "plus-policy": ("8k", "policy"),
    "plus-both": ("9.9k", ""),
    "skills": ("skills", ""),
}


def scores(result: StudyResult) -> str:
    rows = [
        [
            row.name,
            f"{row.development.accuracy:.1%}",
            f"{row.development.nll:.3f}",
            *(f"{row.by_family[family].accuracy:.1%}" for family in ("trec", "policy")),
            *map(words.benchmark, row.benchmarks.values()),
        ]
        for row in (*baselines(result), *result.mixes)
    ]
    return markdown_table(["Mix", "Accuracy", "Log-loss", "On trec", "On policy", *result.chance.benchmarks], rows)


def tasks(result: StudyResult) -> str:
    names = list(result.chance.benchmarks["transfer"].by_family)
    rows = [
        [row.name, *(f"{100 * row.benchmarks['transfer'].by_family[name].accuracy:.0f}" for name in names)]
        for row in (*baselines(result), *result.mixes)
    ]
    return markdown_table(["Accuracy, %", *names], rows)


def differences(result: StudyResult) -> str:
    columns = {
        "Log-loss, all families": ("nll", "development"),
        "On families that both trained on": ("nll", "trained by both"),
        "On families that neither did": ("nll", "trained by neither"),
    } | {f"{name} accuracy, points": ("accuracy", name) for name in result.chance.benchmarks}
    cells = {
        (each.candidate, each.metric, each.on): words.effect(each)
        + ("" if each.verdict == "inconclusive" else f", {each.verdict}")
        for each in (*result.comparisons, *result.effects, *result.benchmark_effects)
    }
    rows = [[mix.name, *(cells.get((mix.name, *on), "") for on in columns.values())] for mix in result.mixes[1:]]
    return markdown_table([f"Against {result.mixes[0].name}", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, help="Default: 1200.")
    parser.add_argument("--epochs", type=float)
    parser.add_argument("--eval-size", type=int, default=30)
    parser.add_argument("--transfer-size", type=int, default=100, help="Questions of each transfer task.")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--mixes", nargs="+", choices=list(MIXES), default=list(MIXES))
    parser.add_argument("--model")
    parser.add_argument("--out", type=Path, default=Path("curated/reference"))
    options = vars(parser.parse_args())
    out = options.pop("out")
    transfer = transfer_sample(out, options.pop("transfer_size"))
    if not (options["budget"] or options["epochs"]):
        options["budget"] = 1200
    with progress() as report:
        for name, (preset, added) in MIXES.items():
            if not (out / name).exists():
                build_mix(make_recipe(added, preset=preset), out / name, progress=report)
        mixes = [out / name for name in options.pop("mixes")]
        options["eval_on"] = out / "skills"  # It has every family, so any choice of mixes is scored on the same rows.
        result = train_probe(mixes, benchmarks=[transfer], out=out / "study", progress=report, **options)

    setting = " ".join([words.probe(result), words.evaluation(result), *result.notes, *words.caveats(result)])
    verdicts = "\n".join(f"- {finding.text}" for finding in words.findings(result))
    print(setting, scores(result), differences(result), tasks(result), verdicts, sep="\n\n")


if __name__ == "__main__":
    main()
