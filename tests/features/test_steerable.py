import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import fft, stats

from tests.features.textures import grating, texture
from texturefind.features import describe

LAGS = [(down, across) for down in range(4) for across in range(-3, 4) if (down, across) > (0, 0)]


def low_gain(radius):
    return np.cos(np.pi / 2 * np.log2(np.clip(2 * radius, 1, 2)))


def level(plane, scale):
    """The low-pass picture and the four bands, filtered at full size and only then sampled."""
    frequencies = 2 ** (scale + 1) * (fft.fftfreq(plane.shape[1]) + 1j * fft.fftfreq(plane.shape[0])[:, None])
    low = fft.fft2(plane - plane.mean()) * low_gain(abs(frequencies))
    facing = np.cos(np.angle(frequencies) - np.pi / 4 * np.arange(4)[:, None, None]).clip(0)
    bands = low * np.sqrt(1 - low_gain(2 * abs(frequencies)) ** 2) * (-1j * facing) ** 3 * 2 * np.sqrt(0.8)
    return fft.ifft2(low).real[:: 2**scale, :: 2**scale], fft.ifft2(bands)[:, :: 2**scale, :: 2**scale]


def shape(values):
    return [stats.skew(values, None), stats.kurtosis(values, None, fisher=False) ** 0.5]


def correlations(first, second):
    return [np.corrcoef(one.ravel(), two.ravel())[0, 1] for one in first for two in second]


def autocorrelation(plane):
    return [plane.std(), *correlations([plane], [np.roll(plane, lag, (0, 1)) for lag in LAGS])]


def statistics(plane):
    lows, bands = zip(*(level(plane, scale) for scale in range(5)), strict=True)
    values = [plane.mean(), plane.min(), plane.max(), plane.std(), *shape(plane)]
    values.append(np.sqrt(plane.var() - lows[0].var()))
    for low in lows:
        values += shape(low) + autocorrelation(low)
    for scale, band in enumerate(bands[:4]):
        values += [*abs(band).mean((1, 2)), *np.ravel([autocorrelation(each) for each in abs(band)])]
        values += [*np.corrcoef(abs(band).reshape(4, -1))[np.triu_indices(4, 1)]]
        if scale:
            child, doubled = bands[scale - 1][:, ::2, ::2], abs(band) * np.exp(2j * np.angle(band))
            values += correlations(abs(child), abs(band)) + correlations(
                child.real, [*doubled.real, *doubled.imag]
            )
    return values


@pytest.mark.parametrize("size", [(48, 48), (83, 110)])
def test_equals_the_statistics_of_a_pyramid_built_at_full_size(size):
    pixels = texture(*size)
    cut = pixels[: size[0] // 16 * 16, : size[1] // 16 * 16].astype(float)
    expected = [statistics(cut[..., plane]) for plane in range(3)]
    assert_allclose(describe(pixels, "steerable_rgb"), np.ravel(expected), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("angle", range(4))
def test_a_grating_excites_the_band_of_its_direction(angle):
    first = 7 + 5 * 27
    means = describe(grating(0.25, 45 * angle), "steerable_rgb")[first : first + 4]
    assert means.argmax() == angle
    assert means.max() == pytest.approx(100 * np.sqrt(0.8), rel=0.01)
