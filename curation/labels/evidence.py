"""What every witness says about one task, on a scale that `noise.weigh` can add up."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from curation.embeddings.features import centred, features_of
from curation.embeddings.store import Embeddings
from curation.labels import witnesses
from curation.labels.tasks import Task

_FLOOR = 0.02  # A regression's estimate of a probability means little below this.
_MOST_OPTIONS_LEARNT = 200_000


@dataclass(frozen=True)
class Evidence:
    said: list[np.ndarray]  # For each witness, rows by columns.
    near: np.ndarray  # Rows by columns: the cosine of the row and the class's centre, or the option's own text.
    support: np.ndarray  # How far each row's neighbours bear its label out, from 0 to 1, where there are classes.
    remoteness: np.ndarray  # How far each row is from its label's class, where a typical class is at 1.


def gather(task: Task, groups: np.ndarray, embeddings: Embeddings) -> Evidence:
    texts, vectors = task.states, embeddings.of(task.states)
    context = vectors
    if task.instructions:
        asked = embeddings.of(task.instructions)
        texts = [f"{instructions} {state}" for instructions, state in zip(task.instructions, texts, strict=True)]
        context, vectors, states = (vectors + asked) / 2**0.5, np.hstack([vectors, asked]) / 2**0.5, vectors
    options = embeddings.of(task.option_texts)
    near = _cosines(context, options, task.options)
    said, support, remoteness = [near], np.zeros(len(texts)), np.zeros(len(texts))
    if task.classes:
        features, folds = features_of(texts, vectors), witnesses.deal(groups)
        labels = np.eye(len(task.classes), dtype=np.float32)[task.given]
        places, usual = witnesses.nearest_strangers(features.meaning, groups), witnesses.shares(labels, folds)
        linear = witnesses.ridge(features.meaning, features.words, labels, folds)
        local = witnesses.neighbours_say(features, places, labels, usual)
        near, distances = (
            witnesses.closeness(vectors, labels, folds),
            witnesses.discriminants(features.meaning, labels, folds),
        )
        said += [linear, _logit(linear), _logit(local), near, distances]
        support, remoteness = (local * labels).sum(axis=1), -(distances * labels).sum(axis=1)
        if task.instructions:  # "Is this about sport?" turns on how the state and the question go together.
            together = centred(centred(states) * centred(asked))
            said.append(witnesses.ridge(together, _no_words(len(labels)), labels, folds))
    elif np.count_nonzero(task.options >= 0) <= _MOST_OPTIONS_LEARNT:
        fits = _learnt_fit(task, centred(context), centred(options), groups)
        said += [fits, _logit(fits)]
    return Evidence(said, near, support, remoteness)


def _learnt_fit(task: Task, context: np.ndarray, options: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """One regression over all the options of all the rows: is this option the answer to this row?"""
    rows, columns = np.nonzero(task.options >= 0)
    own = options[task.options[rows, columns]]
    pairs = np.hstack([own * context[rows] * own.shape[1] ** 0.5, own])
    right = (columns == task.given[rows]).astype(np.float32)[:, None]
    fits = np.zeros(task.options.shape, np.float32)
    fits[rows, columns] = witnesses.ridge(pairs, _no_words(len(rows)), right, witnesses.deal(groups[rows]))[:, 0]
    return fits


def _cosines(vectors: np.ndarray, others: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The cosine of each vector and those `others` that its row of `places` names."""
    if len(others) <= 4 * places.shape[1]:
        return np.take_along_axis(vectors @ others.T, places.clip(0), axis=1)
    return np.column_stack([np.einsum("ij,ij->i", vectors, others[column]) for column in places.T])


def _logit(estimates: np.ndarray) -> np.ndarray:
    return np.log(estimates.clip(0) + _FLOOR) / -np.log(np.float32(_FLOOR))


def _no_words(rows: int) -> sparse.csr_array:
    return sparse.csr_array((rows, 0), dtype=np.float32)
