"""How varied the generated families' states are, as a Markdown table.

python benchmarks/language.py [FAMILY]... [--records 1000]

A skeleton is a sentence with its numbers and names blanked out.
"""

import argparse
import re
from collections.abc import Iterator
from itertools import islice

from generators.registry import families
from generators.toolkit.vocabulary import common
from sources.family import Family, Partition
from sources.record import as_text

_SENTENCE_END = re.compile(r'[.?!]"?\s+|\n')
_BLANKED = re.compile(r"\S*\d\S*|(?<=\S )[A-Z]\S*")
_SHORTEST = 4  # Words. Anything shorter is a heading or a greeting.


def states(family: Family, partition: Partition, size: int) -> list[str]:
    records = (record for group in family.groups(partition, 0) if not isinstance(group, str) for record in group)
    # Misspellings would pass for new words and new sentences.
    careful = (record for record in records if record.meta.get("register") != "careless")
    return [as_text(record.state) for record in islice(careful, size)]


def words(texts: list[str]) -> set[str]:
    return set(re.findall(r"[a-z]+", " ".join(texts).lower()))


def skeletons(texts: list[str]) -> Iterator[str]:
    names = {name.lower() for name in common()["given_names"]}
    for text in texts:
        for sentence in _SENTENCE_END.split(text):
            found = re.findall(r"[a-z]+|_", _BLANKED.sub("_", sentence).lower())
            if len(found) >= _SHORTEST:
                yield " ".join("_" if word in names else word for word in found)


def main() -> None:
    generated = families()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*", default=list(generated))
    parser.add_argument("--records", type=int, default=1000)
    args = parser.parse_args()
    print("| Family | Distinct words | Development sentences with a skeleton from train |\n|---|---:|---:|")
    every_word: set[str] = set()
    shares = []
    for name in args.families:
        train = states(generated[name], "train", args.records)
        known, scored = set(skeletons(train)), states(generated[name], "development", args.records // 2)
        # Each state counts the same, or the long documents would drown the short passages.
        each = [[skeleton in known for skeleton in skeletons([state])] for state in scored]
        shares.append(sum(sum(hits) / len(hits) for hits in each if hits) / sum(map(bool, each)))
        every_word |= words(train)
        print(f"| `{name}` | {len(words(train)):,} | {shares[-1]:.0%} |", flush=True)
    print(f"| All | {len(every_word):,} | {sum(shares) / len(shares):.0%} |")


if __name__ == "__main__":
    main()
