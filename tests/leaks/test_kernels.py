"""The compiled shortcuts give what the plain definitions do."""

import numpy as np
from datasketch import MinHash
from hypothesis import given
from hypothesis import strategies as st

from curation.leaks.index import Reference
from curation.leaks.items import as_item
from curation.leaks.scan.block import scan_block
from curation.leaks.scan.sketch import PERMUTATIONS
from curation.text.words import pack, split
from tests.records import prose

WORDS = prose(1, 40).split()


def test_a_parts_signature_is_datasketchs_own():
    text = f"{prose(2, 150)} 7"
    words, _ = split(*pack([text]))
    theirs = MinHash(PERMUTATIONS, hashfunc=int)
    theirs.update_batch([*words.letters[:150][words.lengths[:150] >= 4], words.hashes[150]])
    digest = Reference.of([as_item(text, "a", "bench")]).index.tables.digests[0]
    assert np.array_equal(digest, (theirs.hashvalues >> 8).astype(np.uint8))


@given(st.integers(0, 9), st.integers(0, 30), st.integers(0, 12), st.integers(0, 5))
def test_every_run_of_eight_is_counted_wherever_it_starts(before, start, size, after):
    taken = WORDS[start : start + size]
    line = f'"{prose(3, before)} {" ".join(taken)} {prose(4, after)}"\n'.encode()
    runs = scan_block(line, Reference.of([as_item(" ".join(WORDS), "a", "bench")]).index).runs
    assert sorted(runs) == list(range(start, start + len(taken) - 7))
