"""Running several training loops at once."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from trainer import hardware
from trainer.graphs import Stream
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


def in_threads(loops: Sequence[Loop], stepped: Stepped) -> list[Training]:
    """Each loop on its share of the cores: a small torso's products are too small to split well between cores."""
    threads, stop, reporting = torch.get_num_threads(), threading.Event(), threading.Lock()

    def run(place: int) -> Training | None:
        torch.set_num_threads(max(1, threads // len(loops)))
        try:
            while not stop.is_set():
                questions = next(loops[place])
                with reporting:
                    stepped(place, questions)
        except StopIteration as end:
            return end.value
        except BaseException:
            stop.set()
            raise
        return None

    with ThreadPoolExecutor(len(loops)) as pool:
        try:
            results = list(pool.map(run, range(len(loops))))
        finally:
            stop.set()  # Ctrl-C lands here, and the others end after their step.
            pool.shutdown()
            torch.set_num_threads(threads)
    return [result for result in results if result is not None]
