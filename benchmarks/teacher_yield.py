"""Label, write and rewrite with a real teacher, and count what its checks let through.

python benchmarks/teacher_server.py &
python benchmarks/teacher_yield.py http://127.0.0.1:11500/v1 [--only label|write|rewrite] [--scale N] [--out DIR]
"""

import argparse
import subprocess
import sys
from pathlib import Path

import polars as pl
import tomli_w

from sources.io.offline import data_folder
from sources.io.parquet_file import class_names

ON_A_CPU = ("--concurrency", "4", "--timeout", "1800")  # A slow server keeps requests waiting.
INTENTS = ("card_arrival", "exchange_rate", "lost_or_stolen_phone", "terminate_account")
TASK = {
    "description": "Short messages that customers send to a bank's support chat",
    "question": "What is the message about?",
    "options": [intent.replace("_", " ") for intent in INTENTS],
    "words": 15,
}


def curate(*args: object) -> None:
    print("$ curate", *args, flush=True)
    subprocess.run([sys.executable, "-m", "curation", *map(str, args), *ON_A_CPU], check=False)


def label(teacher: str, out: Path, scale: int) -> None:
    """Four of Banking77's intents. Half of the rows keep their labels, to measure the teacher."""
    file = data_folder(None) / "sources/banking77/test.parquet"
    names = {at: name.replace("_", " ") for at, name in enumerate(class_names(file, "label")) if name in INTENTS}
    rows = pl.read_parquet(file).filter(pl.col("label").is_in(names)).sample(40 * scale, shuffle=True, seed=0)
    rows = rows.with_columns(pl.col("label").replace_strict(names))
    shown = pl.when(pl.int_range(pl.len()) < 20 * scale).then("label")
    rows.with_columns(shown).write_csv(out / "messages.csv")
    curate(
        "label",
        out / "messages.csv",
        "--task",
        out / "task.toml",
        "--teacher",
        teacher,
        "--out",
        out / "labelled.jsonl",
    )
    records = pl.read_ndjson(out / "labelled.jsonl", infer_schema_length=None)
    new = [record for record in records.iter_rows(named=True) if record["_meta"]["teacher"]]
    right = sum(each["questions"]["label"]["label"] == rows["label"][each["_meta"]["row"] - 1] for each in new)
    print(f"{right} of the {len(new)} new labels are those that Banking77 gives.")


def write(teacher: str, out: Path, scale: int) -> None:
    curate(
        "write",
        out / "task.toml",
        "--teacher",
        teacher,
        "--rows",
        8 * scale,
        "--tries",
        2,
        "--out",
        out / "written.jsonl",
    )


def rewrite(teacher: str, out: Path, scale: int) -> None:
    recipe = {"families": {"policy": 16 * scale}, "levels": [0], "rewrite": {"teacher": teacher}}
    (out / "recipe.toml").write_text(tomli_w.dumps(recipe))
    curate("build", "--recipe", out / "recipe.toml", "--out", out / "rewritten")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher")
    parser.add_argument("--only", choices=["label", "write", "rewrite"])
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("curate-out/teacher-yield"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "task.toml").write_text(tomli_w.dumps(TASK))
    for measure in (label, write, rewrite):
        if args.only in (None, measure.__name__):
            measure(args.teacher, args.out, args.scale)


if __name__ == "__main__":
    main()
