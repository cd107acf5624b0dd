"""The fast χ² against its definition."""

import numpy as np
import pytest

from texturefind.boundaries.half_discs import chi_squared, one_vote_each


def by_definition(votes, radius, angle):
    """Gather both half-disc histograms at every pixel, and apply the formula."""
    down, right = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    disc = (down**2 + right**2 <= radius**2) & ((down != 0) | (right != 0))
    # Turning back a hair gives one arm of the diameter to each half.
    side = down * np.cos(angle - 1e-7) - right * np.sin(angle - 1e-7) > 0
    padded = np.pad(votes.astype(float), ((0, 0), (radius, radius), (radius, radius)), "symmetric")
    windows = np.lib.stride_tricks.sliding_window_view(padded, disc.shape, axis=(1, 2))
    g, h = (windows[..., disc & half].sum(axis=-1) for half in (side, ~side))
    g, h = g / g.sum(axis=0), h / h.sum(axis=0)
    return 0.5 * np.sum((g - h) ** 2 / np.maximum(g + h, 1e-12), axis=0)


@pytest.mark.parametrize(
    ("shape", "bins", "radii", "orientations"),
    [
        ((45, 38), 4, (5, 10, 20), 8),
        ((31, 90), 16, (2, 3), 16),
        ((30, 30), 2, (24,), 4),
        ((3, 50), 5, (7,), 5),
        ((1, 1), 3, (4,), 6),
    ],
)
def test_chi_squared_is_its_definition(shape, bins, radii, orientations):
    labels = np.random.default_rng(bins).integers(bins, size=shape, dtype=np.uint8)
    labels[:, : shape[1] // 2] = 0  # Full wedges are the ones that could overflow a byte.
    votes = one_vote_each(labels, bins)
    angles = np.arange(orientations) * np.pi / orientations
    expected = [[by_definition(votes, radius, angle) for angle in angles] for radius in radii]
    np.testing.assert_allclose(chi_squared(votes, radii, orientations), expected, atol=1e-5)


def test_votes_may_be_split_between_bins():
    votes = np.random.default_rng(0).multinomial(24, [0.9, 0.07, 0.03], (20, 25)).astype(np.uint8)
    votes = votes.transpose(2, 0, 1)
    expected = [by_definition(votes, 6, angle) for angle in np.arange(8) * np.pi / 8]
    np.testing.assert_allclose(chi_squared(votes, (6,), weight=24)[0], expected, atol=1e-5)


def test_a_step_peaks_at_its_own_place_and_angle():
    labels = np.zeros((30, 40), np.uint8)
    labels[:, 20:] = 1
    gradient = chi_squared(one_vote_each(labels, 2), (8,))[0, :, 15]
    angle, column = np.unravel_index(gradient.argmax(), gradient.shape)
    assert angle == 4
    assert column in (19, 20)
    assert not gradient[:, :11].any()


def test_wedges_too_large_for_a_byte_are_refused():
    with pytest.raises(ValueError, match="255 votes"):
        chi_squared(np.ones((1, 9, 9), np.uint8), (40,))
