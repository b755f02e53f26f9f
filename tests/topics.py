"""Rows about made-up topics, and a stand-in for the sentence model that gives each word a random vector."""

import csv
import zlib
from functools import cache
from random import Random
from types import SimpleNamespace

import numpy as np

from sources.record import Choice, Record

TOPICS = ("billing", "delivery", "login", "returns")


@cache
def _vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(128)


def embed(texts):
    sums = np.array([sum((_vector(word) for word in text.lower().split()), _vector("")) for text in texts])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def without_a_model(monkeypatch, folder):
    from curation.embeddings import store

    monkeypatch.setenv("CURATE_CACHE_DIR", str(folder))
    monkeypatch.setattr(store, "_weights_of", lambda model: "words")
    monkeypatch.setattr(store.Embeddings, "_embedder", SimpleNamespace(embed=embed))


def about(topic, random):
    words = [f"{topic}{n}" for n in random.sample(range(10), 5)] + [f"w{n}" for n in random.sample(range(99), 4)]
    return " ".join(random.sample(words, len(words)))


def rows(count=200, wrong=0, seed=0, topics=TOPICS):
    """The first `wrong` rows have a wrong label."""
    random, made = Random(seed), []
    for number in range(count):
        topic = topics[number % len(topics)]
        label = random.choice([each for each in topics if each != topic]) if number < wrong else topic
        made.append({"text": about(topic, random), "label": label, "topic": topic})
    return made


def as_records(made):
    options = dict.fromkeys(sorted({row["label"] for row in made}))
    return [
        Record(row["text"], {"label": Choice(instructions="Which?", criteria=options, label=row["label"])}, {"id": n})
        for n, row in enumerate(made)
    ]


def write_csv(path, made, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(made[0]), **dialect)
        writer.writeheader()
        writer.writerows(made)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))
