"""Check training data against benchmarks."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from curation import defaults
from curation.engines import open_engine
from curation.leaks.clean import write_clean
from curation.leaks.index import Reference
from curation.leaks.items import read_items
from curation.leaks.results import BenchmarkCount, LeakReport, Leaks, StockText
from curation.leaks.scan.detect import is_compiled
from curation.leaks.semantic import review
from curation.leaks.sweep import Swept, sweep
from sources.benchmarks import Benchmark, find_benchmarks
from sources.errors import CurateError
from sources.io.files import survey
from sources.io.output import whole_folder
from sources.mix import partition_files
from sources.progress import Progress, silent

Specs = str | Path | Sequence[str | Path] | None


def leak_check(
    paths: Specs = None,
    benchmarks: Specs = None,
    *,
    text_fields: str | Sequence[str] = (),
    benchmark_fields: str | Sequence[str] = (),
    clean: str | Path | None = None,
    semantic: bool = False,
    engine: str = "local",
    data_dir: Path | None = None,
    progress: Progress = silent,
) -> LeakReport:
    """Find the rows of `paths` (by default the last build) that hold an item of `benchmarks` (by default JevBench).

    Each is a file, a folder, a glob or `hf://owner/name`. `clean` names a folder for copies without those rows.
    Raises `CurateError` rather than call anything clean that it could not read.
    """
    fields = _listed(text_fields)
    named, not_read = _find_inputs(_listed(paths))
    files = list({file.resolve(): file for found in named.values() for file in found}.values())
    against = find_benchmarks(_listed(benchmarks), data_dir)
    inputs = [*files, *(file for benchmark in against for file in benchmark.files)]

    with whole_folder(Path(clean), "clean copies", inputs) if clean else nullcontext() as folder:
        progress(
            "Indexing the benchmark" if is_compiled() else "Compiling the scan, which only the first run does", 0, None
        )
        reference = Reference.of(read_items(against, _listed(benchmark_fields)))
        with open_engine(engine) as workers:
            swept = sweep(files, reference.index, fields, workers, progress)
        _check_something_was_read(swept, named, fields)
        report = _report(swept, reference, against)
        report.not_read = not_read
        if semantic:
            report.review = review(report, reference.items, fields, progress)
        if clean and folder:
            write_clean(report, folder, fields, progress)
            report.cleaned = Path(clean)
    return report


def _listed(specs: Specs) -> list[str]:
    return [str(specs)] if isinstance(specs, str | Path) else [str(spec) for spec in specs or ()]


def _find_inputs(specs: list[str]) -> tuple[dict[str, list[Path]], list[Path]]:
    """The data files by what named them, and the files passed over."""
    if not specs and not defaults.BUILD.is_dir():
        raise CurateError(f"There is no build in {defaults.BUILD}. Run `curate build`, or name the files to check.")
    if not specs:
        return {str(defaults.BUILD): list(partition_files(defaults.BUILD).values())}, []
    surveys = {spec: survey(spec) for spec in specs}
    others = [file for found in surveys.values() for file in found.passed]
    return {spec: found.files for spec, found in surveys.items()}, others


def _check_something_was_read(swept: Swept, named: dict[str, list[Path]], fields: Sequence[str]) -> None:
    for file in swept.files:
        if 0 < file.rows == file.rows_without_text:
            advice = f" in {', '.join(fields)}. Check --text-field" if fields else ". Leave it out"
            raise CurateError(f"No row of {file.file} has any text{advice}.")
    with_rows = {Path(file.file).resolve() for file in swept.files if file.rows}
    for spec, files in named.items():
        if with_rows.isdisjoint(file.resolve() for file in files):
            raise CurateError(f"{spec} is empty, so there is nothing to check. Check the path.")
    if missing := [field for field in fields if field not in swept.total.fields_seen]:
        raise CurateError(f"No row has the field {missing[0]!r}. Check --text-field.")


def _report(swept: Swept, reference: Reference, benchmarks: Sequence[Benchmark]) -> LeakReport:
    leaks = Leaks(swept.total, reference, swept.files)
    for number, file in enumerate(swept.files):
        file.leaking_rows = len(leaks.rows_in(number))
    items = Counter(item.benchmark for item in reference.items)
    leaked = Counter(reference.items[number].benchmark for number in leaks.items())
    stock = sorted(swept.total.stock.items(), key=lambda entry: (-entry[1], entry[0]))
    return LeakReport(
        leaks,
        swept.files,
        [BenchmarkCount(each.name, each.caveat, items[each.name], leaked[each.name]) for each in benchmarks],
        reference.sharing_a_run(swept.runs_seen),
        [StockText(reference.wording(part), rows) for part, rows in stock],
        reference.unchecked(),
    )
