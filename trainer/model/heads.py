"""Heads: from a torso's read-out vectors to a logit for each option."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, normalize

from sources.record import MAX_OPTIONS
from trainer.model.batch import Batch

State = dict[str, Tensor]

_INNER = 256  # The width of a head's projections.
_SHARPNESS = 20.0  # Logits for each unit of cosine, as sentence encoders are trained.
_ABSENT = -1e4  # Not infinite, so that rows of padding give a loss of zero and not NaN.


class Readout(NamedTuple):
    """A vector for each span, and each question's spans among them. Span 0 stands for an option that is not there."""

    vectors: Tensor  # [spans, width]
    context: Tensor  # [questions, 3]: the state, the instructions and the decide marker
    options: Tensor  # [questions, options]


def read_out(hidden: Tensor, batch: Batch, normalised: bool = True) -> Readout:
    """The mean of each span's tokens, by default normalised first so that no one token drowns the rest."""
    hidden = layer_norm(hidden.float(), hidden.shape[-1:]) if normalised else hidden.float()
    sums = hidden.new_zeros(len(batch.span_sizes), hidden.shape[-1]).index_add(0, batch.spans, hidden)
    return Readout(sums / batch.span_sizes[:, None], batch.context, batch.options)


class Head(nn.Module):
    """Takes a `Readout`, and gives logits as [questions, options]."""

    last_token = False  # Whether a span is read at its end alone.
    normalised = True
    learning_rate: float | None = None  # None is the adapter's.

    def __init__(self, width: int, copies: int = 1) -> None:
        """A head of several `copies` has room for the mean of that many."""
        super().__init__()

    @staticmethod
    def mean(states: Sequence[State]) -> State:
        """The weights of one head that stands for the mean of several."""
        return {name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]}


class PointerHead(Head):
    """The reference's head: the decide marker points at an option's last token."""

    last_token = True
    learning_rate = 1e-3

    def __init__(self, width: int, copies: int = 1) -> None:
        super().__init__(width)
        size = _INNER * copies
        self.norm = nn.LayerNorm(width)
        self.query, self.key = nn.Linear(width, size), nn.Linear(width, size)

    def forward(self, readout: Readout) -> Tensor:
        vectors = self.norm(readout.vectors)
        queries = self.query(vectors.index_select(0, readout.context[:, 2]))
        return _own_options(queries @ self.key(vectors).T / queries.shape[1] ** 0.5, readout)

    @staticmethod
    def mean(states: Sequence[State]) -> State:
        """Each seed's projections began at random, so they are laid side by side, with its norm folded in."""
        joined = {"norm.weight": torch.ones_like(states[0]["norm.weight"]), "norm.bias": 0 * states[0]["norm.bias"]}
        for part, share in (("query", len(states) ** -0.5), ("key", 1)):
            weights = [state[f"{part}.weight"] * state["norm.weight"] for state in states]
            biases = [state[f"{part}.weight"] @ state["norm.bias"] + state[f"{part}.bias"] for state in states]
            joined |= {f"{part}.weight": torch.cat(weights) * share, f"{part}.bias": torch.cat(biases) * share}
        return joined


class SpanHead(Head):
    """The cosine of the state and each option, through projections that start as the identity.

    So it starts from what the torso knows. It learns to add the instructions, the decide marker and how the state
    and the instructions agree, which is what a yes or no turns on.
    """

    def __init__(self, width: int, copies: int = 1) -> None:
        super().__init__(width)
        rank = _INNER * copies
        self.query, self.key = _correction(4 * width, rank, width), _correction(width, rank, width)
        self.merit = nn.Linear(width, 1, bias=False)  # An option that has read the state can speak for itself.
        nn.init.zeros_(self.merit.weight)

    def forward(self, readout: Readout) -> Tensor:
        vectors = layer_norm(readout.vectors, readout.vectors.shape[-1:])
        state, instructions, decide = (vectors.index_select(0, spans) for spans in readout.context.unbind(1))
        queries = state + self.query(torch.cat([state, instructions, decide, state * instructions], dim=1))
        cosines = normalize(queries) @ normalize(vectors + self.key(vectors)).T
        return _own_options(_SHARPNESS * cosines + self.merit(vectors).T, readout)

    @staticmethod
    def mean(states: Sequence[State]) -> State:
        """Each seed's inner units began at random, so they are laid side by side, and their outputs averaged."""
        joined = Head.mean(states)
        for part in ("query", "key"):
            for name in (f"{part}.0.weight", f"{part}.0.bias"):
                joined[name] = torch.cat([state[name] for state in states])
            joined[f"{part}.2.weight"] = torch.cat([state[f"{part}.2.weight"] for state in states], 1) / len(states)
        return joined


class TokenHead(Head):
    """The language model's own logit for each option's code, as the token that follows the decide marker.

    It holds the output layer's rows for the codes, frozen, so an export needs no other part of that layer.
    """

    last_token, normalised = True, False
    rows: Tensor

    def __init__(self, width: int, copies: int = 1) -> None:
        super().__init__(width)
        self.register_buffer("rows", torch.zeros(MAX_OPTIONS, width))
        self.bias = nn.Parameter(torch.zeros(MAX_OPTIONS))

    def forward(self, readout: Readout) -> Tensor:
        decide, count = readout.vectors.index_select(0, readout.context[:, 2]), readout.options.shape[1]
        return (decide @ self.rows[:count].T + self.bias[:count]).masked_fill(readout.options == 0, _ABSENT)


HEADS: dict[str, type[Head]] = {"span": SpanHead, "pointer": PointerHead, "token": TokenHead}


def new_head(name: str, width: int, seed: int, code_rows: Tensor | None = None) -> Head:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        head = HEADS[name](width)
    if isinstance(head, TokenHead) and code_rows is not None:
        head.rows[: len(code_rows)] = code_rows
    return head


def mean_of(heads: Sequence[Head], width: int) -> Head:
    head = type(heads[0])(width, len(heads))
    head.load_state_dict(head.mean([each.state_dict() for each in heads]))
    return head


def loss_of(logits: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy, summed over the questions."""
    return -(target * logits.log_softmax(1)).sum()


def _own_options(scores: Tensor, readout: Readout) -> Tensor:
    return scores.gather(1, readout.options).masked_fill(readout.options == 0, _ABSENT)


def _correction(inputs: int, rank: int, outputs: int) -> nn.Module:
    last = nn.Linear(rank, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, rank), nn.GELU(), last)
