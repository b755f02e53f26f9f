"""Prompts laid end to end in one row of tokens, with the indices that lead back to each question."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import torch

from sources.record import MAX_OPTIONS
from trainer.model.prompts import CONTEXT_SPANS, Passage, Prompt

_ATTENTION_DOUBLES = 1200  # About the length at which attention doubles the cost of a token, in a small torso.


class Batch(NamedTuple):
    """Span 0 takes every token that no span pools, and stands for an option that is not there."""

    tokens: torch.Tensor  # [tokens]
    positions: torch.Tensor  # [tokens], from 0 in each passage
    passages: torch.Tensor  # [tokens], -1 for padding
    spans: torch.Tensor  # [tokens]
    span_sizes: torch.Tensor  # [spans]
    context: torch.Tensor  # [questions, 3] spans
    options: torch.Tensor  # [questions, options] spans
    target: torch.Tensor  # [questions, options]
    runs: tuple[tuple[int, int], ...]  # (count, length) of the passages, shortest first, then of the padding

    @property
    def tensors(self) -> tuple[torch.Tensor, ...]:
        return self[:-1]

    def to(self, device: torch.device) -> "Batch":
        return Batch._make([*(tensor.to(device) for tensor in self.tensors), self.runs])


def rows(prompts: Sequence[Prompt], most_tokens: int) -> Iterator[list[Prompt]]:
    """Consecutive prompts that fit one row. A longer prompt gets a row to itself."""
    row: list[Prompt] = []
    held: set[Passage] = set()
    tokens = 0
    for prompt in prompts:
        added = sum(len(passage.tokens) for passage in prompt.passages if passage not in held)
        if row and tokens + added > most_tokens:
            yield row
            row, held, tokens, added = [], set(), 0, prompt.length
        row.append(prompt)
        held.update(prompt.passages)
        tokens += added
    if row:
        yield row


def halves(prompts: Sequence[Prompt]) -> tuple[list[Prompt], list[Prompt]]:
    """Two rows of as nearly equal work as can be, since the core that finishes first must wait for the other."""
    works = [sum(_work(len(passage.tokens)) for passage in prompt.passages) for prompt in prompts]
    choices: dict[int, tuple[int, ...]] = {works[0]: (0,)}  # The first row's prompts, by their work in all.
    for place, work in enumerate(works[1:], 1):
        choices |= {total + work: (*places, place) for total, places in choices.items()}
    whole = sum(works)
    first = choices[min(choices, key=lambda total: abs(2 * total - whole))]
    return [prompts[place] for place in first], [prompt for place, prompt in enumerate(prompts) if place not in first]


def _work(tokens: int) -> int:
    return tokens + tokens**2 // _ATTENTION_DOUBLES


def collate(prompts: Sequence[Prompt], last_token: bool, fixed: bool = False) -> Batch:
    """One row, in which a passage that several prompts share stands once.

    With `last_token` a span is read at its end alone. With `fixed` every shape comes from a short ladder of sizes.
    """
    distinct = dict.fromkeys(passage for prompt in prompts for passage in prompt.passages)
    passages = sorted(distinct, key=lambda passage: len(passage.tokens))
    lengths = np.array([len(passage.tokens) for passage in passages])
    used = int(lengths.sum())
    # Kernels are built for each new shape, on a CPU too.
    size = _round_up(used, max(128, 1 << max(0, used.bit_length() - 4)) if fixed else 16)

    # Padding has position 1: it starts nothing, and every model has that position.
    tokens, positions, owners, spans = np.array([0, 1, -1, 0]).repeat(size).reshape(4, size)
    starts = lengths.cumsum() - lengths
    tokens[:used] = np.fromiter(chain.from_iterable(passage.tokens for passage in passages), np.int64, used)
    positions[:used] = np.arange(used) - starts.repeat(lengths)
    owners[:used] = np.arange(len(passages)).repeat(lengths)
    numbers: dict[Passage, range] = {}
    count = 1
    for passage, offset in zip(passages, starts.tolist(), strict=True):
        numbers[passage] = range(count, count + len(passage.spans))
        for number, (start, end) in enumerate(passage.spans, count):
            spans[offset + (end - 1 if last_token else start) : offset + end] = number
        count += len(passage.spans)

    questions, widest = len(prompts), max(len(prompt.target) for prompt in prompts)
    if fixed:
        questions, widest, count = _rung(questions, 8), MAX_OPTIONS, _rung(count, max(128, size // 4))
    indices = np.zeros((questions, CONTEXT_SPANS + widest), np.int64)
    target = np.zeros((questions, widest), np.float32)
    for row, prompt in enumerate(prompts):
        own = prompt.read(numbers)
        indices[row, : len(own)] = own
        target[row, : len(prompt.target)] = prompt.target
    sizes = np.bincount(spans, minlength=count).clip(1).astype(np.float32)
    runs = [(len(list(same)), length) for length, same in groupby(lengths.tolist())]
    arrays = tokens, positions, owners, spans, sizes, indices[:, :CONTEXT_SPANS], indices[:, CONTEXT_SPANS:], target
    return Batch._make([*(torch.from_numpy(array.copy()) for array in arrays), (*runs, (1, size - used))])


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit


def _rung(number: int, lowest: int) -> int:
    return lowest if number <= lowest else _rung(number, lowest * 4)
