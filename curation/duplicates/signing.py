"""The compiled loop behind `sketch`."""

from typing import NamedTuple

import numpy as np

from curation.duplicates.hashing import is_stock, run_hash, shingle, shingle_count
from curation.duplicates.words import MIXER, Texts
from curation.text.jit import kernel, signed
from curation.text.minhash import EMPTY, update


class Sketches(NamedTuple):
    digests: np.ndarray  # Equal for rows with the same words in the same order.
    bands: np.ndarray  # For each row, a key for each band of its MinHash signature.
    lowest: np.ndarray  # The signature's first value. Sorting by it brings alike rows together.


@kernel
def sign(texts: Texts, stock: np.ndarray, permuting: np.ndarray, signature: np.ndarray, found: Sketches) -> None:
    """Stock text is left out of the signature, which is left holding the last row's."""
    size, bands = len(signature), found.bands.shape[1]
    width = size // bands
    for row in range(len(found.digests)):
        start, end = texts.offsets[row], texts.offsets[row + 1]
        digest, any_own = run_hash(texts.words, start, end), False
        for place in range(size):
            signature[place] = EMPTY
        for at in range(start, start + shingle_count(end - start)):
            if not is_stock(stock, at, end):
                update(signature, np.uint32(shingle(texts.words, at, end) >> 32), permuting, size)
                any_own = True
        found.digests[row], found.lowest[row] = digest, signature[0]
        for band in range(bands):
            key = signed(band) if any_own else digest + band
            for place in range(band * width, (band + 1) * width):
                key = (key + signature[place]) * MIXER
            found.bands[row, band] = key >> 32
