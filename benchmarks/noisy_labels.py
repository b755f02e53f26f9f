"""Public tables with a tenth of their labels made wrong, for the benchmarks of `review` and `select`."""

import os
from pathlib import Path

import numpy as np
import polars as pl

from sources.io.parquet_file import class_names

RATE = 0.1
COLUMNS = {"trec": ("text", "coarse_label"), "dbpedia14": ("content", "label")}
KINDS = {
    "random": "at random",
    "class": "the class's nearest class",
    "row": "the row's nearest other class",
}


def table(name: str, split: str = "train") -> tuple[list[str], np.ndarray, list[str]]:
    """The texts, their labels and the classes' names, from the folder that `curate fetch` filled."""
    file = Path(os.environ["CURATE_DATA_DIR"]) / "sources" / name / f"{split}.parquet"
    text, label = COLUMNS.get(name, ("text", "label"))
    rows = pl.read_parquet(file)
    labels = rows[label].to_numpy()
    names = class_names(file, label) or [f"class {number}" for number in range(labels.max() + 1)]
    return [each.strip() for each in rows[text]], labels, names


def spoiled(labels: np.ndarray, vectors: np.ndarray, kind: str, seed: int) -> np.ndarray:
    random, count = np.random.default_rng(seed), labels.max() + 1
    centres = np.stack([vectors[labels == label].mean(axis=0) for label in range(count)])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    pull = {
        "random": random.random((len(labels), count)),
        "class": centres[labels] @ centres.T,
        "row": vectors @ centres.T,
    }[kind]
    pull[np.arange(len(labels)), labels] = -np.inf
    wrong = random.permutation(len(labels)) < RATE * len(labels)
    return np.where(wrong, pull.argmax(axis=1), labels)


def frame(texts: list[str], labels: np.ndarray, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame({"text": texts, "label": [names[label] for label in labels]})
