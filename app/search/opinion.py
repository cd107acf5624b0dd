"""A second descriptor's opinion on the best candidates of a search by photo."""

import numpy as np

from ..arrays import Doubles, Floats, Mask
from ..catalogue.core import Catalogue
from ..index import views
from ..index.interface import Hit, Space
from .confidence import RIVALS

_RIDGE = 0.01
"""Directions in which the candidates' views vary less than this are hardly damped."""
_TEMPERATURE = 0.04
"""About how much further off a candidate of `robust` is, for each factor of e less confidence."""


def distances(shots: Floats, stored: Floats) -> Doubles:
    """From N×size shots to the nearest view of each of M×views×size candidates, which are in order of rank.

    What differs between views of one material is pose, not material. So the directions in which the first
    candidates' views differ are damped, by whitening with their covariance, before cosines are taken.
    """
    first = stored[:RIVALS].astype(np.float64)
    residues = (first - first.mean(1, keepdims=True)).reshape(-1, stored.shape[2]) / len(first) ** 0.5
    variances, mixtures = np.linalg.eigh(residues @ residues.T)
    variances = variances.clip(1e-9)
    directions = mixtures.T @ residues / variances[:, None] ** 0.5
    damping = 1 - (_RIDGE / (variances + _RIDGE)) ** 0.5

    def whitened(vectors: Floats) -> Doubles:
        damped = vectors - (vectors @ directions.T * damping) @ directions
        return np.asarray(damped / np.linalg.norm(damped, axis=-1, keepdims=True))

    return np.asarray(1 - (whitened(stored) @ whitened(shots).T).max(1).mean(1))


def reconsidered(
    catalogue: Catalogue, space: Space, shots: Floats, hits: list[Hit], allowed: Mask, confidences: Doubles
) -> tuple[list[Hit], Mask, Doubles]:
    """The last three arguments in their new order, with the second opinion's distances added.

    It is asked about the first hits, and the first that are `allowed`. It shares out their confidence anew,
    but has no say in whether the material is among them at all.
    """
    asked = np.union1d(np.arange(len(hits))[:RIVALS], np.flatnonzero(allowed)[:RIVALS])
    keys = [hits[at].image for at in asked]
    with catalogue.database.read() as connection:
        stored = views.read(connection, space.key, keys)
    if not keys or len(stored) < len(keys):
        return hits, allowed, confidences
    costs = space.descriptor.opinion_weight * distances(shots, np.stack([stored[key] for key in keys]))
    added = np.full(len(hits), costs.max())
    added[asked] = costs
    odds = confidences * np.exp((costs.min() - added) / _TEMPERATURE)
    shared = odds * confidences[asked].sum() / max(odds[asked].sum(), 1e-300)
    fused = np.array([hit.distance for hit in hits]) + added
    order = fused.argsort(kind="stable")
    moved = [hits[at]._replace(distance=float(fused[at])) for at in order]
    return moved, allowed[order], np.minimum.accumulate(shared[order].clip(0, 1))
