"""Typical values of each descriptor, for collections too small to have statistics of their own."""

from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Floats

PRIORS = Path(__file__).with_name("prior_values")


@cache
def prior(name: str) -> Floats:
    """2×size: the mean and the deviation of each value of a built-in descriptor, over many materials."""
    return np.asarray(np.load(PRIORS / f"{name}.npy"), np.float32)
