"""Check training data against benchmarks."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from curation import defaults
from curation.engines import open_engine
from curation.leaks.clean import write_clean
from curation.leaks.index import Reference
from curation.leaks.items import read_items
from curation.leaks.places import find_places
from curation.leaks.results import BenchmarkCount, Leak, LeakReport, Leaks, Review, StockText
from curation.leaks.scan.detect import is_compiled
from curation.leaks.semantic import review
from curation.leaks.sweep import Swept, sweep
from curation.leaks.verdicts import check_replaceable, obey, read_verdicts, write_for_review
from curation.leaks.wrapped import scan_texts
from sources.benchmarks import Benchmark, find_benchmarks
from sources.errors import CurateError
from sources.io.files import survey
from sources.io.margins import Margin, margins
from sources.io.memory import Data, as_paths
from sources.io.output import whole_folder
from sources.mix import partition_files
from sources.progress import Progress, silent

if TYPE_CHECKING:
    from curation.teachers.settings import Limits, NamedTeacher

Names = str | Sequence[str]


def leak_check(
    paths: Data = None,
    benchmarks: Data = None,
    *,
    text_fields: Names = (),
    benchmark_fields: Names = (),
    columns: Sequence[str] = (),
    benchmark_columns: Sequence[str] = (),
    id_column: str | None = None,
    exclude: Names = (),
    threshold: float | None = None,
    verdicts: Data = None,
    to_review: str | Path | None = None,
    clean: str | Path | None = None,
    semantic: bool = False,
    semantic_model: str | None = None,
    semantic_cutoff: float | None = None,
    teacher: "NamedTeacher | Sequence[NamedTeacher]" = (),
    limits: "Limits | None" = None,
    engine: str = "local",
    data_dir: Path | str | None = None,
    progress: Progress = silent,
) -> LeakReport:
    """Find the rows of `paths` (by default `curated/build`) that hold an item of `benchmarks` (by default JevBench).

    Each is a file, a folder, a glob, `hf://owner/name`, a table in memory, or a list of those. `clean` names a folder
    for copies without those rows. The other keywords are the flags of `curate leak-check`.
    Raises `CurateError` rather than call anything clean that it could not read.
    """
    fields, exclude = _listed(text_fields), _listed(exclude)
    semantic = semantic or semantic_model is not None or semantic_cutoff is not None
    _check_settings(threshold, semantic_cutoff, semantic, bool(teacher))
    if to_review:
        check_replaceable(Path(to_review))
    given = read_verdicts(as_paths(verdicts, "verdicts"))
    named, not_read = _find_inputs(as_paths(paths), exclude)
    files = list({file.resolve(): file for found in named.values() for file in found}.values())
    against = [replace(each, names=benchmark_columns) for each in find_benchmarks(benchmarks, data_dir, exclude)]
    inputs = [*files, *(file for benchmark in against for file in benchmark.files)]
    if limits and limits.dry_run:
        if not teacher:
            raise CurateError("--dry-run estimates what a teacher would be asked. Name one with --teacher.")
        clean = to_review = None

    with whole_folder(Path(clean), "clean copies", inputs) if clean else nullcontext() as folder:
        progress(
            "Indexing the benchmark" if is_compiled() else "Compiling the scan, which only the first run does", 0, None
        )
        reference = Reference.of(read_items(against, _listed(benchmark_fields)), threshold)
        with open_engine(engine) as workers:
            swept = sweep(files, reference.index, fields, workers, progress, columns)
        report = _report(swept, reference, list(named), fields, columns)
        report.not_read = not_read + [file for benchmark in against for file in benchmark.passed]
        outside = _scan_margins(report, reference)
        _check_something_was_checked(swept, named, report, len(reference.items))
        if threshold is not None:
            report.under_threshold = report.leaks.drop(report.leaks.scores() < threshold)
        judged = obey(given, report, reference.items) if given else set()
        _count(report, reference, against)
        find_places(report, id_column)
        if semantic:
            report.review = review(report, reference.items, progress, semantic_model, semantic_cutoff)
            _leave_out_judged(report.review, judged)
            if teacher:
                _ask_teacher(report.review, teacher, limits, progress)
        if to_review:
            write_for_review(Path(to_review), report, reference.items, judged)
            report.to_review = Path(to_review)
        if clean and folder:
            write_clean(report, folder, outside, progress)
            report.cleaned = Path(clean)
    return report


def _listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _check_settings(threshold: float | None, cutoff: float | None, semantic: bool, has_teacher: bool) -> None:
    for flag, share in (("--threshold", threshold), ("--semantic-cutoff", cutoff)):
        if share is not None and not 0 < share <= 1:
            raise CurateError(f"{flag} must be above 0 and at most 1, not {share}.")
    if has_teacher and not semantic:
        raise CurateError("A teacher is asked about the rows that --semantic lists. Add --semantic.")


def _find_inputs(specs: list[str], exclude: Sequence[str]) -> tuple[dict[str, list[Path]], list[Path]]:
    """The data files by what named them, and the files passed over."""
    if not specs and not defaults.BUILD.is_dir():
        raise CurateError(f"There is no build in {defaults.BUILD}. Run `curate build`, or name the files to check.")
    if not specs:  # A missing partition is an error, and a file that was added is read too.
        files = dict.fromkeys([*partition_files(defaults.BUILD).values(), *survey(defaults.BUILD, exclude).files])
        return {str(defaults.BUILD): list(files)}, []
    surveys = {spec: survey(spec, exclude) for spec in specs}
    others = [file for found in surveys.values() for file in found.passed]
    return {spec: found.files for spec, found in surveys.items()}, others


def _report(
    swept: Swept, reference: Reference, checked: list[str], fields: list[str], names: Sequence[str]
) -> LeakReport:
    stock = sorted(swept.total.stock.items(), key=lambda entry: (-entry[1], entry[0]))
    return LeakReport(
        leaks=Leaks(swept.total, reference, swept.files),
        files=swept.files,
        benchmarks=[],
        items_sharing_8_words=reference.sharing_a_run(swept.runs_seen),
        stock=[StockText(reference.wording(part), rows) for part, rows in stock],
        unchecked=reference.unchecked(),
        checked=checked,
        fields=fields,
        columns=names,
    )


def _scan_margins(report: LeakReport, reference: Reference) -> list[tuple[Leak, Margin]]:
    """Add the leaks in titles, headers and notes, as row 0 of their file."""
    texts = [(file, each) for file in report.files for each in margins(Path(file.file), report.fields, report.columns)]
    scanned, found = scan_texts([margin.text for _, margin in texts], reference.index), []
    for number, finding in enumerate(each for findings in scanned.findings for each in findings):
        (file, margin), part = texts[finding["row"]], int(finding["part"])
        passage = scanned.passages.get(number)
        leak = report.leaks.make(file.file, 0, part, float(finding["score"]), int(finding["detector"]), passage)
        leak.line = margin.line
        report.leaks.add(leak, int(reference.index.parts["item"][part]))
        found.append((leak, margin))
    return found


def _check_something_was_checked(swept: Swept, named: dict[str, list[Path]], report: LeakReport, items: int) -> None:
    fields = report.fields
    for file in swept.files:
        if 0 < file.rows == file.rows_without_text:
            advice = f" in {', '.join(fields)}. Check --text-field" if fields else ". Leave it out with --exclude"
            raise CurateError(f"No row of {file.file} has any text{advice}.")
    if missing := [field for field in fields if field not in swept.total.fields_seen and report.rows]:
        raise CurateError(f"No row has the field {missing[0]!r}. Check --text-field.")
    with_rows = {Path(file.file).resolve() for file in swept.files if file.rows}
    for spec, files in named.items():
        if with_rows.isdisjoint(file.resolve() for file in files) and not any(
            leak.row == 0 for leak in report.leaks.added
        ):
            raise CurateError(f"{spec} is empty, so there is nothing to check. Check the path.")
    if not report.leaks and len(report.unchecked) == items:
        raise CurateError(
            "No benchmark item has three words to look for, so nothing can be checked. Check the benchmark's files "
            "and --benchmark-field."
        )


def _count(report: LeakReport, reference: Reference, benchmarks: Sequence[Benchmark]) -> None:
    for number, file in enumerate(report.files):
        file.leaking_rows = len(report.leaks.rows_in(number))
    items = Counter(item.benchmark for item in reference.items)
    leaked = Counter(reference.items[number].benchmark for number in report.leaks.items())
    report.benchmarks = [BenchmarkCount(b.name, b.caveat, items[b.name], leaked[b.name]) for b in benchmarks]


def _leave_out_judged(found: Review, judged: set[tuple[str, int, str]]) -> None:
    listed = found.lookalikes
    found.lookalikes = [e for e in listed if judged.isdisjoint({(e.file, e.row, e.item), (e.file, e.row, "")})]
    found.rows -= len(listed) - len(found.lookalikes)


def _ask_teacher(
    found: Review, teacher: "NamedTeacher | Sequence[NamedTeacher]", limits: "Limits | None", progress: Progress
) -> None:
    from curation.teachers.opinions import ask_if_same

    asked = ask_if_same([(each.text, each.item_text) for each in found.lookalikes], teacher, limits, progress)
    for lookalike, opinion in zip(found.lookalikes, asked.opinions, strict=True):
        lookalike.restates = None if opinion.answer is None else opinion.answer == "true"
    found.lookalikes.sort(key=lambda each: not each.restates)
    found.teacher_usage = asked.usage
