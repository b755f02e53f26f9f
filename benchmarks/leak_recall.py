"""Leaks found and false alarms, beside the peers, as Markdown tables.

python benchmarks/leak_recall.py DATA_DIR [--seed 0]

The first two tables use the planted files in DATA_DIR/leaks. The third plants other edits in other texts, drawn
from DATA_DIR/sources.
"""

import argparse
import html
import json
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from urllib.parse import quote

from leak_peers import PEERS

from curation.leaks import leak_check
from curation.leaks.items import read_items
from sources.benchmarks import find_benchmarks
from sources.io.rows import read_rows

COLUMNS = {"agnews": "text", "amazon": "text", "boolq": "passage", "dbpedia14": "content", "sst5": "text"}
EACH = 40
Edit = Callable[[str, Random], str]


def each_word(rate: float, change: Edit) -> Edit:
    return lambda text, rng: " ".join(change(word, rng) if rng.random() < rate else word for word in text.split())


def typo(word: str, rng: Random) -> str:
    at, letter = rng.randrange(max(1, len(word) - 1)), rng.choice("etaoinshrdlu")
    pair = word[at : at + 2]
    return word[:at] + rng.choice([pair[::-1], pair[1:], letter + pair[1:], letter + pair]) + word[at + 2 :]


def swap_neighbours(text: str, rng: Random) -> str:
    words = text.split()
    for at in range(rng.randrange(4), len(words) - 1, 4):
        words[at], words[at + 1] = words[at + 1], words[at]
    return " ".join(words)


def filler(word: str, rng: Random) -> str:
    return rng.choice(["really", "basically", "garden", "seven", "quite", "purple", "somehow"])


EDITS: dict[str, Edit] = {
    "upper case, no punctuation": lambda text, _: re.sub(r"[^\w\s]", "", text).upper(),
    "tags and entities": lambda text, rng: each_word(0.3, lambda w, _: f'<span class="x">{w}</span>')(
        html.escape(text).replace("e", "&#101;"), rng
    ),
    "percent-encoded": lambda text, _: quote(text),
    "accents, then escaped twice": lambda text, _: json.dumps(
        json.dumps(text.replace("e", "é").replace("a", "a\u0300"))
    ),
    "mathematical bold": lambda text, _: re.sub(
        "[a-z]", lambda found: unicodedata.lookup(f"MATHEMATICAL BOLD SMALL {found[0].upper()}"), text
    ),
    "Greek capitals": lambda text, _: text.upper().translate(str.maketrans("ABEHKMNOPT", "ΑΒΕΗΚΜΝΟΡΤ")),
    "typos in 1 word of 5": each_word(0.2, typo),
    "typos in 1 word of 2": each_word(0.5, typo),
    "1 word of 8 dropped": each_word(1 / 8, lambda *_: ""),
    "1 word of 8 added": each_word(1 / 8, lambda word, rng: f"{word} {filler(word, rng)}"),
    "1 word of 5 replaced": each_word(0.2, filler),
    "neighbours swapped": swap_neighbours,
    "all words shuffled": lambda text, rng: " ".join(rng.sample(text.split(), len(text.split()))),
    "last quarter cut": lambda text, _: text[: len(text) * 3 // 4],
}


def planted_here(data: Path, rng: Random) -> tuple[dict[str, str], list[dict[str, str | None]]]:
    def texts(name: str, split: str, column: str) -> list[str]:
        return [row.value[column] for row in read_rows(data / "sources" / name / f"{split}.parquet")]

    items, negatives = {}, []
    for name, column in COLUMNS.items():
        known = list(dict.fromkeys(texts(name, "train", column)))
        chosen = rng.sample([text for text in known if len(text.split()) >= 15], EACH)
        items |= {f"{name}-{number}": text for number, text in enumerate(chosen)}
        negatives += [{"kind": "other rows of those sets", "item": None, "text": t} for t in known if t not in chosen]
    hosts = [text.split(" ") for text in texts("imdb", "train", "text")]
    rows: list[dict[str, str | None]] = []
    for kind, edit in EDITS.items():
        for item, text in items.items():
            host, edited = rng.choice(hosts), edit(text, rng)
            rows.append({"kind": kind, "item": item, "text": edited})
            rows.append(
                {"kind": f"{kind}, mid-sentence", "item": item, "text": " ".join([*host[:50], edited, *host[50:]])}
            )
    return items, rows + negatives


def show(title: str, items: dict[str, str], rows: list[dict[str, str | None]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        benchmark, data = Path(scratch, "items.jsonl"), Path(scratch, "rows.jsonl")
        benchmark.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in items.items()))
        data.write_text("".join(json.dumps({"text": row["text"]}) + "\n" for row in rows))
        leaks = leak_check(data, benchmark).leaks
    # A leak counts for curate only if it is blamed on the right item. The peers need only flag the row.
    right = {leak.row - 1 for leak in leaks if rows[leak.row - 1]["item"] in (None, leak.item, *leak.also)}
    counts = {"curate": Counter(rows[number]["kind"] for number in right)}
    for name, peer in PEERS.items():
        check = peer(list(items.values()))
        counts[name] = Counter(row["kind"] for row in rows if check(str(row["text"])))
    print(f"\n| {title} | Rows | {' | '.join(counts)} |\n|---|{'--:|' * (len(counts) + 1)}")
    kinds = Counter((row["item"] is None, row["kind"]) for row in rows)
    for (is_negative, kind), total in sorted(kinds.items(), key=lambda entry: entry[0][0]):
        cells = " | ".join(str(found[kind]) for found in counts.values())
        print(f"| {'False alarms: ' * is_negative}{kind} | {total:,} | {cells} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for source, planted in (("leaks/bench.jsonl", "planted"), ("jevbench", "jevbench-planted")):
        questions = {item.name: item.main_text for item in read_items(find_benchmarks([given.data / source]))}
        show(planted, questions, [row.value for row in read_rows(given.data / "leaks" / f"{planted}.jsonl.gz")])
    show("Other texts and edits", *planted_here(given.data, Random(given.seed)))
