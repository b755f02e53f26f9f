"""The training loop: one adapter and one head, with their own optimiser, over a torso that others may share."""

import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from math import cos, log, pi
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from sources.errors import CurateError
from sources.progress import Progress
from trainer import stability
from trainer.fast import graphs, memory
from trainer.model import adapter
from trainer.model.batch import Batch, collate, halves, rows
from trainer.model.heads import loss_of, new_head, read_out
from trainer.model.prompts import Item, Prompt, Prompter
from trainer.model.torso import Torso
from trainer.results import Training
from trainer.schedule import QUESTIONS_A_STEP, count_steps, steps
from trainer.settings import Job, Setup

WEIGHT_DECAY, CLIP, WARM_UP = 0.01, 1.0, 0.1
LONGEST_ROW = 4096  # Under a block mask, attention's cost grows with the square of the row.
_CURVE_POINTS = 20
_STEPS_BETWEEN_CHECKS = 16


class Learner:
    def __init__(self, base: Torso, setup: Setup, progress: Progress, room: int | None = None) -> None:
        """`room` is how many tokens' activations may be held at once; by default, what free memory allows."""
        self.torso, self._setup = base.twin(), setup
        self._adapter = adapter.adapt(self.torso, setup.rank)
        self.head = new_head(setup.head, base.width, 0, base.code_rows).to(base.device)
        self.weights = self._adapter | {f"head.{name}": weight for name, weight in self.head.named_parameters()}
        self._flat = [_flatten(self._adapter.values()), _flatten(self.head.parameters())]
        self._floor = torch.zeros((), device=base.device)  # A tensor, since graphs hold its address.
        with graphs.tuning(progress) if base.path.name == "graphed" else nullcontext():
            self.room = room or memory.tokens_that_fit(self.torso)
        self.stream = graphs.Stream(base.device)
        self._replayer = graphs.Replayer(self.learn_row, base.device, progress)
        if base.path.name == "graphed":
            graphs.compile_layers(self.torso)

    def fresh_weights(self, seed: int) -> dict[str, Tensor]:
        seed = Random(f"weights {seed}").getrandbits(62)
        head = new_head(self._setup.head, self.torso.width, seed + 1)
        ours = {name: weight.detach() for name, weight in head.named_parameters("head")}
        return adapter.fresh_weights(self._adapter, seed) | ours

    def snapshot(self) -> dict[str, Tensor]:
        return {name: weight.detach().to("cpu", copy=True) for name, weight in self.weights.items()}

    @torch.no_grad()
    def restore(self, weights: Mapping[str, Tensor]) -> None:
        for name, weight in self.weights.items():
            weight.copy_(weights[name])

    def fit(
        self, job: Job, drawn: Sequence[Item], prompter: Prompter, helper: Executor | None = None
    ) -> Generator[int, None, Training]:
        """Train the weights as they stand, yielding after each step how many questions it held."""
        started, random = time.perf_counter(), Random(f"show {job.seed}")
        total = count_steps(len(drawn))
        peak = self._setup.rate_for(len(drawn))
        rates = peak, self.head.learning_rate or peak
        groups = [{"params": [flat]} for flat in self._flat]
        optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
        losses, spreads = sums = torch.zeros(2, total, device=self.torso.device)
        sizes, guesses, tokens = np.zeros(total), np.zeros(total), 0
        self._floor.zero_()
        for number, prompts in enumerate(steps(drawn, prompter, random)):
            for group, rate in zip(optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * one_cycle(number, total)
            optimiser.zero_grad(set_to_none=False)
            sums[:, number] = self.backpropagate(prompts, helper)
            nn.utils.clip_grad_norm_(self._flat, CLIP)
            optimiser.step()
            sizes[number], guesses[number] = len(prompts), sum(log(len(prompt.target)) for prompt in prompts)
            if number + 1 == stability.FIRST_STEPS:
                self._floor.copy_(spreads.sum() * (stability.FLOOR / sizes.sum()))
            tokens += sum(prompt.length for prompt in prompts)
            # Looking makes a GPU wait, so not at every step.
            if (number + 1) % _STEPS_BETWEEN_CHECKS == 0 or number + 1 == total:
                self._check(job, losses)
            yield len(prompts)
        loss, spread = sums.cpu().numpy()
        parts = np.array_split(np.arange(total), min(_CURVE_POINTS, total))
        return Training(
            questions=len(drawn),
            tokens=tokens,
            seconds=time.perf_counter() - started,
            cut=len({id(item) for item in drawn if item.cut}),
            loss=[float(loss[part].sum() / sizes[part].sum()) for part in parts],
            failure=stability.failure_of(loss / sizes, guesses / sizes, spread / sizes),
        )

    def backpropagate(self, prompts: Sequence[Prompt], helper: Executor | None = None) -> Tensor:
        """Add one step's gradients to those held, in as many rows as memory asks for. Returns the rows' sums."""
        if self.torso.threadable and len(prompts) > 1 and sum(prompt.length for prompt in prompts) <= self.room:
            # Two cores do a half each far better than they share every product, above all on a busy machine.
            # A step is halved with or without a helper, so that the probe is the same to the last bit.
            first, second = halves(prompts)
            if helper is None:
                return self._learn(first) + self._learn(second)
            helped = helper.submit(self._learn, second)
            return self._learn(first) + helped.result()
        return torch.stack([self._learn(row) for row in rows(prompts, min(self.room, LONGEST_ROW))]).sum(0)

    def _learn(self, row: Sequence[Prompt]) -> Tensor:
        graphed = self.torso.path.name == "graphed"
        batch = collate(row, self.head.last_token, fixed=graphed)
        if len(row) == 1 and row[0].length > self.room:
            with memory.checkpointing(self.torso):
                return self.learn_row(batch.to(self.torso.device))
        return self._replayer(batch) if graphed else self.learn_row(batch.to(self.torso.device))

    def learn_row(self, batch: Batch) -> Tensor:
        """Add a row's gradients to those held. Returns its questions' summed loss and summed spread."""
        with torch.enable_grad():
            readout = read_out(self.torso.hidden(batch), batch, self.head.normalised)
            loss, spread = loss_of(self.head(readout), batch.target), stability.spread_of(readout)
            ((loss + stability.penalty(spread, self._floor)) / QUESTIONS_A_STEP).backward()
        return torch.stack([loss, spread.sum()]).detach()

    def _check(self, job: Job, losses: Tensor) -> None:
        if not (losses.isfinite().all() and all(flat.isfinite().all() for flat in self._flat)):
            raise CurateError(
                f"Training {job.name} (seed {job.seed}) diverged: its loss or weights are no longer numbers (NaN). "
                f"Try a learning rate below {self._setup.learning_rate:.2g}, or check the model's weights."
            )


def one_cycle(step: int, total: int) -> float:
    """The share of the peak learning rate: a straight rise, then half a cosine."""
    done = (step + 0.5) / total
    return done / WARM_UP if done < WARM_UP else (1 + cos(pi * (done - WARM_UP) / (1 - WARM_UP))) / 2


def _flatten(weights: Iterable[nn.Parameter]) -> nn.Parameter:
    """One tensor of which the weights, and their gradients, become views.

    Clipping and the optimiser then cost a few kernels and not hundreds, and graphs find gradients where they left them.
    """
    weights = list(weights)
    flat = nn.Parameter(nn.utils.parameters_to_vector(weights).detach())
    flat.grad = torch.zeros_like(flat)
    sizes = [weight.numel() for weight in weights]
    for weight, values, gradient in zip(weights, flat.data.split(sizes), flat.grad.split(sizes), strict=True):
        weight.data, weight.grad = values.view_as(weight), gradient.view_as(weight)
    return flat
