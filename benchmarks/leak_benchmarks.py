"""The leak check on benchmarks as people download them, with no option but the benchmark, as Markdown tables.

python benchmarks/leak_benchmarks.py DATA_DIR [--show]

`--show` prints each miss and each false alarm, to be read.
"""

import argparse
import builtins
import json
import keyword
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from curation.leaks import LeakReport, leak_check
from sources.io.rows import read_rows

Rows = list[Any]
PROMPTS = (
    "Question: {}\nAnswer:",
    "Solve the following problem step by step.\n\n{}",
    "{} Reply with the final number only.",
    "You are a careful tutor. {} Show your work.",
    "Q: {}\nA: Let's think step by step.",
)
KEPT_NAMES = {*keyword.kwlist, *dir(builtins)}


class Case(NamedTuple):
    name: str
    benchmark: Path | Rows
    rows: Path | Rows


def load(path: Path) -> Rows:
    return [row.value for row in read_rows(path)]


def docstring_prose(task: dict[str, str]) -> str:
    """The docstring of the function to write, up to its first example."""
    function = task["prompt"][task["prompt"].index(f"def {task['entry_point']}(") :]
    docstring = re.split("\"\"\"|'''", function)[1]
    return " ".join(re.split(rf">>>|(?i:\n\s*(?:for )?examples?)|\n\s*{task['entry_point']}\(", docstring)[0].split())


def renamed(code: str) -> str:
    """Without comments, and with every name changed but those of keywords, built-ins and attributes."""
    names: dict[str, str] = {}

    def rename(found: re.Match[str]) -> str:
        if found[0].startswith("#"):
            return ""
        is_kept = not found[0].isidentifier() or found[0] in KEPT_NAMES
        return found[0] if is_kept else names.setdefault(found[0], f"v{len(names)}")

    return re.sub(r"""(?s:\"\"\".*?\"\"\")|"[^"\n]*"|'[^'\n]*'|#.*|\.\w+|\w+""", rename, code)


def leaks(data: Path) -> Iterator[Case]:
    folder = data / "benchmarks"
    aqua, humaneval, math = (folder / f"{name}.jsonl.gz" for name in ("aqua-by-option", "humaneval", "math"))
    yield Case("AQuA's questions, against a row for each option", aqua, list({r["question"]: 0 for r in load(aqua)}))
    mnli = data / "sources/mnli/validation_matched.parquet"
    yield Case("MNLI's hypotheses alone", mnli, [row["hypothesis"] for row in load(mnli)])
    questions = [row["question"] for row in load(folder / "gsm8k-test.jsonl.gz")[:200]]
    prompted = [prompt.format(question) for question in questions for prompt in PROMPTS]
    yield Case("GSM8K's questions, against each under five prompts", prompted, questions)
    yield Case(
        "GSM8K's worked answers alone",
        folder / "gsm8k-test.jsonl.gz",
        [r["answer"] for r in load(folder / "gsm8k-test.jsonl.gz")],
    )
    tasks = load(humaneval)
    yield Case(
        "HumanEval's docstrings, the prose alone", humaneval, [f"Write a function. {docstring_prose(t)}" for t in tasks]
    )
    solutions = [task["canonical_solution"] for task in tasks if len(task["canonical_solution"]) > 250]
    yield Case("HumanEval's solutions over 250 characters, renamed", humaneval, list(map(renamed, solutions)))
    problems = [row["problem"] for row in load(math)]
    drawn = [re.sub(r"(?s)\[asy\].*?\[/asy\]", "", problem) for problem in problems if "[asy]" in problem]
    yield Case("MATH's problems without their drawings", math, drawn)
    yield Case("MATH's problems in a prompt", math, [PROMPTS[3].format(problem) for problem in problems])
    college = folder / "college-math.jsonl.gz"
    respaced = [re.sub(r"\\(left|right)\b|(?<=[-+=]) | (?=[-+=])", "", row["question"]) for row in load(college)]
    yield Case("CollegeMath's problems, their LaTeX respaced", college, respaced)


def strangers(data: Path) -> Iterator[Case]:
    def file(name: str) -> Path:
        return data / "benchmarks" / f"{name}.jsonl.gz"

    yield Case("CollegeMath, against MATH", file("math"), file("college-math"))
    yield Case("MATH, against CollegeMath", file("college-math"), file("math"))
    yield Case("GSM8K train with its answers, against test", file("gsm8k-test"), file("gsm8k-train"))
    yield Case("GSM8K train, against AQuA", file("aqua-by-option"), file("gsm8k-train"))
    mnli = data / "sources/mnli"
    yield Case(
        "MNLI's mismatched set, against its matched set",
        mnli / "validation_matched.parquet",
        mnli / "validation_mismatched.parquet",
    )
    nearest = [row["train"][0] for row in load(file("codealpaca-verdicts")) if not row["results"][0]]
    yield Case(
        "CodeAlpaca's nearest rows judged innocent, against HumanEval", file("humaneval"), list(dict.fromkeys(nearest))
    )
    library = sorted(Path(json.__file__).parents[1].glob("*.py"))
    yield Case(
        "Python's standard library, against HumanEval", file("humaneval"), [file.read_text("utf-8") for file in library]
    )


def check(case: Case) -> LeakReport:
    with tempfile.TemporaryDirectory() as scratch:
        paths = []
        for name, rows in (("rows", case.rows), ("benchmark", case.benchmark)):
            paths.append(rows if isinstance(rows, Path) else Path(scratch, f"{name}.jsonl"))
            if not isinstance(rows, Path):
                paths[-1].write_text("".join(json.dumps({"text": text}) + "\n" for text in rows))
        return leak_check(*paths)


def misses(case: Case, report: LeakReport) -> Iterator[str]:
    flagged = {leak.row for leak in report.leaks}
    return (
        repr(text[:400])
        for number, text in enumerate(load(case.rows) if isinstance(case.rows, Path) else case.rows, 1)
        if number not in flagged
    )


def alarms(_: Case, report: LeakReport) -> Iterator[str]:
    for leak in report.leaks:
        if leak.passage and leak.item_passage:
            yield f"{leak.score} {leak.detector} {leak.passage.text[:250]!r}\n      ~ {leak.item_passage.text[:250]!r}"


def table(title: str, cases: Iterator[Case], explain: Callable[[Case, LeakReport], Iterator[str]] | None) -> None:
    print(f"\n| {title} | Rows | Flagged |\n|---|--:|--:|")
    for case in cases:
        report = check(case)
        print(f"| {case.name} | {report.rows:,} | {report.leaking_rows:,} |")
        for line in explain(case, report) if explain else ():
            print("   ", line)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true")
    given = parser.parse_args()
    table("Copies", leaks(given.data), misses if given.show else None)
    table("Other data", strangers(given.data), alarms if given.show else None)
