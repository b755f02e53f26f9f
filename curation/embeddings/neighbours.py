"""Each vector's nearest others: exactly in a small set, and in a large one from an index that is kept on disk."""

import hashlib
import uuid
from contextlib import suppress
from math import isqrt
from typing import Any

import faiss
import numpy as np

from curation.embeddings.store import embeddings_folder

MOST_EXACT = 12_000
_LISTS_SEARCHED, _ROWS_A_LIST_TO_TRAIN, _TRAINING_ROUNDS = 8, 40, 6


def nearest(queries: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """For each query, the places of the `count` vectors most like it, nearest first; -1 where there are too few."""
    if len(vectors) <= MOST_EXACT:
        return faiss.knn(queries, vectors, count, metric=faiss.METRIC_INNER_PRODUCT)[1]
    return _index(vectors).search(queries, count)[1]


def _index(vectors: np.ndarray) -> faiss.Index:
    file = embeddings_folder() / f"{hashlib.sha256(vectors.data).hexdigest()[:32]}.faiss"
    with suppress(RuntimeError):  # Absent or damaged, and so made again.
        return faiss.read_index(str(file))
    index: Any = faiss.index_factory(vectors.shape[1], f"IVF{isqrt(len(vectors))},SQfp16", faiss.METRIC_INNER_PRODUCT)
    index.nprobe, index.cp.niter = _LISTS_SEARCHED, _TRAINING_ROUNDS
    index.cp.max_points_per_centroid = _ROWS_A_LIST_TO_TRAIN
    index.train(vectors)
    index.add(vectors)
    partial = file.with_suffix(f".{uuid.uuid4().hex}")
    try:
        with suppress(RuntimeError, OSError):  # Without room to keep it, the index still serves this run.
            faiss.write_index(index, str(partial))
            partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
    return index
