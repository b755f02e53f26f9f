"""What N selected rows teach the real probe, beside random rows and semhash's, at equal steps.

python benchmarks/select_probe.py trec --keep 300 --budget 1200 --seeds 0 1 [--pools noisy clean] [--picks select 3N]

Needs `pip install semhash`, and CURATE_DATA_DIR. A seed draws the wrong labels, the random rows and the probe's first
weights. Each run prints a line of JSON, with its accuracy on the set's test split. semhash gets the same MiniLM
vectors and is run within each class, since it knows nothing of labels and would otherwise miss whole classes.
"""

import argparse
import json
from types import SimpleNamespace

import numpy as np
from noisy_labels import frame, spoiled, table
from semhash import SemHash

import curation
from curation.embeddings.store import Embeddings
from sources.public.trec import KINDS as TREC_KINDS
from sources.record import Choice, Record
from trainer.settings import Job, Settings, resolve
from trainer.trainer import Trainer

PICKS = {"noisy": ["select", "3N", "4N", "semhash"], "clean": ["select", "2N", "semhash"]}


def with_semhash(texts: list[str], vectors: np.ndarray, labels: np.ndarray, keep: int) -> list[int]:
    place, encoder = {text: at for at, text in enumerate(texts)}, SimpleNamespace(encode=Embeddings().of)
    ends = np.round(np.cumsum(np.bincount(labels)) * keep / len(labels)).astype(int)
    kept = []
    for label, share in enumerate(np.diff(ends, prepend=0)):
        rows = np.flatnonzero(labels == label)
        own = place | {texts[at]: at for at in rows}
        index = SemHash.from_embeddings(vectors[rows], [texts[at] for at in rows], encoder, ann_backend="basic")
        kept += [own[text] for text in index.self_find_representative(int(share)).selected] if share else []
    return kept


def records(texts: list[str], labels: np.ndarray, names: list[str]) -> list[Record]:
    options = dict.fromkeys(names)
    ask = [Choice(instructions="Which label fits?", criteria=options, label=name) for name in names]
    return [Record(text, {"label": ask[label]}) for text, label in zip(texts, labels, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set")
    parser.add_argument("--keep", type=int, required=True)
    parser.add_argument("--budget", type=int, required=True, help="questions a run")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--pools", nargs="+", choices=PICKS, default=list(PICKS))
    parser.add_argument("--picks", nargs="+", help="select, semhash, or a multiple of N at random, such as 3N")
    parser.add_argument("--every", type=int, default=1, help="score only every n-th test row")
    arguments = parser.parse_args()
    texts, true, names = table(arguments.set)
    # TREC's classes are codes such as ENTY, which say nothing to a model that reads its options.
    names = list(TREC_KINDS) if arguments.set == "trec" else names
    test_texts, test_labels, _ = table(arguments.set, "test")
    test_texts, test_labels = test_texts[:: arguments.every], test_labels[:: arguments.every]
    test, vectors, trainer = (
        records(test_texts, test_labels, names),
        Embeddings().of(texts),
        Trainer(resolve(Settings())),
    )
    for seed in arguments.seeds:
        for pool in arguments.pools:
            labels = spoiled(true, vectors, "random", seed) if pool == "noisy" else true
            for pick in arguments.picks or PICKS[pool]:
                if pick == "select":
                    rows = curation.select(frame(texts, labels, names), arguments.keep).indices
                elif pick == "semhash":
                    rows = with_semhash(texts, vectors, labels, arguments.keep)
                else:
                    rows = np.random.default_rng(seed + 1).permutation(len(texts))[: int(pick[:-1]) * arguments.keep]
                train = records([texts[at] for at in rows], labels[rows], names)
                ((_, probe),) = trainer.train([Job(pick, train, seed, arguments.budget)])
                accuracy = np.mean(np.argmax(probe.predict(test).probabilities, axis=1) == test_labels)
                run = {"set": arguments.set, "pool": pool, "pick": pick, "seed": seed, "rows": len(rows)}
                wrong = int((labels[rows] != true[rows]).sum())
                print(json.dumps(run | {"wrong": wrong, "accuracy": round(100 * accuracy, 1)}), flush=True)


if __name__ == "__main__":
    main()
