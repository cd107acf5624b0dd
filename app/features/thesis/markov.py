"""Illumination invariants of Markov random field models (after Vácha and Haindl).

On each level of a Gaussian pyramid, a pixel is regressed on 14 neighbours: Y = Σ A_s Y_s + noise. If a
change of light turns Y into BY, each A_s becomes B A_s B⁻¹, and the values here do not change.
docs/descriptors.md has the formulas.
"""

import math

import numpy as np

from ...arrays import Doubles, Floats, kernel
from ..picture import Picture
from .markov_moments import NEIGHBOURS, Window, moments, window
from .planes import centred_planes, principal_planes
from .pyramid import LEVELS, pyramid

SEPARATE_SIZE = LEVELS * (4 * NEIGHBOURS + 9)
JOINT_SIZE = LEVELS * (4 * NEIGHBOURS + 3)
_LEAST_PIVOT = 1e-6
_CAUSAL, _SYMMETRIC = window(symmetric=False), window(symmetric=True)

Levels = tuple[Floats, Floats, Floats, Floats]


@kernel
def _cholesky(matrix: Doubles, loading: float, factor: Doubles) -> bool:
    """Factorise a lower triangle whose diagonal is raised by `loading` of itself. False if near singular."""
    for column in range(len(matrix)):
        size = abs(matrix[column, column]) + 1e-30
        for row in range(column, len(matrix)):
            rest = matrix[row, column]
            for at in range(column):
                rest -= factor[row, at] * factor[column, at]
            if row > column:
                factor[row, column] = rest / factor[column, column]
            elif rest + loading * size > _LEAST_PIVOT * size:
                factor[row, column] = math.sqrt(rest + loading * size)
            else:
                return False
    return True


@kernel
def _solve(sums: Doubles, count: int, invariants: Doubles) -> Doubles:
    """γ (C×14C) from V. The three invariants of the noise go in `invariants`."""
    split, loading = NEIGHBOURS * count, 0.0
    factor, signal, own = np.empty(sums.shape), np.empty((count, count)), sums[split:, split:].copy()
    # Drawn stripes and ramps can be predicted exactly, which leaves V singular to within rounding.
    while loading < 1e3 and not (_cholesky(sums, loading, factor) and _cholesky(own, loading, signal)):
        loading = 10 * max(loading, _LEAST_PIVOT)
    gamma = factor[split:, :split].copy()
    log_regressors = log_signal = log_noise = ratio = 0.0
    for column in range(split - 1, -1, -1):
        log_regressors += math.log(factor[column, column])
        for plane in range(count):
            weight = gamma[plane, column] = gamma[plane, column] / factor[column, column]
            for at in range(column):
                gamma[plane, at] -= weight * factor[column, at]
    for row in range(count):
        log_signal += math.log(signal[row, row])
        log_noise += math.log(factor[split + row, split + row])
    # tr(V_yy λ⁻¹) is the squared norm of one Cholesky factor divided by the other.
    for column in range(count):
        for row in range(column, count):
            for at in range(column, row):
                signal[row, column] -= factor[split + row, split + at] * signal[at, column]
            signal[row, column] /= factor[split + row, split + row]
            ratio += signal[row, column] ** 2
    invariants[0] = math.sqrt(ratio)
    invariants[1] = math.exp((log_regressors - NEIGHBOURS * log_noise) / split)
    invariants[2] = math.exp((log_regressors - NEIGHBOURS * log_signal) / split)
    return gamma


@kernel
def _fit(levels: Levels, shape: Window, joint: bool) -> tuple[Floats, Doubles]:
    """The values (4×size), and each level's A_s (4×14×C×C).

    A level's values are 14 traces, 14×3 diagonal entries, then three invariants for each of its models.
    Where there are fewer than three planes, the last stands for the missing ones.
    """
    planes = len(levels[0])
    count, models = (planes, 1) if joint else (1, planes)
    values = np.zeros((LEVELS, 4 * NEIGHBOURS + (3 if joint else 9)), np.float32)
    matrices, invariants = np.zeros((LEVELS, NEIGHBOURS, planes, planes)), np.empty((models, 3))
    for level in range(LEVELS):
        for model in range(models):
            sums = moments(levels[level][model : model + count], shape)
            gamma = _solve(sums, count, invariants[model])
            for row in range(count):
                for at in range(NEIGHBOURS * count):
                    matrices[level, at // count, model + row, model + at % count] = gamma[row, at]
        for neighbour in range(NEIGHBOURS):
            for plane in range(3):
                source = min(plane, planes - 1)
                values[level, neighbour] += matrices[level, neighbour, source, source]
                values[level, NEIGHBOURS + 3 * neighbour + plane] = matrices[level, neighbour, source, source]
        for at in range(values.shape[1] - 4 * NEIGHBOURS):
            values[level, 4 * NEIGHBOURS + at] = invariants[min(at // 3, models - 1), at % 3]
    return values, matrices


def levels_of(picture: Picture, principal: bool) -> Levels:
    """The pyramid of the picture's principal planes, or of its centred red, green and blue."""
    return pyramid(principal_planes(picture) if principal else picture.shared(centred_planes, False))


def separate(picture: Picture, *, principal: bool, symmetric: bool = False) -> Floats:
    """2D CAR, or with `symmetric` GMRF: a model of each plane alone. 260 values.

    Unchanged by the gain of each plane; with `principal`, by brightness.
    """
    return _fit(picture.shared(levels_of, principal), _SYMMETRIC if symmetric else _CAUSAL, False)[0].ravel()


def _joint_fit(picture: Picture) -> tuple[Floats, Doubles]:
    return _fit(picture.shared(levels_of, True), _CAUSAL, True)


def joint(picture: Picture, *, principal: bool) -> Floats:
    """3D CAR: one model of all planes. 236 values.

    With `principal`, it holds the diagonal of each A_s and is unchanged by brightness. Without, it holds
    the sorted moduli of the eigenvalues and is unchanged by any regular mixing of the planes. The K-L
    transform is such a mixing, so both forms come from one fit, where the sums are best conditioned.
    """
    values, matrices = picture.shared(_joint_fit)
    values = values.copy()
    if not principal:
        moduli = np.sort(np.abs(np.linalg.eigvals(matrices)))[..., ::-1]
        three = np.minimum(np.arange(3), moduli.shape[2] - 1)
        values[:, NEIGHBOURS : 4 * NEIGHBOURS] = moduli[..., three].reshape(LEVELS, -1)
    return values.ravel()
