"""A user's rows as families. They are read once, into a survey and a file on disk, so that none is held in memory."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from io import BufferedRandom
from itertools import groupby
from pathlib import Path

import numpy as np

from curation.build.spool import Spool
from curation.duplicates.links import linked
from curation.duplicates.survey import Survey
from curation.duplicates.words import MIXER
from curation.stages.conflicts import Conflicts
from curation.stages.corrections import DROPPED, Corrected
from curation.stages.dedup import Dedup
from curation.stages.overlap import Overlap
from curation.stages.stage import Drop, Group, Stage, id_of
from sources.errors import CurateError
from sources.family import About, Partition, stable_hash
from sources.formats.examples import examples_by_file
from sources.io.files import find_files
from sources.own import Own
from sources.partitions import RANKS, partition_of, splits_of_sources
from sources.progress import Progress
from sources.record import Record
from sources.sameness import compared_text

# Rows that likeness alone has linked are never held out once they are this many, and this share of all rows.
_LARGE_GROUP, _LARGE_SHARE = 50, 0.05
_REPORTED = 1 << 14


class OwnFiles:
    """The files of one family, and the split that each is named for."""

    def __init__(self, name: str, own: Own, files: list[Path], splits: list[Partition]) -> None:
        origin = ", ".join(path if path.startswith("hf://") else Path(path).name for path in own.paths)
        self.about = About(name, "Your own rows", own.licence, own.credit, origin)
        self.own, self.files, self.splits = own, files, splits
        self.named_for: list[Partition] = []  # Splits whose names were set aside, since there was no other to train on.


def find_own(own: Mapping[str, Own], counted: Collection[str], others: bool) -> dict[str, OwnFiles]:
    """Held-out files are trained on only if the mix has no `others`, or their family is `counted` for train records."""
    found = [(name, path, find_files(path)) for name in sorted(own) for path in own[name].paths]
    families = {name: OwnFiles(name, own[name], [], []) for name in sorted(own)}
    for (name, _, files), splits in zip(found, splits_of_sources([each[1:] for each in found]), strict=True):
        families[name].files += files
        families[name].splits += splits
    others = others or any("train" in family.splits for family in families.values())
    for name, family in families.items():
        if "train" not in family.splits and (name in counted or not others):
            family.named_for, family.splits = sorted(set(family.splits)), ["train"] * len(family.files)
    return families


class OwnRows:
    """Splits that the files name are kept. Otherwise each held-out partition gets a tenth of the groups."""

    def __init__(
        self,
        families: Sequence[OwnFiles],
        corrections: Mapping[str, Corrected],
        threshold: float | None,
        file: BufferedRandom,
        report: Progress,
    ) -> None:
        self._families, self._spool = families, Spool(file)
        self._unusable: dict[tuple[str, Partition], list[Drop]] = defaultdict(list)
        self.changed = {family.about.name: Counter[str]() for family in families}
        self._ends = array("q")  # Of each family's places.
        survey = Survey(self._read(corrections, report), threshold)
        report("Comparing your rows", 0, None)
        conflicts = Conflicts(survey, self._id)
        self.stages: list[Stage] = [conflicts, Overlap(survey, self._id), Dedup(survey, self._id)]
        self._disputes = conflicts.disputes
        self._groups = linked(survey)
        self._names, self._keys, self._homes = self._settle(survey)

    def groups(self, family: str, partition: Partition, seed: int) -> Iterator[Group | Drop]:
        """Each record alone or with its pair, so that no row is dropped for another of the same customer, say."""
        yield from self._unusable[family, partition]
        span = self._span(family)
        places = span.start + np.flatnonzero(self._homes[self._groups[span.start : span.stop]] == RANKS[partition])
        turns = _shuffled(self._keys[self._groups[places]], seed)
        for (_, pair), run in groupby(map(self._placed, places[np.argsort(turns, kind="stable")].data), key=_pair):
            if pair is None:
                yield from (Group([record], [place]) for record, place in run)
            else:
                records, held = zip(*run, strict=True)
                yield Group(list(records), held)

    def conflicts(self, family: str) -> dict[str, dict[str, str]]:
        """For each text that has different labels, the label by record id. None of those records is used."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        span = self._span(family)
        for places in (places for places in self._disputes if any(place in span for place in places)):
            records = [self._spool[place] for place in places]
            found[compared_text(records[0])] |= {
                record.meta["id"]: ", ".join(str(q.answer) for q in record.questions.values()) for record in records
            }
        return dict(found)

    def _read(self, corrections: Mapping[str, Corrected], report: Progress) -> Iterator[tuple[Record, int]]:
        count = 0
        for family in self._families:
            name, before = family.about.name, count
            by_file = examples_by_file(family.files, family.own, labelled=True)
            for index, (file, split, examples) in enumerate(zip(family.files, family.splits, by_file, strict=True), 1):
                stem, rank = name if len(family.files) == 1 else f"{name}/{index}:{file.name}", RANKS[split]
                for example in examples:
                    # Before the survey, since a correction may settle a conflict.
                    record = (
                        corrections[name].corrected(example.record)
                        if corrections and example.record
                        else example.record
                    )
                    if record is None:
                        self._unusable[name, split].append(Drop(example.reason or DROPPED, f"{stem}/{example.row}"))
                        continue
                    if example.note:
                        self.changed[name][example.note] += 1
                    meta = record.meta
                    meta |= {f"original_{key}": meta[key] for key in ("source", "id") if key in meta}
                    meta["source"], meta["id"] = name, f"{stem}/{example.row}"
                    self._spool.add(record)
                    count += 1
                    if not count % _REPORTED:
                        report("Reading your rows", count, None)
                    yield record, rank
            if count == before:
                raise CurateError(f"{', '.join(family.own.paths)} holds no row with both a text and a label.")
            self._ends.append(count)

    def _settle(self, survey: Survey) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Each group's name, a hash of that, and its partition. Its rows' first id names it, or else its words."""
        firsts = survey.order[np.unique(self._groups[survey.order], return_index=True)[1]]
        owners = np.searchsorted(self._ends, firsts, "right").tolist()
        families = [family.about.name for family in self._families]
        keys = survey.sketches.digests[firsts].view(np.uint64)
        names = [f"{families[owner]}/{digest:016x}" for owner, digest in zip(owners, keys.tolist(), strict=True)]
        large = np.bincount(self._groups) >= max(_LARGE_GROUP, _LARGE_SHARE * len(survey))
        given_ids, named = list(survey.group_names), np.flatnonzero(survey.groups >= 0)
        pairs = np.unique(self._groups[named].astype(np.int64) << 32 | survey.groups[named]).tolist()
        for (family, given), group in sorted(
            ((given_ids[pair & 0xFFFFFFFF], pair >> 32) for pair in pairs), reverse=True
        ):
            names[group], owners[group], large[group] = f"{family}/{given}", families.index(family), False
            keys[group] = stable_hash(names[group])

        homes, splits = survey.ranks[firsts], [set(family.splits) for family in self._families]
        for group in np.flatnonzero((homes == RANKS["train"]) & ~large).tolist():
            homes[group] = RANKS[partition_of(names[group], splits[owners[group]])]
        return names, keys, homes

    def _span(self, family: str) -> range:
        index = [each.about.name for each in self._families].index(family)
        return range(self._ends[index - 1] if index else 0, self._ends[index])

    def _placed(self, place: int) -> tuple[Record, int]:
        record = self._spool[place]
        record.meta["group_id"] = self._names[self._groups[place]]
        return record, place

    def _id(self, place: int) -> str | None:
        return id_of(self._spool[place])


def _shuffled(keys: np.ndarray, seed: int) -> np.ndarray:
    """Numbers to sort by, each of which depends on its key and the seed alone."""
    mixed = (keys ^ np.uint64(stable_hash(seed))) * np.uint64(MIXER)
    return (mixed ^ mixed >> np.uint64(32)) * np.uint64(MIXER)


def _pair(placed: tuple[Record, int]) -> tuple[str, object]:
    meta = placed[0].meta
    return meta["group_id"], meta.get("pair_id")
