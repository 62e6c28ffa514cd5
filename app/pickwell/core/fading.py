"""How artificial profiles give way to real ones."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Amount = TypeVar("Amount", float, NDArray[np.float64], NDArray[np.float32])


def artificial_share(real: Amount, worth: float) -> Amount:
    """The part of a blend that rests on artificial profiles, given the amount of `real` evidence.

    However many were sampled, together they count as `worth` (above 0) real observations: the share
    is 1 with no real evidence, a half at `worth`, and tends to 0.
    """
    return worth / (worth + real)
