"""Filters, textons, edges and regions against plain definitions and library peers."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.color import rgb2lab
from skimage.draw import polygon2mask

from texturefind.boundaries import edges, filters, joining, regions, textons
from texturefind.imaging.lab import lab
from texturefind.surfaces import shapes


def clouds(seed, shape=(60, 75), sigma=3):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)
    return ((noise - noise.min()) / np.ptp(noise)).astype(np.float32)


def test_filters_agree_with_the_libraries():
    plane = clouds(0, sigma=1)
    np.testing.assert_allclose(filters.smooth(plane, 2), ndimage.gaussian_filter(plane, 2, truncate=3), 1e-5)
    slopes = [ndimage.sobel(plane, axis) / 8 for axis in (1, 0)]
    np.testing.assert_allclose(filters.sobel_gradient(plane), slopes, atol=1e-6)
    pixels = np.random.default_rng(0).integers(0, 256, (20, 30, 3), dtype=np.uint8)
    np.testing.assert_allclose(100 * lab(pixels), rgb2lab(pixels).transpose(2, 0, 1), atol=0.05)


def test_textons_are_k_means_clusters_of_the_whole_filter_bank():
    grey = clouds(1, sigma=1)
    pairs = textons.filter_responses(grey, (1, 2)).reshape(2, 2, -1)
    angles = np.arange(16) * np.pi / 8
    bank = np.concatenate(np.column_stack([np.cos(angles), np.sin(angles)]) @ pairs).T
    labels = textons.texton_map(grey, 8, (1, 2)).ravel()
    means = np.array([bank[labels == texton].mean(axis=0) for texton in range(8)])
    nearest = np.linalg.norm(bank[:, None] - means, axis=2).argmin(axis=1)
    assert (nearest == labels).mean() > 0.95


@pytest.mark.parametrize("degrees", [0, 20, 45, 70, 90, 115, 160])
def test_sobel_draws_one_thin_line_on_an_edge(degrees):
    down, right = np.mgrid[-20:21, -20:21]
    distance = down * np.cos(np.radians(degrees)) + right * np.sin(np.radians(degrees)) + 0.2
    line = edges.sobel(np.tanh(distance / 2).astype(np.float32))[2:-2, 2:-2] > 0.05
    assert np.abs(distance[2:-2, 2:-2][line]).max() < 0.8
    assert line.sum() >= len(line)


@pytest.mark.parametrize("high", [0.2, 0.5, 0.8])
def test_each_threshold_of_canny_is_a_run_of_hysteresis(high):
    grey = clouds(2)
    ridges = edges.sobel(filters.smooth(grey, 2))
    expected = ndimage.binary_propagation(ridges >= high, np.ones((3, 3)), ridges >= 0.4 * high)
    assert np.array_equal(edges.canny(grey) >= high, expected)


def test_each_basin_is_connected_and_holds_one_minimum():
    ground = clouds(3)
    basins, count = regions.watershed(ground)
    cross = ndimage.generate_binary_structure(2, 1)
    assert sorted(basins[ground == ndimage.minimum_filter(ground, footprint=cross)]) == list(range(count))
    assert all(ndimage.label(basins == basin)[1] == 1 for basin in range(count))
    assert regions.watershed(np.zeros((9, 9), np.float32))[1] == 1


def test_a_gap_in_a_ring_is_closed_and_a_stray_line_is_dropped():
    down, right = np.mgrid[-40:40, -40:60]
    ring = np.exp(-((np.hypot(down, right) - 20) ** 2) / 8) * np.where((abs(down) < 3) & (right < 0), 0.1, 1)
    stray = np.exp(-((right - 45) ** 2) / 8 - down**4 / 2000)
    contours = regions.contour_map((ring + stray).astype(np.float32))
    inside, count = ndimage.label(contours < 0.6)
    assert count == 2
    assert (inside == inside[40, 40]).sum() == pytest.approx(np.pi * 20**2, rel=0.1)
    assert contours[:, 70:].max() < 0.6


@pytest.mark.parametrize("seed", range(4))
def test_the_inner_box_is_the_largest(seed):
    mask = clouds(seed, (14, 18), 2) > 0.4
    left, top, right, bottom = shapes.inner_box(mask)
    largest = max(
        height * width
        for height in range(1, 15)
        for width in range(-(-height // 2), min(2 * height, 18) + 1)
        if np.lib.stride_tricks.sliding_window_view(mask, (height, width)).all(axis=(2, 3)).any()
    )
    assert mask[top:bottom, left:right].all()
    assert (right - left) * (bottom - top) == largest


def test_the_outline_goes_round_the_outside():
    down, right = np.mgrid[:60, :90]
    disc = np.hypot(down - 20, right - 60) < 28
    comb = (down % 4 < 2) & (np.hypot(down - 20, right - 60) < 18) | (abs(right - 60) < 2) & (
        abs(down - 20) < 17
    )
    drawn = polygon2mask(disc.shape, shapes.outline(disc & ~comb)[:, ::-1] - 0.5)
    assert (drawn & disc).sum() / (drawn | disc).sum() > 0.95


def test_no_rungs_join_two_close_contours():
    down, right = np.mgrid[:80, :80]
    across = (down - 0.6 * right - 16) / np.hypot(1, 0.6)
    rails = np.exp(-((np.abs(across) - 4) ** 2) / 16) * (0.97 + 0.03 * clouds(0, (80, 80), 1))
    contours = regions.contour_map(rails.astype(np.float32))
    assert contours[np.abs(across) < 2].max() < 0.3
    assert contours[np.abs(np.abs(across) - 4) < 1].max() > 0.8


def test_joining_is_the_same_as_measuring_every_border_afresh():
    strength = clouds(4, (30, 36), 1.2)
    basins, count = regions.watershed(strength)
    first, labels = regions.arcs_between(basins, strength), basins.copy()
    expected = np.full(len(first.lengths), np.inf)
    while (arcs := regions.arcs_between(labels, strength)).lengths.size:
        costs = arcs.strengths
        kept, gone = arcs.sides[:, costs.argmin()]
        labels[labels == gone] = kept
        joined = first.crack_arcs[np.equal(*labels.ravel()[first.cracks])]
        expected[joined[np.isinf(expected[joined])]] = costs.min()
    levels = joining.join(first.sides, first.lengths, first.strengths, count)
    np.testing.assert_allclose(levels, expected)
