"""Scoring: a torso with no adapter left in it, a head, and each choice in two option orders."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from sources.errors import CurateError
from sources.progress import Progress, silent
from sources.record import Record
from trainer import calibration, hardware
from trainer.fast import graphs
from trainer.model.batch import Batch, collate, rows
from trainer.model.heads import Head, read_out
from trainer.model.prompts import Item, Prompt, Prompter
from trainer.model.torso import Torso
from trainer.results import Predictions

# On a CPU, a row's activations should stay in the cache.
ROW_TOKENS = {"cpu": 1024, "cuda": 4096}


class Scorer:
    def __init__(self, torso: Torso, head: Head, prompter: Prompter, progress: Progress = silent) -> None:
        self.torso, self.head, self.prompter, self.progress = torso, head, prompter, progress
        self._stream = graphs.Stream(torso.device)
        self._replayer = graphs.Replayer(self._forward, torso.device, progress)
        if torso.path.name == "graphed":
            graphs.compile_layers(torso)

    def predict(self, records: Sequence[Record], temperatures: Mapping[str, float]) -> Predictions:
        items = self.prompter.items(records)
        probabilities = [
            calibration.probabilities(logits, temperatures[item.question.type])
            for item, logits in zip(items, self.logits(items), strict=True)
        ]
        tokens = [len(item.state) + len(item.instructions) + sum(map(len, item.options)) for item in items]
        return Predictions(probabilities, [item.cut for item in items], tokens)

    def temperatures(self, records: Sequence[Record]) -> dict[str, float]:
        items = self.prompter.items(records)
        return calibration.fit_temperatures([item.question for item in items], self.logits(items))

    def logits(self, items: Sequence[Item], progress: Progress | None = None) -> list[np.ndarray]:
        """For each item [orders, options], the options as the question lists them."""
        shown = [
            (index, turn, prompt) for index, item in enumerate(items) for turn, prompt in orders(self.prompter, item)
        ]
        # Passages of one length share their attention call, and options that are read apart are read once a row.
        shown.sort(key=lambda each: (each[2].passages[-1].tokens if items[each[0]].apart else (), each[2].length))
        found: list[list[np.ndarray]] = [[] for _ in items]
        scores = self._score([prompt for _, _, prompt in shown], progress or self.progress)
        for (index, turn, prompt), logits in zip(shown, scores, strict=True):
            if not np.isfinite(logits).all():
                raise CurateError("The model's scores are not numbers (NaN). Its weights are damaged: get them again.")
            found[index].append(logits[: len(prompt.target)][::turn])
        return [np.array(each, np.float64) for each in found]

    def _score(self, prompts: Sequence[Prompt], progress: Progress) -> Iterator[np.ndarray]:
        device, outputs, done = self.torso.device, [], 0
        every = list(rows(prompts, ROW_TOKENS[device.type]))
        workers = min(len(every), torch.get_num_threads(), hardware.MOST_AT_ONCE) if self.torso.threadable else 1
        hardware.wait_for(device)  # The weights were written on another stream.
        with hardware.sharing_cores(workers) if workers > 1 else self._stream.entered() as pool:
            for output in (pool.map if pool else map)(self._score_row, every):
                outputs.append(output)
                done += len(output)
                progress("Scoring", done, len(prompts))
        hardware.wait_for(device)
        return (logits for output in outputs for logits in output.cpu().numpy())

    def _score_row(self, row: Sequence[Prompt]) -> Tensor:
        graphed = self.torso.path.name == "graphed"
        batch = collate(row, self.head.last_token, fixed=graphed)
        return (self._replayer(batch) if graphed else self._forward(batch.to(self.torso.device)))[: len(row)]

    @torch.inference_mode(False)  # Under a caller's inference mode, quantised layers could not tell changed inputs.
    @torch.no_grad()
    def _forward(self, batch: Batch) -> Tensor:
        return self.head(read_out(self.torso.hidden(batch), batch, self.head.normalised))


def orders(prompter: Prompter, item: Item) -> list[tuple[int, Prompt]]:
    """As listed (1) and reversed (-1). Levels, no and yes, and options read apart have no order to average out."""
    turns = (1, -1) if item.question.type == "choice" and not item.apart else (1,)
    return [(turn, prompter.prompt(item, item.options[::turn], [0.0] * len(item.options))) for turn in turns]
