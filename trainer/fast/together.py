"""Running several training loops at once."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor

import torch

from trainer import hardware
from trainer.fast.graphs import Stream
from trainer.results import Training

Loop = Generator[int, None, Training]
Stepped = Callable[[int, int], None]  # (which loop, questions in the step)


def in_turn(loops: Sequence[Loop], streams: Sequence[Stream], device: torch.device, stepped: Stepped) -> list[Training]:
    """A step of each loop in turn. On a GPU that only queues the step, and the streams' work overlaps."""
    finished: dict[int, Training] = {}
    hardware.wait_for(device)
    while len(finished) < len(loops):
        for place, loop in enumerate(loops):
            if place not in finished:
                try:
                    with streams[place].entered():
                        questions = next(loop)
                except StopIteration as stop:
                    finished[place] = stop.value
                else:
                    stepped(place, questions)
    hardware.wait_for(device)
    return [finished[place] for place in range(len(loops))]


def in_threads(fits: Sequence[Callable[[Executor | None], Loop]], stepped: Stepped) -> list[Training]:
    """Each loop on its share of the cores, with a helper if there are cores to spare. If one fails, all stop."""
    stop, reporting = threading.Event(), threading.Lock()
    helped = torch.get_num_threads() >= 2 * len(fits)

    def run(place: int) -> Training | None:
        loop = fits[place](pool if helped else None)
        try:
            while not stop.is_set():
                questions = next(loop)
                with reporting:
                    stepped(place, questions)
        except StopIteration as end:
            return end.value
        except BaseException:
            stop.set()
            raise
        return None

    with hardware.sharing_cores(len(fits) * (2 if helped else 1)) as pool:
        try:
            return [training for training in pool.map(run, range(len(fits))) if training is not None]
        finally:
            stop.set()  # Ctrl-C lands here.
