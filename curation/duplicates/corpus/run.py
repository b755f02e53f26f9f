"""Find the rows of some files that repeat others, and write copies without them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from curation.duplicates.corpus.reading import NO_GROUP, reading_of
from curation.duplicates.corpus.shards import Part, Sketched, sketch_part, together, words_of_part
from curation.duplicates.functions import hash_functions
from curation.duplicates.index import alike_from
from curation.duplicates.matching import NONE
from curation.duplicates.repeats import Comparison, Repeats, narrow
from curation.duplicates.settings import DUPLICATE, NEAR_DUPLICATE, THRESHOLD, checked_threshold
from curation.duplicates.words import joined
from curation.engines import Engine, open_engine
from curation.engines.local import LocalEngine
from curation.leaks.blocks import shards
from sources.errors import CurateError
from sources.io.files import REMOVED, survey
from sources.io.memory import Data, as_paths
from sources.io.output import whole_folder
from sources.io.subset import copy_without, places_of_copies
from sources.partitions import RANKS, splits_of_sources
from sources.progress import Progress, silent

_SHARD_BYTES, _MOST_SHARDS = 8 << 20, 2048
_LISTED_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class FileResult:
    file: str
    copy: Path
    compared_by: str
    rows: int
    dropped: int


@dataclass(frozen=True)
class Deduplicated:
    folder: Path
    listed: Path  # Each dropped row, with the row that it matched.
    threshold: float
    rows: int
    kept: int
    dropped: dict[str, int]  # By reason.
    other_labels: int  # Rows that stay though another has their words, since its label or its question differs.
    files: list[FileResult]


class Removed(msgspec.Struct, gc=False):
    file: str
    row: int  # The n-th of its file, from 1.
    reason: str
    similarity: float
    matched_file: str
    matched_row: int


def dedup(
    paths: Data,
    out: Path | str,
    *,
    threshold: float = THRESHOLD,
    text_columns: str | Sequence[str] = (),
    label_column: str | None = "label",
    columns: Sequence[str] = (),
    exclude: Sequence[str] = (),
    engine: str = "local",
    progress: Progress = silent,
) -> Deduplicated:
    """Copy the files of `paths` into `out`, each in its own format, without the rows that repeat others.

    Of rows that repeat each other, the one in a held-out file stays, or else the first.
    """
    checked_threshold(threshold)
    files, ranks = _find(as_paths(paths), exclude)
    fields = [text_columns] if isinstance(text_columns, str) else text_columns
    readings = [reading_of(file, fields, label_column, columns) for file in files]
    size = max(_SHARD_BYTES, sum(file.stat().st_size for file in files) // _MOST_SHARDS)
    parts = [
        Part(number, shard, readings[number])
        for number, file in enumerate(files)
        for shard in shards(file.absolute(), size, columns)
    ]
    hashed: dict[Path, str] = {}
    with whole_folder(Path(out), "deduplicated copies", files, hashed) as folder:
        with open_engine(engine) as workers:
            rows, part_starts = _sketch(parts, files, threshold, workers, progress)
            starts = part_starts[np.searchsorted([part.file for part in parts], range(len(files) + 1))]
            order = np.argsort(np.repeat(ranks, np.diff(starts)), kind="stable")
            repeats = _compare(parts, part_starts, rows, order, threshold, workers, progress)
        gone, names = np.flatnonzero(repeats.repeated != NONE), places_of_copies(files)
        by_file = [
            each - start + 1
            for each, start in zip(np.split(gone, gone.searchsorted(starts[1:-1])), starts, strict=False)
        ]

        def copy(number: int) -> None:
            (folder / names[number]).parent.mkdir(parents=True, exist_ok=True)
            dropped, fields = iter(by_file[number].data), readings[number].fields
            count = copy_without(files[number], folder / names[number], dropped, fields, columns, hashed=hashed)
            if count != starts[number + 1] - starts[number]:
                raise CurateError(f"{files[number]} changed while it was being read. Run the command again.")

        for done, _ in enumerate(LocalEngine().map(copy, range(len(files))), 1):
            progress("Writing copies", done, len(files))
        with (folder / REMOVED).open("xb") as listed:
            listed.writelines(_listing(gone, repeats, starts, files))

    stays, exact = (repeats.repeated == NONE) & (rows.lengths > 0), int(repeats.exact[gone].sum())
    return Deduplicated(
        Path(out),
        Path(out, REMOVED),
        threshold,
        rows.rows,
        rows.rows - len(gone),
        {DUPLICATE: exact, NEAR_DUPLICATE: len(gone) - exact},
        int((np.diff(np.sort(rows.sketches.digests[stays])) == 0).sum()),
        [
            FileResult(str(file), Path(out, name), str(reading), int(count), len(dropped))
            for file, name, reading, count, dropped in zip(
                files, names, readings, np.diff(starts), by_file, strict=True
            )
        ],
    )


def _find(specs: list[str], exclude: Sequence[str]) -> tuple[list[Path], list[int]]:
    """Each file once, and the rank of the split that it is named for."""
    if not specs:
        raise CurateError("Name the files to deduplicate.")
    sources = [(spec, survey(spec, exclude).files) for spec in specs]
    found: dict[Path, tuple[Path, int]] = {}
    for (_, files), splits in zip(sources, splits_of_sources(sources), strict=True):
        for file, split in zip(files, splits, strict=True):
            found.setdefault(file.resolve(), (file, RANKS[split]))
    return [file for file, _ in found.values()], [rank for _, rank in found.values()]


def _sketch(
    parts: list[Part], files: list[Path], threshold: float, engine: Engine, progress: Progress
) -> tuple[Sketched, np.ndarray]:
    """All the rows, and the number of each part's first."""
    progress("Reading", 0, len(parts))
    found, counts = [], [0] * len(files)
    results = engine.map(sketch_part, parts, hash_functions(alike_from(threshold)), ordered=True)
    for part, sketched in zip(parts, results, strict=True):
        counts[part.file] += sketched.rows
        if sketched.fault:
            raise CurateError(f"{files[part.file]}, row {counts[part.file] + sketched.sound + 1}: {sketched.fault}")
        found.append(sketched)
        progress("Reading", len(found), len(parts))
    rows = together(found)
    if not rows.lengths.any():
        raise CurateError(f"{files[0]} has no row with any text to compare. Check the path and --text-column.")
    return rows, np.cumsum([0, *(each.rows for each in found)])


