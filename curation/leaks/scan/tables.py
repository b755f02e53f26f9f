"""A benchmark as the compiled detectors read it."""

from typing import NamedTuple

import numpy as np

from curation.leaks.scan.lookup import Lookup
from curation.text.words import Words

# How a part that is matched whole must stand in a row.
ANYWHERE, AS_A_SENTENCE, AS_A_FIELD = range(3)

PART = np.dtype(
    [
        ("start", np.int64),  # In the benchmark's words.
        ("end", np.int64),
        ("text", np.int32),
        ("item", np.int32),  # The first item that has the text.
        ("mass", np.float32),  # The weight of its words, boilerplate aside.
        ("full_mass", np.float32),
        ("required", np.float32),  # The mass that makes a leak.
        ("whole", np.bool_),  # Too slight to judge by a share: every word must be there.
        ("stands", np.uint8),
        ("formula", np.bool_),  # Known by its numbers and operators, which are compared once its words match.
        ("other", np.bool_),  # Not the question or the state.
        ("stock", np.bool_),  # Shared by many items, so reported apart.
    ],
    align=True,
)


class Tables(NamedTuple):
    """Only arrays, and those read-only as Ray hands them over, so that one compiled scan serves everywhere."""

    words: Words
    weights: np.ndarray
    parts: np.ndarray
    wholes: Lookup  # From the letters of a short part to the part.
    bands: Lookup  # From a MinHash band to a part.
    digests: np.ndarray  # Of each part's signature.
    longest: int
