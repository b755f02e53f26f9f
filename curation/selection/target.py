"""How much each row of a pool is like a target set."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logsumexp

from curation.embeddings.store import Embeddings
from curation.labels.tasks import state_text
from sources.record import Record
from sources.sameness import folded

_MOST_TARGET_ROWS, _ROWS_AT_ONCE = 2000, 5000
_SHARPNESS = 20
_COPY = 0.98  # The cosine from which two texts differ by no more than a mark or a slight word.
_FLOOR = 0.001  # So that, once the target is covered, the rest of the pool still comes in a sensible order.


def likeness(records: Sequence[Record], target: Sequence[str], embeddings: Embeddings) -> tuple[np.ndarray, np.ndarray]:
    """Each record's weight, and whether it is a copy of a target row. A target is often a test set, so copies must go.

    Each target row shares one vote among the other rows nearest to it, and the weights have a mean of about 1.
    """
    sample = np.random.default_rng(0).permutation(len(target))[:_MOST_TARGET_ROWS]
    wanted = embeddings.of([target[at] for at in sample])

    texts, copies = {folded(text) for text in target}, np.zeros(len(records), bool)

    def pulls() -> Iterator[np.ndarray]:
        for start in range(0, len(records), _ROWS_AT_ONCE):
            places = range(start, min(start + _ROWS_AT_ONCE, len(records)))
            states = [state_text(records[place]) for place in places]
            cosines = embeddings.of(states) @ wanted.T
            copies[places] = (cosines.max(axis=1) >= _COPY) | [folded(state) in texts for state in states]
            yield _SHARPNESS * np.where(copies[places, None], -1, cosines)

    totals = logsumexp([logsumexp(pull, axis=0) for pull in pulls()], axis=0)
    return np.concatenate([np.exp(pull - totals).mean(axis=1) for pull in pulls()]) * len(records) + _FLOOR, copies
