"""The compiled loop behind `sketch`. Its signatures are, bit for bit, those of datasketch's `MinHash(hashfunc=int)`."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from curation.duplicates.hashing import extended, is_stock, run_hash, shingle, shingle_count
from curation.duplicates.words import MIXER, Texts
from curation.text.jit import kernel, signed, unsigned
from curation.text.minhash import EMPTY, scrambled

PERMUTATIONS = 128
_SIGNATURE = ir.VectorType(ir.IntType(32), PERMUTATIONS)


class Sketches(NamedTuple):
    digests: np.ndarray  # Equal for rows with the same words in the same order.
    bands: np.ndarray  # For each row, a key for each band of its MinHash signature.
    lowest: np.ndarray  # The signature's first value. Sorting by it brings alike rows together.


@intrinsic
def _lower(_: Any, signature: Any, permuting: Any, tokens: Any, count: Any) -> Any:
    """Take the first `count` tokens into a signature. It stays in registers, which numba alone would not see to."""

    def emit(context: Any, builder: Any, typed: Any, values: Any) -> None:
        held, factors, hashes = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(typed.args[:3], values, strict=False)
        )
        held, factors = (builder.bitcast(each, _SIGNATURE.as_pointer()) for each in (held, factors))
        times, plus = (builder.load(builder.gep(factors, [ir.IntType(32)(row)]), align=4) for row in range(2))
        least = cgutils.alloca_once_value(builder, builder.load(held, align=4))
        with cgutils.for_range(builder, values[3]) as loop:
            token = builder.load(builder.gep(hashes, [loop.index]))
            first = builder.insert_element(_SIGNATURE(None), token, ir.IntType(32)(0))
            permuted = builder.add(builder.mul(builder.shuffle_vector(first, first, _SIGNATURE(None)), times), plus)
            old = builder.load(least)
            builder.store(builder.select(builder.icmp_unsigned("<", permuted, old), permuted, old), least)
        builder.store(builder.load(least), held, align=4)

    return types.void(signature, permuting, tokens, types.int64), emit


@kernel
def sign(
    texts: Texts, stock: np.ndarray, permuting: np.ndarray, signature: np.ndarray, tokens: np.ndarray, found: Sketches
) -> None:
    """Stock text is left out of the signatures. `signature` and `tokens` are room to work in."""
    words, bands = texts.words, found.bands.shape[1]
    width = PERMUTATIONS // bands
    for row in range(len(found.digests)):
        start, end = texts.offsets[row], texts.offsets[row + 1]
        digest, own, last = run_hash(words, start, end), signed(0), start + shingle_count(end - start)
        for place in range(PERMUTATIONS):
            signature[place] = EMPTY
        for first in range(start, last, len(tokens)):
            count = min(len(tokens), last - first)
            if first + count + 2 > end:
                tokens[0] = scrambled(np.uint32(shingle(words, first, end) >> 32))
            else:  # The same, in a form that compiles to vector operations.
                for step in range(unsigned(count)):
                    at = unsigned(first) + step
                    run = extended(extended(extended(0, words[at]), words[at + unsigned(1)]), words[at + unsigned(2)])
                    tokens[step] = scrambled(np.uint32(run >> 32))
            if len(stock):
                offered, count = count, signed(0)
                for step in range(offered):
                    tokens[count] = tokens[step]
                    count += not is_stock(stock, first + step, end)
            _lower(signature, permuting, tokens, count)
            own += count
        found.digests[row], found.lowest[row] = digest, signature[0]
        for band in range(bands):
            key = signed(band) if own else digest + band
            for place in range(band * width, (band + 1) * width):
                key = (key + signature[place]) * MIXER
            found.bands[row, band] = key >> 32
