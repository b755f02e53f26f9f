"""Audit any set of records."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from curation import defaults
from curation.audit import balance, repeats
from curation.audit.findings import EXAMPLES, SEVERITIES, Audit, Finding, MakeUp, Placed
from generators.shortcuts import shortcuts
from sources.errors import CurateError
from sources.formats.examples import records_by_file
from sources.formats.table import Table
from sources.io.files import find_files
from sources.partitions import named_partitions
from sources.progress import Progress, silent
from sources.record import Question, as_text

LONG = 3000  # Words, which is about 4,096 tokens.


def inspect(path: Path | str = defaults.BUILD, table: Table | None = None, progress: Progress = silent) -> Audit:
    """Audit a build, any records, or a labelled table whose columns `table` names."""
    progress("Reading", 0, None)
    placed, unusable = _read(find_files(path), table or Table())
    if not placed:
        raise CurateError(f"{path} holds no records.")
    progress("Looking for repeats", 0, None)
    findings = [*repeats.repeats(placed), *repeats.conflicts(placed), *_oddities(placed, unusable)]
    families: dict[str, list[Placed]] = defaultdict(list)
    for each in placed:
        families[each.record.family].append(each)
    make_up = []
    for done, (family, members) in enumerate(sorted(families.items())):
        progress("Looking for shortcuts", done, len(families))
        questions = [q for each in members for q in each.record.questions.values() if q.answer is not None]
        make_up.append(_make_up(family, members, questions))
        share = len(members) / len(placed)
        findings += balance.shortcut_findings(family, share, make_up[-1].shortcuts)
        findings += balance.imbalance(family, share, questions)
        findings += balance.never_right(family, share, questions)
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), -finding.share))
    return Audit(len(placed), findings, make_up)


def _read(files: list[Path], table: Table) -> tuple[list[Placed], dict[str, list[str]]]:
    placed: list[Placed] = []
    unusable: dict[str, list[str]] = defaultdict(list)
    by_file = records_by_file(files, table, labelled=False)
    for file, partition, rows in zip(files, named_partitions(files), by_file, strict=True):
        for number, row in enumerate(rows, 1):
            where = f"{file.name} record {number}"
            if isinstance(row, str):
                unusable[row].append(where)
            else:
                row.meta.setdefault("source", files[0].name.partition(".")[0] if len(files) == 1 else None)
                placed.append(Placed(row, partition, where))
    # Train first, so that an overlap is told as a held-out record that train holds.
    return sorted(placed, key=lambda each: each.partition != "train"), unusable


def _oddities(placed: list[Placed], unusable: dict[str, list[str]]) -> Iterator[Finding]:
    found = defaultdict(list, unusable)
    for record, _, where in placed:
        if any(question.answer is None for question in record.questions.values()):
            found["no label"].append(where)
        if len(text := as_text(record.state)) > 2 * LONG and len(text.split()) > LONG:
            found[f"a state of over {LONG:,} words, which many torsos cut"].append(where)
    rows = len(placed) + sum(map(len, unusable.values()))
    for what, places in found.items():
        kind = what if what.startswith("no ") else "long states"
        yield Finding("note", kind, None, len(places) / rows, f"{len(places):,} rows with {what}.", places[:EXAMPLES])


def _make_up(family: str, members: list[Placed], questions: list[Question]) -> MakeUp:
    words = sorted(len(as_text(each.record.state).split()) for each in members)
    positions = Counter(q.keys.index(str(q.answer)) + 1 for q in questions if q.type == "choice")
    return MakeUp(
        family,
        records=dict(Counter(each.partition for each in members)),
        questions=dict(Counter(q.type for each in members for q in each.record.questions.values())),
        words={"median": words[len(words) // 2], "p95": words[len(words) * 95 // 100], "most": words[-1]},
        labels=dict(Counter(str(question.answer) for question in questions).most_common()),
        positions=dict(sorted(positions.items())),
        shortcuts=shortcuts(each.record for each in members),
    )
