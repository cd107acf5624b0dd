"""Group a picture's cells into surfaces."""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.cluster.hierarchy import fcluster, linkage

from ..arrays import Floats, Integers, Mask
from .cells import Cells
from .head import CELLS
from .kinds import Kind, Layout
from .surface import Box, Surface

SMALLEST_SHARE = 0.015
"""Of the picture. A smaller region is taken for a part of its neighbours."""
_FINENESS = 4
"""The masks have this many values along the side of a cell."""
_FEWEST_PATCHES = 3
_BORDER = 2
"""So many values of a mask next to another surface may be mixed with it, and are not described."""
_SPREAD = 0.35
"""A picture's subject lies within about this share of its side from the centre."""


def segment(cells: Cells, box: Box, backdrop: Mask | None = None) -> list[Surface]:
    """The surfaces that share out the `box` which `cells` were read from, the most prominent first.

    `backdrop` is a mask over the box, of any size, of what is known to be no material.
    """
    material, lettering = (_enlarged(cells.kinds[..., kind]) for kind in (Kind.MATERIAL, Kind.LETTERING))
    clusters = _clusters(cells)
    ignored = lettering > 0.5
    if (
        cells.layouts.argmax() == Layout.COLLAGE
    ):  # The cells on a border between two materials look like neither.
        ignored |= _thin(clusters)
    if backdrop is not None:
        known = np.asarray(Image.fromarray(backdrop).resize(clusters.shape[::-1], Image.Resampling.NEAREST))
        clusters = np.where(known, -1, _regions(clusters, ignored | known))
        material, ignored = material * ~known, np.zeros_like(ignored)
    regions = _regions(clusters, ignored)
    down, across = ((np.arange(side) + 0.5) / side - 0.5 for side in regions.shape)
    centrality = np.exp(-np.add.outer(down**2, across**2) / (2 * _SPREAD**2))
    surfaces = []
    for region in np.unique(regions):
        extent = regions == region
        prominence = float((material * centrality)[extent].sum() / centrality.sum())
        core = _core(extent, material > 0.5, lettering < 0.5)
        surfaces.append(Surface(box, extent, core, prominence + 1e-6, float(material[extent].mean())))
    return sorted(surfaces, key=lambda surface: -surface.prominence)


def enclosing(visible: Mask, box: Box) -> Surface:
    """The largest connected part of a mask over `box`, with its holes in its extent but not in its core."""
    parts, _ = ndimage.label(visible)
    extent = ndimage.binary_fill_holes(parts == np.bincount(parts[visible]).argmax())
    return Surface(box, extent, _core(extent, visible))


def _enlarged(plane: Floats) -> Floats:
    size = plane.shape[1] * _FINENESS, plane.shape[0] * _FINENESS
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))


def _clusters(cells: Cells) -> Integers:
    """Cluster the patches by average linkage, and give each place in a fine mask its nearest cluster."""
    rows, _, size = cells.embeddings.shape
    patches = cells.embeddings.reshape(rows // CELLS, CELLS, -1, CELLS, size).mean((1, 3)).reshape(-1, size)
    products = patches @ patches.T
    gaps = (np.add.outer(products.diagonal(), products.diagonal()) / 2 - products).clip(0)
    labels = fcluster(linkage(gaps[np.triu_indices(len(gaps), 1)], "average"), cells.cut, "distance")
    counts = np.bincount(labels)
    large = np.flatnonzero(counts >= min(_FEWEST_PATCHES, counts.max()))
    centres = np.array([patches[labels == label].mean(0) for label in large])
    nearness = cells.embeddings @ centres.T - np.square(centres).sum(1) / 2
    return np.asarray(np.argmax([_enlarged(plane) for plane in np.moveaxis(nearness, -1, 0)], axis=0))


def _thin(clusters: Integers) -> Mask:
    """Where a cluster is no more than two cells wide, and lies beside one that is wider."""
    width = 2 * _FINENESS + 1
    inside = ndimage.minimum_filter(clusters, width) == ndimage.maximum_filter(clusters, width)
    wide = ndimage.maximum_filter(inside, width)
    return np.asarray(~wide & ndimage.maximum_filter(wide, width))


def _regions(clusters: Integers, ignored: Mask) -> Integers:
    """Number the connected parts of the clusters. Scraps and `ignored` places join the nearest large part."""
    for _ in range(2):  # Parts that lettering or a scrap kept apart are joined the second time.
        regions = np.zeros_like(clusters)
        for cluster in np.unique(clusters):
            parts, _ = ndimage.label((clusters == cluster) & ~ignored)
            regions += np.where(parts, parts + regions.max(), 0)
        vacant = (np.bincount(regions.ravel()) < SMALLEST_SHARE * regions.size)[regions] | ignored
        if vacant.all():
            return np.zeros_like(clusters)
        nearest = tuple(ndimage.distance_transform_edt(vacant, return_distances=False, return_indices=True))
        clusters, regions, ignored = clusters[nearest], regions[nearest], np.zeros_like(ignored)
    return regions


def _core(extent: Mask, *preferred: Mask) -> Mask:
    """The inside of `extent`, within the first of the `preferred` masks that leaves a fair part of it."""
    for allowed in (*preferred, extent):
        core = ndimage.minimum_filter(extent & allowed, 2 * _BORDER + 1, mode="nearest")
        if core.sum() > extent.sum() / 5:
            return np.asarray(core)
    return extent
