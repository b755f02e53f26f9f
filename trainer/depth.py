"""A frozen torso's read-out vectors at several layers, from one pass, and heads trained on those alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sources.errors import CurateError
from sources.progress import Progress, silent
from sources.record import Question, Record
from trainer import calibration, hardware
from trainer.fast.packing import open_torso
from trainer.learner import CLIP, WEIGHT_DECAY, one_cycle
from trainer.model import checkpoint
from trainer.model.batch import collate, rows
from trainer.model.heads import HEADS, Readout, loss_of, new_head, read_out
from trainer.model.prompts import CONTEXT_SPANS, Item, Prompt, Prompter
from trainer.schedule import draw, show
from trainer.scorer import ROW_TOKENS
from trainer.settings import Setup

EPOCHS, QUESTIONS_A_STEP, LEARNING_RATE = 3, 32, 3e-3

_FEWEST_STEPS = 100
_SMALLEST_SPREAD = 0.005
_QUESTIONS_AT_ONCE = 64
_STORED = torch.float16  # The vectors are normalised, so its range is ample.


@dataclass(frozen=True)
class Cache:
    """All that a head reads of some questions. Span 0 stands for an option that is not there."""

    questions: list[Question]
    cut: int
    vectors: dict[int, Tensor]  # By layer: [spans, width]
    spans: Tensor  # [questions, context spans and options]
    target: Tensor  # [questions, options]

    def readout(self, layer: int, questions: Tensor) -> Readout:
        own = self.spans[questions]
        used, places = nn.functional.pad(own, (1, 0)).unique(return_inverse=True)  # The padding keeps span 0 first.
        context, options = places[:, 1:].tensor_split([CONTEXT_SPANS], dim=1)
        return Readout(self.vectors[layer][used].float(), context, options)


class FrozenTorso:
    def __init__(self, setup: Setup, layers: Sequence[int], progress: Progress = silent) -> None:
        if setup.coded:
            raise CurateError("The token head learns through its adapter, and depth trains none. Use --head span.")
        progress(f"Loading {setup.model}", 0, None)
        self._setup, self._layers, self._progress = setup, layers, progress
        folder = checkpoint.locate(setup.model, setup.weights)
        model = checkpoint.load_model(folder, max(layers), getattr(torch, setup.precision))
        # One pass would not repay compiling.
        self._torso = open_torso(model.to(hardware.open_device(setup.device)), "packed")
        self._prompter = Prompter.of(setup, checkpoint.load_tokenizer(folder), model.config)

    def read_for_training(self, records: Sequence[Record], budget: int) -> Cache:
        """At most `budget` questions, each shown once as a probe would see it."""
        random, items = Random(0), self._prompter.items(records)
        drawn = draw(items, min(budget, len(items)), random)
        return self._read("training", drawn, [show(item, self._prompter, random) for item in drawn])

    def read(self, name: str, records: Sequence[Record]) -> Cache:
        """Every question, with its options as they are listed."""
        items = self._prompter.items(records)
        prompts = [self._prompter.prompt(item, item.options, item.question.distribution) for item in items]
        return self._read(name, items, prompts)

    @torch.no_grad()
    def _read(self, name: str, items: Sequence[Item], prompts: Sequence[Prompt]) -> Cache:
        device, last_token = self._torso.device, HEADS[self._setup.head].last_token
        order = sorted(range(len(prompts)), key=lambda place: (items[place].apart, prompts[place].length))
        batches = [collate(row, last_token) for row in rows([prompts[n] for n in order], ROW_TOKENS[device.type])]
        vectors = self._allocate(sum(len(batch.span_sizes) for batch in batches))
        spans: list[Tensor] = []
        start = 0
        for batch in (each.to(device) for each in batches):
            stop = start + len(batch.span_sizes)
            for layer, hidden in zip(self._layers, self._torso.hidden_at(batch, self._layers), strict=True):
                vectors[layer][start:stop] = read_out(hidden, batch).vectors
            own = torch.cat([batch.context, batch.options], dim=1)
            spans += torch.where(own > 0, own + start, 0)
            start = stop
            self._progress(f"Reading {name} questions with {self._setup.model}", len(spans), len(prompts))
        if not all(each.isfinite().all() for each in vectors.values()):
            raise CurateError(f"The outputs of {self._setup.model} are not numbers (NaN). Get its weights again.")
        targets = [torch.tensor(prompt.target, device=device) for prompt in prompts]
        return Cache(
            questions=[item.question for item in items],
            cut=sum(item.cut for item in items),
            vectors=vectors,
            spans=pad_sequence([spans[place] for place in np.argsort(order)], batch_first=True),
            target=pad_sequence(targets, batch_first=True),
        )

    def _allocate(self, spans: int) -> dict[int, Tensor]:
        device, width = self._torso.device, self._torso.width
        needed = len(self._layers) * spans * width * _STORED.itemsize
        if needed > 0.8 * hardware.free_bytes(device):
            raise CurateError(
                f"The vectors of {len(self._layers)} layers need {needed / 1e9:.1f} GB, which {device} does not have "
                "free. Lower --budget or --eval-size, or name fewer --layers."
            )
        return {layer: torch.empty(spans, width, dtype=_STORED, device=device) for layer in self._layers}


def standardise(train: Cache, *others: Cache | None) -> None:
    """Give each dimension a mean of 0 and a spread of 1 over the training questions, in place.

    A few huge dimensions, which differ by layer, drown the rest. A probe's adapter tames them, and a head alone cannot.
    """
    for layer, vectors in train.vectors.items():
        spread, mean = torch.std_mean(vectors.float(), dim=0)
        for cache in filter(None, (train, *others)):
            cache.vectors[layer].sub_(mean).div_(spread.clamp(min=_SMALLEST_SPREAD))


def train_head(name: str, cache: Cache, layer: int, seed: int) -> nn.Module:
    head = new_head(name, cache.vectors[layer].shape[1], seed).to(cache.spans.device)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    steps = list(_steps(len(cache.questions), seed))
    for number, questions in enumerate(steps):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * one_cycle(number, len(steps))
        optimiser.zero_grad()
        (loss_of(head(cache.readout(layer, questions)), cache.target[questions]) / len(questions)).backward()
        nn.utils.clip_grad_norm_(head.parameters(), CLIP)
        optimiser.step()
    return head


def predict(head: nn.Module, layer: int, cache: Cache, calibrated_on: Cache | None) -> list[np.ndarray]:
    temperatures = calibration.UNCALIBRATED
    if calibrated_on:
        temperatures = calibration.fit_temperatures(calibrated_on.questions, _logits(head, layer, calibrated_on))
    return [
        calibration.probabilities(logits, temperatures[question.type])
        for question, logits in zip(cache.questions, _logits(head, layer, cache), strict=True)
    ]


def _steps(questions: int, seed: int) -> Iterator[Tensor]:
    """Shuffled epochs, and more of them for a mix so small that it would give few steps."""
    random, size = torch.Generator().manual_seed(seed), -(-questions // QUESTIONS_A_STEP)
    for _ in range(max(EPOCHS, _FEWEST_STEPS // size)):
        yield from torch.randperm(questions, generator=random).tensor_split(size)


@torch.no_grad()
def _logits(head: nn.Module, layer: int, cache: Cache) -> list[np.ndarray]:
    parts = torch.arange(len(cache.questions)).split(_QUESTIONS_AT_ONCE)
    logits = torch.cat([head(cache.readout(layer, part)) for part in parts]).double().cpu().numpy()
    return [row[None, : len(question.options)] for row, question in zip(logits, cache.questions, strict=True)]
