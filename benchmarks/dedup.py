"""Whole `curate dedup` processes beside the peers, as a Markdown table. Linux only.

python benchmarks/dedup.py FOLDER [--megabytes 1000] [--tools "curate;curate, two cores;rensa"]

The text is that of leak_speed.py, about 130 MB. To reach the size it is repeated with its letters changed for others,
so that no round repeats another; rows that are not mostly Latin letters stand in the first round alone.
 One row in twenty is planted again later, with words replaced down to a Jaccard
similarity between 0.8 and 1. A dropped row is innocent if it is no planted copy and its text, by exact Jaccard, is
under 0.7 alike to every earlier row: the margin leaves room for each tool's own way of splitting words.
"""

import argparse
import json
import re
import shutil
import string
import sys
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from random import Random

from dedup_peer import PEERS
from leak_peers import THRESHOLD, runs
from leak_speed import as_rows, line, measure, paragraphs

PLANTED, INNOCENT_BELOW = 20, 0.7
OURS = {"curate": 1, "curate, two cores": 2}


def jaccard(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, len(one | other))


def plain_runs(text: str) -> set[str]:
    return set(runs(re.sub(r"[\W_]+", " ", text), 3))


def near_copy(text: str, rng: Random) -> str:
    """Alike enough whether words are split at spaces or at punctuation too."""
    words = text.split(" ")
    places = rng.sample(range(len(words)), rng.randint(0, len(words) // 27))
    while True:
        copy = " ".join(f"edit{rng.randrange(10**6)}" if at in places else word for at, word in enumerate(words))
        alike = jaccard(set(runs(text, 3)), set(runs(copy, 3))), jaccard(plain_runs(text), plain_runs(copy))
        if min(alike) >= THRESHOLD or not places:
            return copy
        places.pop()


def prepare(file: Path, share: Path, megabytes: float) -> None:
    """An id is the round and the text's number, and ends in "copy" for a planted row."""
    texts, rng = [json.loads(row)["text"] for row in as_rows(paragraphs(share))], Random(0)
    rng.shuffle(texts)
    with file.open("wb") as out:
        for turn in count():
            letters = "".join(rng.sample(string.ascii_lowercase, 26)) if turn else string.ascii_lowercase
            swap, waiting = bytes.maketrans(string.ascii_letters.encode(), (letters + letters.upper()).encode()), []
            for number, text in enumerate(texts):
                if turn and len(re.findall("[a-zA-Z]", text)) < len(text) / 2:  # It would repeat the first round.
                    continue
                text = text.encode().translate(swap).decode()
                out.write(line(id=f"{turn} {number}", text=text))
                if rng.randrange(PLANTED) == 0:
                    waiting.append(line(id=f"{turn} {number} copy", text=near_copy(text, rng)))
                if len(waiting) > 500:
                    out.write(waiting.pop(rng.randrange(len(waiting))))
                if out.tell() >= megabytes * 1e6:
                    return
            out.writelines(waiting)


def ids(file: Path) -> list[str]:
    with file.open("rb") as rows:
        return [row.split(b'"', 4)[3].decode() for row in rows]


def innocent(file: Path, suspects: set[int]) -> set[int]:
    """Which of these texts are like no other. Every round is alike to the first, so the first alone is searched."""
    with file.open("rb") as rows:
        texts = [json.loads(row)["text"] for row in rows if re.match(rb'{"id": "0 \d+"', row)]
    shingles, holders = {number: plain_runs(texts[number]) for number in suspects}, defaultdict(list)
    for number, held in shingles.items():
        for shingle in held:
            holders[shingle].append(number)
    guilty = set()
    for other, text in enumerate(texts):
        theirs = plain_runs(text)
        shared = Counter(number for shingle in holders.keys() & theirs for number in holders[shingle])
        for number, both in shared.items():
            if other < number and both >= INNOCENT_BELOW * (len(shingles[number]) + len(theirs) - both):
                guilty.add(number)
    return suspects - guilty


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the text is made, or already is")
    parser.add_argument("--share", type=Path, default=Path("/usr/share"))
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--tools", default=";".join([*OURS, "rensa", "rensa, unchecked"]), help="also datasketch")
    given = parser.parse_args()
    data, out = given.folder / f"text-{given.megabytes:g}.jsonl", given.folder / "out"
    if not data.exists():
        given.folder.mkdir(parents=True, exist_ok=True)
        prepare(data, given.share, given.megabytes)
    every, results = set(ids(data)), {}
    for tool in filter(None, given.tools.split(";")):
        kept = given.folder / "peer.jsonl" if tool in PEERS else out / data.name
        command = [sys.executable, Path(__file__).with_name("dedup_peer.py"), tool, data, kept]
        if tool in OURS:
            command = [Path(sys.executable).with_name("curate"), "dedup", data, "--out", out]
        shutil.rmtree(out, ignore_errors=True)
        kept.unlink(missing_ok=True)
        results[tool] = measure(command, data, OURS.get(tool, 1), 1), every - set(ids(kept))
    others = {
        tool: [int(name.split()[1]) for name in gone if "copy" not in name] for tool, (_, gone) in results.items()
    }
    wronged = innocent(data, set().union(*others.values()))
    planted = sum("copy" in name for name in every)
    print(f"| Tool | CPU seconds | MB a CPU second | Seconds | Peak MB | Copies found, of {planted:,} "
          "| Other rows dropped | Of those, innocent |")  # fmt: skip
    print("|---" + "|--:" * 7 + "|")
    for tool, (run, gone) in results.items():
        speed = f"{run.cpu:.1f} | {run.megabytes / run.cpu:.0f} | {run.wall:.1f} | {run.memory:,.0f}"
        found = len(gone) - len(others[tool]), len(others[tool]), sum(number in wronged for number in others[tool])
        print(f"| {tool} | {speed} | {' | '.join(f'{each:,}' for each in found)} |")
