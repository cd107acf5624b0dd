"""From sRGB to CIE L*a*b*."""

import numpy as np

from ..arrays import Floats, Pixels

_CODES = np.arange(256) / 255
_LINEAR = np.where(_CODES > 0.04045, ((_CODES + 0.055) / 1.055) ** 2.4, _CODES / 12.92).astype(np.float32)
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_XYZ_OVER_WHITE = (_XYZ / _XYZ.sum(axis=1, keepdims=True)).astype(np.float32)


def lab(pixels: Pixels) -> Floats:
    """CIE L*a*b* divided by 100: 3×H×W, with L* from 0 to 1."""
    xyz = np.tensordot(_XYZ_OVER_WHITE, _LINEAR.take(pixels.transpose(2, 0, 1)), 1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.stack([1.16 * y - 0.16, 5 * (x - y), 2 * (y - z)])
