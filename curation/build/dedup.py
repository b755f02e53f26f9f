"""Exact and near-duplicate states, found by MinHash and proved on the word runs themselves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from curation.text import shingles, signatures, word_hashes
from sources.family import stable_hash
from sources.record import Record
from sources.sameness import asked, compared_text, folded

DUPLICATE, NEAR_DUPLICATE = "duplicate", "near-duplicate"
THRESHOLD, RUN = 0.8, 3
METHOD = f"states of different groups with a Jaccard similarity of {THRESHOLD} or more on runs of {RUN} words"

# A pair at the threshold shares a band 998 times in 1,000.
_BANDS, _BAND = 21, 6
# A band that more records share is boilerplate. Without this limit, which datasketch's index lacks, templated rows
# take quadratic time.
_BUCKET = 16
_WORTH_PROVING = THRESHOLD - 0.14  # Four standard errors of a signature's estimate.
_MOST_PROVED = 8
_BATCH = 512


@dataclass(frozen=True, slots=True)
class Sketch:
    group: str
    words: bytes  # A digest of all the words in order.
    runs: np.ndarray
    signature: bytes  # One byte of each minimum is enough to rank candidates.
    bands: np.ndarray


class Match(NamedTuple):
    place: int  # In the order of adding.
    reason: str


class Index:
    """The states seen so far. Records of one group never match: they are alike on purpose."""

    def __init__(self) -> None:
        self._sketches: list[Sketch] = []
        self._by_words: dict[bytes, int] = {}
        self._buckets: dict[int, tuple[int, ...]] = {}

    def add(self, sketches: Iterable[Sketch]) -> None:
        buckets = self._buckets
        for sketch in sketches:
            alone = (len(self._sketches),)
            self._sketches.append(sketch)
            self._by_words.setdefault(sketch.words, alone[0])
            for band in sketch.bands.tolist():
                bucket = buckets.setdefault(band, alone)
                if bucket is not alone and len(bucket) < _BUCKET:
                    buckets[band] = bucket + alone

    def match(self, sketch: Sketch) -> Match | None:
        seen = self._sketches
        same = self._by_words.get(sketch.words)
        if same is not None and seen[same].group != sketch.group:
            return Match(same, DUPLICATE)
        sharing = set().union(*filter(None, map(self._buckets.get, sketch.bands.tolist())))
        places = sorted(place for place in sharing if seen[place].group != sketch.group)
        if not places:
            return None
        theirs = np.frombuffer(b"".join([seen[place].signature for place in places]), np.uint8)
        alike = (theirs.reshape(len(places), -1) == np.frombuffer(sketch.signature, np.uint8)).mean(axis=1)
        for best in np.argsort(-alike, kind="stable")[:_MOST_PROVED]:
            if alike[best] < _WORTH_PROVING:
                break
            if _jaccard(sketch.runs, seen[places[best]].runs) >= THRESHOLD:
                return Match(places[best], NEAR_DUPLICATE)
        return None

    def clash(self, group: Iterable[Sketch]) -> str | None:
        """Why a group cannot be added, if any of its records matches."""
        return next((match.reason for match in map(self.match, group) if match), None)


def sketch(records: Sequence[Record]) -> Iterator[Sketch]:
    """A sketch of each record, made a batch at a time."""
    for start in range(0, len(records), _BATCH):
        yield from _sketch_batch(records[start : start + _BATCH])


def _sketch_batch(records: Sequence[Record]) -> list[Sketch]:
    # A state with no words (an emoji, say) gets one of its own, or all such states would be one.
    texts = [text if any(map(str.isalnum, text)) else str(stable_hash(text)) for text in map(compared_text, records)]
    words, starts = word_hashes(texts)
    runs, offsets = shingles(words, starts, RUN)
    signed = signatures(runs, offsets)
    mixers = np.uint64(0x9E3779B97F4A7C15) ** np.arange(1, _BANDS * _BAND + 1, dtype=np.uint64)
    bands = (signed[:, : len(mixers)] * mixers).reshape(-1, _BANDS, _BAND).sum(axis=2) >> np.uint64(4)
    lowest = signed.astype(np.uint8)
    return [
        Sketch(
            record.group,
            blake2b(words[starts[at] : starts[at + 1]].data, digest_size=16).digest(),
            runs[offsets[at] : offsets[at + 1]],
            lowest[at].tobytes(),
            bands[at],
        )
        for at, record in enumerate(records)
    ]


def identity(record: Record) -> bytes:
    """Equal for records with the same words in their state, the same questions and the same labels."""
    answers = [str(question.answer).encode() for question in record.questions.values()]
    return blake2b(
        b"\n".join([folded(compared_text(record)).encode(), *asked(record), *answers]), digest_size=16
    ).digest()


def without_repeats(group: list[Record], sketches: list[Sketch]) -> list[Record]:
    if len({each.words for each in sketches}) == len(group):
        return group
    firsts: dict[bytes, Record] = {}
    return [record for record in group if firsts.setdefault(identity(record), record) is record]


def _jaccard(ours: np.ndarray, theirs: np.ndarray) -> float:
    one, other = set(ours.tolist()), set(theirs.tolist())
    return len(one & other) / (len(one | other) or 1)
