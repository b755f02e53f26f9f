"""Audit any set of records, in one pass that holds none of them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from curation import defaults
from curation.audit import balance, repeats
from curation.audit.census import Census
from curation.audit.findings import EXAMPLES, SEVERITIES, Audit, Finding, Row, Severity
from curation.audit.places import Places
from curation.duplicates.survey import Survey
from sources.errors import CurateError
from sources.formats.examples import examples_by_file
from sources.formats.table import Table
from sources.io.files import find_files
from sources.io.memory import Data, as_path
from sources.partitions import RANKS, named_partitions
from sources.progress import Progress, silent
from sources.record import Record, as_text

LONG = 3000  # Words, which is about 4,096 tokens.
_TOO_LONG = f"a state of over {LONG:,} words, which many torsos cut"


def inspect(path: Data = defaults.BUILD, table: Table | None = None, progress: Progress = silent) -> Audit:
    """Audit a build, any records, or a labelled table whose columns `table` names."""
    progress("Reading", 0, None)
    path, reading = as_path(path), _Reading()
    survey = Survey(reading.records(find_files(path), table))
    if not len(survey):
        raise CurateError(f"{path} holds no records.")
    progress("Looking for repeats", 0, None)
    findings = [*repeats.repeats(survey, reading.places), *repeats.conflicts(survey, reading.places)]
    findings += reading.oddities()
    make_up = []
    for done, (family, census) in enumerate(sorted(reading.families.items())):
        progress("Looking for shortcuts", done, len(reading.families))
        make_up.append(census.make_up())
        share, labelled = census.records.total() / len(survey), census.labelled
        findings += balance.shortcut_findings(make_up[-1], share)
        findings += balance.imbalance(family, share, labelled)
        findings += balance.never_right(family, share, labelled)
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), -finding.share))
    return Audit(len(survey), findings, make_up)


class _Reading:
    """All but the survey that is noted of the rows as they pass."""

    def __init__(self) -> None:
        self.places, self._rows = Places(), 0
        self.families: dict[str, Census] = {}
        self._odd: dict[tuple[str, str], list[Row]] = defaultdict(list)  # By kind, and by what is odd.

    def records(self, files: list[Path], table: Table | None) -> Iterator[tuple[Record, int]]:
        root = os.path.commonpath([file.absolute().parent for file in files])
        unnamed = files[0].name.partition(".")[0] if len(files) == 1 else None
        by_file = examples_by_file(files, table, labelled=False)
        for file, partition, examples in zip(files, named_partitions(files), by_file, strict=True):
            name = file.absolute().relative_to(root).as_posix()
            for example in examples:
                self._rows += 1
                if (record := example.record) is None:
                    odd = [(str(example.reason), str(example.reason))]
                else:
                    record.meta.setdefault("source", unnamed)
                    if (family := record.family) not in self.families:
                        self.families[family] = Census(family)
                    words = len(as_text(record.state).split())
                    self.families[family].add(record, partition, words)
                    self.places.add(name, example, record)
                    odd = [("long states", _TOO_LONG)] if words > LONG else []
                    if example.note:
                        odd.append(("labels", example.note))
                    elif any(question.label is None for question in record.questions.values()):
                        odd.append(("no label", "no label"))
                    yield record, RANKS[partition]
                for kind, what in odd:
                    self._odd[kind, what].append(Row(name, example.row, example.line, example.id))

    def oddities(self) -> Iterator[Finding]:
        for (kind, what), rows in self._odd.items():
            message, examples = f"{len(rows):,} rows: {what}.", list(map(str, rows[:EXAMPLES]))
            level: Severity = "warning" if kind == "labels" else "note"
            yield Finding(level, kind, None, len(rows) / self._rows, message, examples, rows)