def _compare(
    parts: list[Part],
    starts: np.ndarray,
    rows: Sketched,
    order: np.ndarray,
    threshold: float,
    engine: Engine,
    progress: Progress,
) -> Repeats:
    progress("Comparing", 0, None)
    narrowed = narrow(rows.sketches, rows.lengths, rows.tags, order)
    needed = narrowed.needed
    by_part = zip(parts, np.split(needed, needed.searchsorted(starts[1:-1])), starts, strict=False)
    tasks = ((part, wanted - start) for part, wanted, start in by_part if len(wanted))
    texts = joined(list(engine.map(words_of_part, tasks, ordered=True)))
    if not np.array_equal(np.diff(texts.offsets), rows.lengths[needed]):
        raise CurateError("A file changed while it was being read. Run the command again.")
    groups = np.where(rows.groups == NO_GROUP, -1 - np.arange(rows.rows), rows.groups)
    return Comparison(texts, needed, narrowed, rows.sketches, rows.tags).repeats(order, groups, threshold)


def _listing(gone: np.ndarray, repeats: Repeats, starts: np.ndarray, files: list[Path]) -> Iterator[bytes]:
    names = np.array(list(map(str, files)), object)

    def places(rows: np.ndarray) -> tuple[list[str], list[int]]:
        numbers = starts.searchsorted(rows, "right") - 1
        return names[numbers].tolist(), (rows - starts[numbers] + 1).tolist()

    for start in range(0, len(gone), _LISTED_AT_ONCE):
        rows = gone[start : start + _LISTED_AT_ONCE]
        reasons = [DUPLICATE if exact else NEAR_DUPLICATE for exact in repeats.exact[rows].tolist()]
        columns = *places(rows), reasons, repeats.similarity[rows].round(3).tolist(), *places(repeats.repeated[rows])
        yield msgspec.json.Encoder().encode_lines(map(Removed, *columns))
