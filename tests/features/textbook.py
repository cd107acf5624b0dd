"""The Markov and Gabor descriptors as their formulas read, in NumPy and SciPy.

No library offers these, so they are what a researcher would write. The tests hold the tuned kernels to them.
"""

from functools import cache, partial
from itertools import combinations

import numpy as np
from scipy import fft, ndimage
from skimage.feature import local_binary_pattern

from texturefind.features.thesis.markov_moments import OFFSETS

LUMA = np.array([77, 150, 29]) / 256


def planes_of(pixels, grey=False, normalise=False):
    """C×H×W centred planes."""
    planes = np.array((pixels @ LUMA)[None] if grey else np.moveaxis(pixels, 2, 0), float, order="C")
    planes -= planes.mean((1, 2), keepdims=True)
    return planes / planes.std((1, 2), keepdims=True) if normalise else planes


def gaussian_pyramid(planes):
    levels, weights = [planes], np.array([1, 4, 6, 4, 1]) / 16
    for _ in range(3):
        halved = ndimage.correlate1d(levels[-1], weights, axis=2, mode="mirror")[:, :, ::2]
        halved = ndimage.correlate1d(halved, weights, axis=1, mode="mirror")[:, ::2]
        levels.append(halved if min(halved.shape[1:]) >= 16 else levels[-1])
    return levels


def regression(planes, symmetric):
    """The 14 matrices A_s of a model of C×H×W planes, and the three invariants of its noise."""
    count, height, width = planes.shape
    stop = height - 3 if symmetric else height

    def moved(down, across):
        return planes[:, 3 + down : stop + down, 3 + across : width - 3 + across]

    terms = [moved(*step) + moved(-step[0], -step[1]) if symmetric else moved(*step) for step in OFFSETS]
    samples = np.array([*terms, moved(0, 0)]).reshape(15 * count, -1)
    colours = planes.reshape(count, -1) @ planes.reshape(count, -1).T
    ridge = 10 * colours / (height * width) + 2e-6 * np.diag(colours.diagonal())
    sums = samples @ samples.T + np.kron(np.eye(15), ridge)
    regressors, mixed, signal = sums[:-count, :-count], sums[-count:, :-count], sums[-count:, -count:]
    gamma = mixed @ np.linalg.inv(regressors)
    noise = signal - gamma @ mixed.T
    volume = np.linalg.slogdet(regressors).logabsdet / (14 * count)
    return gamma.reshape(count, 14, count).swapaxes(0, 1), [
        np.trace(signal @ np.linalg.inv(noise)) ** 0.5,
        np.exp((volume - np.linalg.slogdet(noise).logabsdet / count) / 2),
        np.exp((volume - np.linalg.slogdet(signal).logabsdet / count) / 2),
    ]


def markov(pixels, principal, joint=False, symmetric=False):
    planes = planes_of(pixels)
    if principal:
        rows = planes.reshape(3, -1)
        planes = np.tensordot(np.linalg.svd(rows @ rows.T).Vh, planes, 1)
    values = []
    for level in gaussian_pyramid(planes):
        models = [regression(part, symmetric) for part in ([level] if joint else level[:, None])]
        entries = np.concatenate([matrices.diagonal(axis1=1, axis2=2) for matrices, _ in models], 1)
        traces = entries.sum(1)
        if joint and not principal:
            entries = -np.sort(-np.abs(np.linalg.eigvals(models[0][0])))
        values += [traces, entries, [invariants for _, invariants in models]]
    return np.concatenate(values, axis=None)


@cache
def gabor_gains(height, width):
    """4×6×H×W Gaussians that meet their neighbours at half their peak."""
    frequencies = fft.fftfreq(width) + 1j * fft.fftfreq(height)[:, None]
    turned = frequencies * np.exp(-1j * np.pi / 6 * np.arange(6))[:, None, None]
    relative = turned / (0.4 / 2 ** np.arange(4))[:, None, None, None]
    return (0.5 ** ((3 * (relative.real - 1)) ** 2 + (relative.imag / np.tan(np.pi / 12)) ** 2)).astype("f4")


def gabor_responses(planes):
    """C×4×6×N complex responses."""
    spectra = fft.fft2(planes.astype(np.float32))[:, None, None]
    return fft.ifft2(spectra * gabor_gains(*planes.shape[1:]), overwrite_x=True).reshape(
        len(planes), 4, 6, -1
    )


def gabor(pixels, grey=False, normalise=False):
    magnitudes = np.abs(gabor_responses(planes_of(pixels, grey, normalise)))
    return np.ravel([magnitudes.mean(3), magnitudes.std(3)])


def opponent_gabor(pixels, normalise=False):
    responses = gabor_responses(planes_of(pixels, normalise=normalise))
    norms = np.sqrt(np.vecdot(responses, responses).real)
    values = [norms / np.sqrt(responses.shape[3])]
    for one, two in combinations(range(3), 2):
        for first, second in np.ndindex(4, 4):
            if abs(first - second) < 2:
                product = np.vecdot(responses[one, first], responses[two, second]).real
                values.append(
                    np.sqrt(np.maximum(0, 2 - 2 * product / (norms[one, first] * norms[two, second])))
                )
    return np.concatenate(values, axis=None)


def lbp(pixels, grey, circles, method, bins):
    planes = [np.rint(pixels @ LUMA).astype(np.uint8)] if grey else np.moveaxis(pixels, 2, 0)
    codes = [local_binary_pattern(plane, *circle, method) for plane in planes for circle in circles]
    return np.concatenate(
        [np.bincount(each.astype(int).ravel(), minlength=bins) / each.size for each in codes]
    )


def _definitions():
    found = {"gmrf_kl": partial(markov, principal=True, symmetric=True)}
    for suffix, principal in (("_kl", True), ("", False)):
        found[f"car2d{suffix}"] = partial(markov, principal=principal)
        found[f"car3d{suffix}"] = partial(markov, principal=principal, joint=True)
    for suffix, normalise in (("", False), ("_norm", True)):
        found[f"opponent_gabor{suffix}"] = partial(opponent_gabor, normalise=normalise)
        found[f"gabor_rgb{suffix}"] = partial(gabor, normalise=normalise)
        found[f"gabor_grey{suffix}"] = partial(gabor, grey=True, normalise=normalise)
    for stem, circles, method, bins in (
        ("lbp", [(8, 1), (8, 3)], "default", 256),
        ("lbp_u2", [(16, 2)], "nri_uniform", 243),
        ("lbp_riu2", [(16, 2)], "uniform", 18),
    ):
        for planes in ("rgb", "grey"):
            found[f"{stem}_{planes}"] = partial(
                lbp, grey=planes == "grey", circles=circles, method=method, bins=bins
            )
    return found


DEFINITIONS = _definitions()
"""For each descriptor's name, a function of the pixels."""
