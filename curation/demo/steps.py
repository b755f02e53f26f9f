from collections.abc import Callable
from functools import partial
from pathlib import Path

from curation import defaults
from curation.build.build import Build, build_mix
from curation.build.recipe import HeldOut, Recipe
from curation.leaks import LeakReport, leak_check
from curation.studies.compare import train_probe
from curation.studies.results import StudyResult
from sources.kev import read_records, write_records
from sources.mix import open_mix, partition_files
from sources.output import whole_folder
from sources.progress import Progress, silent
from sources.record import Record
from trainer.settings import CPU_MODEL

BENCHMARK = Path(__file__).with_name("sample-benchmark.jsonl")
MIXES = {"narrow": {"policy": 400, "rules": 400}, "wide": {"policy": 200, "rules": 200, "routing": 400}}
HELD_OUT = HeldOut(calibration=32, development=100, test=32)
BUDGET = 800

Step = Callable[..., Build | LeakReport | StudyResult]


def demo_steps(out: Path | str = defaults.DEMO, model: str | None = None, budget: int | None = None) -> dict[str, Step]:
    """The steps by title, to be called in order. Each takes `progress`."""
    out = Path(out)
    built, cleaned = {name: out / "built" / name for name in MIXES}, out / "wide"

    def build(name: str) -> Step:
        return partial(build_mix, Recipe(MIXES[name], held_out=HELD_OUT), built[name], [BENCHMARK])

    def catch(progress: Progress = silent) -> LeakReport:
        _plant(built["wide"], out / "planted")
        return leak_check(out / "planted", BENCHMARK, clean=cleaned, progress=progress)

    # MiniLM even on a GPU, where the default torso is a download of several gigabytes.
    settings = {"model": model or CPU_MODEL, "budget": budget or BUDGET, "benchmarks": [BENCHMARK], "unseen": []}
    return {
        "Build the mix narrow": build("narrow"),
        "Build the mix wide": build("wide"),
        "Plant two benchmark items in wide, then catch and remove them": catch,
        "Check the cleaned copy": partial(leak_check, cleaned, BENCHMARK),
        "Train probes on each mix, and compare": partial(
            train_probe, [built["narrow"], cleaned], out=out / "study", **settings
        ),
    }


def _plant(build: Path, target: Path) -> None:
    """Copy the build, with one item in its train file as it is, and one edited and buried in an email."""
    whole, edited = (item for item in read_records(BENCHMARK) if item.meta["id"] in ("sample-02", "sample-07"))
    text = str(edited.state).replace("cedar", "oak").replace("scooters", "bikes").upper()
    email = f"Morning all. The rota for May is pinned up in the shed.\n\n{text}\n\nTea is at ten, as usual."
    leaks = [
        Record(state, item.questions, {"source": "routing"}) for state, item in ((whole.state, whole), (email, edited))
    ]
    mix = open_mix(build)
    with whole_folder(target, "demo") as folder:
        for partition, file in partition_files(folder).items():
            records = mix.records(partition)
            write_records(file, [*records[:100], *leaks, *records[100:]] if partition == "train" else records)
