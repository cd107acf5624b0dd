"""How likely each result is to be the material in the photo.

The candidates and "none of these" compete in a conditional logit (McFadden 1974). A candidate's score
falls with its distance, and rises with the distance of the runners-up: in a catalogue of look-alikes,
a result has to be nearer to be believed. That chance is then multiplied by the chance that the photo is not
of another colourway, which the catalogue may lack. `app.fitting.calibration` fits the coefficients.
"""

import math
from dataclasses import dataclass

import numpy as np

from app.arrays import Doubles
from app.features.fitted.fit_files import in_use
from app.index.dissimilarity import Measure

RIVALS = 16
"""A search ranks at least this many materials, whatever its k, so that confidence does not depend on k."""
COLOURS = (0, 0.25, 0.5, 0.75, 1)
"""The values of `colour` that are calibrated. Those between are interpolated."""
LARGEST_CATALOGUE = 400
"""The most materials that a calibrated catalogue has. A larger one counts as this large."""

_UNRELATED = 0.8
"""About the distance between two unrelated materials. It stands in for missing runners-up."""
_OTHER_COLOURWAY = 0.1
"""Times `colour`, the odds beforehand that a photo of a stored pattern is of a colourway that is not."""


@dataclass(frozen=True)
class Verdict:
    """Whether the first result is probably the same material, and each result's chance of being so."""

    match: bool
    confidences: Doubles


def evidence(distances: Doubles, materials: int) -> Doubles:
    """…×N×4 terms of each candidate's score, from …×N sorted distances."""
    runners_up = distances[..., 1:RIVALS]
    background = (runners_up.sum(-1, keepdims=True) + _UNRELATED) / (runners_up.shape[-1] + 1)
    size = math.log(min(max(materials, 1), LARGEST_CATALOGUE))
    return np.stack(np.broadcast_arrays(1.0, distances, background, size), -1)


def chances(scores: Doubles) -> Doubles:
    """Each candidate's chance against the nearest candidates and "none of these", which scores 0."""
    odds = np.exp(scores)
    return np.asarray(odds / (1 + odds[..., :RIVALS].sum(-1, keepdims=True)))


def _coefficients(measure: Measure) -> Doubles | None:
    if measure.colour is None:
        return None
    table = in_use("calibration")[measure.descriptor.name]
    return np.array([np.interp(measure.colour, COLOURS, column) for column in table.T])


def _same_colourway(measure: Measure, gaps: Doubles) -> Doubles:
    intercept, slope = in_use("colourways")["line"]
    return np.asarray(1 / (1 + _OTHER_COLOURWAY * (measure.colour or 0) * np.exp(intercept + slope * gaps)))


def judge(measure: Measure, distances: Doubles, gaps: Doubles, materials: int) -> Verdict | None:
    """Judge the nearest of `materials`, by sorted distances and colour gaps. None if not calibrated."""
    if (coefficients := _coefficients(measure)) is None:
        return None
    confidences = chances(evidence(distances, materials) @ coefficients) * _same_colourway(measure, gaps)
    confidences = np.minimum.accumulate(confidences)
    return Verdict(bool(len(confidences) and confidences[0] > 0.5), confidences)


def same_material(measure: Measure, distances: Doubles, gaps: Doubles, odds: float = 1) -> Doubles | None:
    """For each lone pair, the chance that it shows one material. None if the measure is not calibrated.

    `odds` is how likely that was beforehand: even by default, but far less for any two of a catalogue.
    """
    if (coefficients := _coefficients(measure)) is None:
        return None
    scores = evidence(distances[:, None], 1) @ coefficients + math.log(odds)
    return np.asarray(chances(scores)[:, 0] * _same_colourway(measure, gaps))
