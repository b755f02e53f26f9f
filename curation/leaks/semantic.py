"""Rows that mean what an item means, and families that are like a benchmark's, by sentence embeddings."""

import heapq
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curation.leaks.items import Item, as_item, decision_questions
from curation.leaks.results import LeakReport, Lookalike, Resemblance, Review
from curation.leaks.roles import Role
from curation.leaks.wordings import lettered
from sources.progress import Progress

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SIMILAR = 0.7
_MOST_LISTED, _ITEMS_EACH, _FAMILIES_EACH, _BATCH_ROWS = 1_000, 3, 3, 1_000
_PIECE = re.compile(r"\S.{0,500}(?=\s|$)|\S.{500}", re.DOTALL)  # About what the model was trained on.
_FEWEST_CHARACTERS = 8


class _Row(NamedTuple):
    file: str
    number: int
    family: str
    leaks: bool
    pieces: list[str]


def review(
    report: LeakReport, items: Sequence[Item], progress: Progress, model: str | None = None, cutoff: float | None = None
) -> Review:
    """`model` is an encoder's name or folder, or "multilingual". `cutoff` is the least cosine that is listed."""
    from trainer.embed import Embedder

    model = MULTILINGUAL if model == "multilingual" else model or MODEL
    cutoff = cutoff or SIMILAR
    progress("Embedding the benchmark", 0, None)
    embedder = Embedder(model)
    first_asker = {piece: number for number in reversed(range(len(items))) for piece in _wordings(items[number])}
    asked = sorted((number, piece) for piece, number in first_asker.items())
    if not asked:
        return Review(model, 0, [], [], cutoff)
    targets = embedder.embed([piece for _, piece in asked])
    nearest: dict[str, np.ndarray] = {}  # By family, the best cosine to each of `asked`.
    listed: list[Lookalike] = []
    alike = done = 0
    rows = _rows(report)
    while batch := list(islice(rows, _BATCH_ROWS)):
        vectors, at = embedder.embed([piece for row in batch for piece in row.pieces]), 0
        for row in batch:
            cosines = vectors[at : at + len(row.pieces)] @ targets.T
            at += len(row.pieces)
            nearest[row.family] = np.maximum(nearest.get(row.family, -1), cosines.max(axis=0))
            ours, theirs = divmod(int(cosines.argmax()), len(asked))
            if cosines[ours, theirs] >= cutoff and not row.leaks:
                alike += 1
                item, text = asked[theirs]
                similarity = round(float(cosines[ours, theirs]), 3)
                runners_up = np.argsort(-cosines[ours], kind="stable")[1:_ITEMS_EACH]
                others = {asked[n][0]: None for n in runners_up if cosines[ours, n] >= cutoff}
                also = [items[other].name for other in others if other != item]
                listed.append(
                    Lookalike(row.file, row.number, items[item].name, similarity, row.pieces[ours], text, also)
                )
        listed = heapq.nlargest(_MOST_LISTED, listed, key=lambda lookalike: lookalike.similarity)
        done += len(batch)
        progress("Embedding the rows", done, report.rows)
    progress("Embedding the rows", report.rows, report.rows)
    return Review(model, alike, listed, _resemblances(nearest, np.array([items[n].family for n, _ in asked])), cutoff)


def _wordings(item: Item) -> list[str]:
    """The question in each form that a rewriting may have started from."""
    texts = [text for text, field in item.texts.items() if field.role <= Role.PROMPT]
    if item.options:
        texts.append(lettered(item.main_text, item.options))
    return [piece for text in texts for piece in _pieces(text)]


def _pieces(text: str) -> list[str]:
    return [piece for piece in _PIECE.findall(text) if len(piece) >= _FEWEST_CHARACTERS]


def _rows(report: LeakReport) -> Iterator[_Row]:
    for number, file in enumerate(report.files):
        path, leaking = Path(file.file), set(report.leaks.rows_in(number).tolist())
        for row in report.read(file.file):
            read = as_item(row.value, "", path.name, report.fields)
            # A decision's instructions and options repeat from row to row, and would drown its state.
            is_decision = bool(decision_questions(row.value))
            texts = [text for text, field in read.texts.items() if field.role == Role.QUESTION or not is_decision]
            if pieces := [piece for text in texts for piece in _pieces(text)]:
                yield _Row(
                    file.file, row.number, read.family if is_decision else path.name, row.number in leaking, pieces
                )


def _resemblances(nearest: dict[str, np.ndarray], asked_families: np.ndarray) -> list[Resemblance]:
    found: list[Resemblance] = []
    for theirs in np.unique(asked_families).tolist():
        means = {ours: round(float(best[asked_families == theirs].mean()), 3) for ours, best in nearest.items()}
        best_first = heapq.nlargest(_FAMILIES_EACH, means, key=means.__getitem__)
        found.extend(Resemblance(theirs, ours, means[ours]) for ours in best_first)
    return found
