"""The logistic function, the logarithm and the fifth root, in plain arithmetic on `float32`.

A call to the C library would keep a loop from being vectorised. These are right to about one part in a
million.
"""

import numpy as np

from ..arrays import kernel

_f32 = np.float32
_ONE = _f32(1)
_OCTAVE = 1 << 23
"""Doubling a float32 adds this much to its bits, read as an integer."""
_ONE_BITS = 127 * _OCTAVE
_ROOT_HALF_BITS = int(_f32(0.5**0.5).view(np.int32))
_LN2 = _f32(np.log(2))


@kernel
def _from_bits(bits: int | np.float32) -> np.float32:
    return np.int32(bits).view(np.float32)


@kernel
def _bits(value: np.float32) -> np.int32:
    return _f32(value).view(np.int32)


@kernel
def logistic(value: np.float32) -> np.float32:
    """exp(−value) is a power of two, times Taylor's series for the rest."""
    octaves = np.minimum(np.maximum(value / -_LN2, _f32(-60)), _f32(60))
    whole = np.rint(octaves)
    rest = (octaves - whole) * _LN2
    series = _f32(1 / 24) + rest * (_f32(1 / 120) + rest * _f32(1 / 720))
    series = _ONE + rest * (_ONE + rest * (_f32(1 / 2) + rest * (_f32(1 / 6) + rest * series)))
    return _f32(_ONE / (_ONE + series * _from_bits(whole * _f32(_OCTAVE) + _f32(_ONE_BITS))))


@kernel
def logarithm(value: np.float32) -> np.float32:
    """A positive value is a power of two times a rest near 1, and ln rest = 2 artanh((rest−1)/(rest+1))."""
    octaves = np.int32(_bits(value) - _ROOT_HALF_BITS) >> 23
    rest = _from_bits(int(_bits(value) - (octaves << 23)))
    ratio = (rest - _ONE) / (rest + _ONE)
    square = ratio * ratio
    series = _f32(2) + square * (_f32(2 / 3) + square * (_f32(2 / 5) + square * _f32(2 / 7)))
    return _f32(_f32(np.int32(octaves)) * _LN2 + ratio * series)


@kernel
def fifth_root(value: np.float32) -> np.float32:
    """The bits give g ≈ value^(−1/5) to 4%. The root is value·g⁴·(1 − miss)^(−4/5), a binomial series."""
    guess = _from_bits(_f32(1.2 * (_ONE_BITS - 0.055 * _OCTAVE)) - _f32(0.2) * _f32(_bits(value)))
    approximate = value * (guess * guess) * (guess * guess)
    miss = _ONE - approximate * guess
    series = _f32(0.6128640) + miss * (_f32(0.5924352) + miss * _f32(0.5755085))
    series = _f32(0.72) + miss * (_f32(0.672) + miss * (_f32(0.6384) + miss * series))
    return _f32(approximate * (_ONE + miss * (_f32(0.8) + miss * series)))
