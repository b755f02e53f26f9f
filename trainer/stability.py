"""Keeping a run from collapsing, and telling when one has failed.

On rows that it cannot learn, a probe's best answer is "I do not know". The quickest way there is for the torso to give
one vector whatever the text, which also wipes out all that it knew, and leaves no gradient to recover by.
So training watches the *spread* of each question's vectors, and pays a penalty when that falls far below its start.
"""

import numpy as np
from scipy.special import stdtrit
from torch import Tensor
from torch.nn.functional import normalize

from trainer.model.heads import Readout

FIRST_STEPS = 4  # The rate is still tiny in these, so they show where the run began.
FLOOR = 0.6  # The share of the starting spread below which the penalty sets in.

_TINY = 1e-4
_COLLAPSED = 0.1  # The share of the starting spread below which a run has collapsed.
_CLEAR_RISE = 0.1  # In log-loss.
_FALSE_ALARMS = 1e-5  # The chance that noise alone fails a sound run.


def spread_of(readout: Readout) -> Tensor:
    """For each question, the mean cosine distance from its state's vector to its options'. Padding has 0."""
    units, present = normalize(readout.vectors), readout.options > 0
    cosines = (units.index_select(0, readout.context[:, 0]) @ units.T).gather(1, readout.options)
    return ((1 - cosines).clamp(min=0) * present).sum(1) / present.sum(1).clamp(min=1)


def penalty(spread: Tensor, floor: Tensor) -> Tensor:
    """Nothing above the floor, and ever steeper below it, so that no gain in loss pays for a collapse."""
    return (((floor + _TINY) / (spread + _TINY)).log().relu().square() * (spread > 0)).sum()


def failure_of(loss: np.ndarray, guess: np.ndarray, spread: np.ndarray) -> str | None:
    """Why a run is no evidence about its data, from each step's mean loss, loss of an even guess, and spread.

    Rows that cannot be learnt are no failure: on those a sound run ends at the loss of a guess.
    """
    if len(loss) < 4 * FIRST_STEPS:
        return None
    first, last = slice(max(FIRST_STEPS, len(loss) // 20)), slice(-(len(loss) // 4), None)
    if spread[last].mean() < _COLLAPSED * spread[:FIRST_STEPS].mean():
        return "it collapsed, and gives nearly the same output whatever the text"
    # Measured against a guess, so that it does not matter how many options each step's questions had.
    before, after = (loss - guess)[first], (loss - guess)[last]
    deviation = np.concatenate([before - before.mean(), after - after.mean()]).std(ddof=2)
    rise = after.mean() - before.mean()
    error = deviation * (1 / len(before) + 1 / len(after)) ** 0.5
    if rise > max(_CLEAR_RISE, error * stdtrit(len(before) + len(after) - 2, 1 - _FALSE_ALARMS)):
        return f"it ended worse than it began on its own training rows, with a log-loss higher by {rise:.2f}"
    return None
