"""The demo's steps, each a call of the public API."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from curation import defaults
from curation.api.build import build_mix
from curation.api.train_probe import train_probe
from curation.build.build import Build
from curation.build.recipe import HeldOut, Recipe
from curation.leaks import LeakReport, leak_check
from curation.studies.results import StudyResult
from sources.formats.kev import read_records, write_records
from sources.io.output import whole_folder
from sources.mix import open_mix, partition_files
from sources.progress import Progress, silent
from sources.record import Record
from trainer.settings import CPU_MODEL

BENCHMARK = Path(__file__).with_name("sample-benchmark.jsonl")
HELD_OUT = HeldOut(calibration=32, development=160, test=32)
BUDGET = 700

Step = Callable[..., Build | LeakReport | StudyResult]


def demo_steps(out: Path | str = defaults.DEMO, model: str | None = None, budget: int | None = None) -> dict[str, Step]:
    """The steps by title, to be called in order. Each takes `progress`."""
    hard, built, planted, easy = (Path(out, name) for name in ("hard", "easy-built", "easy-planted", "easy"))

    def build(level: int, folder: Path) -> Step:
        recipe = Recipe({"policy": BUDGET}, held_out=HELD_OUT, levels={level: 1})
        return partial(build_mix, recipe, folder, only_benchmarks=[BENCHMARK])

    def catch(progress: Progress = silent) -> LeakReport:
        _plant(built, planted)
        return leak_check(planted, BENCHMARK, clean=easy, progress=progress)

    # MiniLM even on a GPU, where the default torso is a download of several gigabytes.
    compare = partial(
        train_probe, model=model or CPU_MODEL, budget=budget or BUDGET, only_benchmarks=[BENCHMARK], unseen=[]
    )
    return {
        "Build the mix hard: policy cases as whole documents": build(3, hard),
        "Build the mix easy: policy cases in two sentences": build(0, built),
        "Plant two benchmark items in easy, then catch and remove them": catch,
        "Check the cleaned copy": partial(leak_check, easy, BENCHMARK),
        "Train three probes on each mix, and compare": partial(compare, [hard, easy], out=Path(out, "study")),
    }


def _plant(build: Path, target: Path) -> None:
    """Copy the build, with one item in its train file as it is, and one edited and buried in an email."""
    whole, edited = (item for item in read_records(BENCHMARK) if item.meta["id"] in ("sample-02", "sample-07"))
    text = str(edited.state).replace("cedar", "oak").replace("scooters", "bikes").upper()
    email = f"Morning all. The rota for May is pinned up in the shed.\n\n{text}\n\nTea is at ten, as usual."
    leaks = [Record(whole.state, whole.questions), Record(email, edited.questions)]
    mix = open_mix(build)
    with whole_folder(target, "demo") as folder:
        for partition, file in partition_files(folder).items():
            records = mix.records(partition)
            write_records(file, [*records[:100], *leaks, *records[100:]] if partition == "train" else records)
