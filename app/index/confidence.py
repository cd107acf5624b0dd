"""How likely each result is to be the material in the photo.

The candidates and "none of these" compete in a conditional logit (McFadden 1974). A candidate's score
falls with its differences in pattern and in colour, and rises with those of the runners-up: in a catalogue
of look-alikes, a result has to be nearer to be believed. That chance is then multiplied by the chance that
the photo is not of another colourway, which the catalogue may lack. `app.fitting.calibration` fits it all.

The distance itself is no term. It rewards close agreement in colour, which helps to rank. But a wood that
the catalogue lacks has the colour of several that it holds.
"""

import math
from dataclasses import dataclass

import numpy as np

from app.arrays import Doubles, Floats
from app.features.fitted.fit_files import in_use
from app.index.cosine import colour_gaps, differences
from app.index.dissimilarity import Measure

RIVALS = 16
"""A search ranks at least this many materials, whatever its k, so that confidence does not depend on k."""
LARGEST_CATALOGUE = 400
"""The most materials that a calibrated catalogue has. A larger one counts as this large."""
FITTED_COLOUR = 0.5
"""At this `colour`, the evidence of colour counts as fitted. At 0 it is left out, and at 1 counts twice."""
COLOUR_TERMS = (1, 3)
"""Where that evidence is among the terms."""

_UNRELATED = 0.8
"""About the difference between two unrelated materials. It stands in for missing runners-up."""
_OTHER_COLOURWAY = 0.1
"""Times `colour`, the odds beforehand that a photo of a stored pattern is of a colourway that is not."""


@dataclass(frozen=True)
class Verdict:
    """Whether the first result is probably the same material, and each result's chance of being so."""

    match: bool
    confidences: Doubles


def evidence(apart: Doubles, materials: int) -> Doubles:
    """…×N×6 terms of each candidate's score, from …×N×2 `differences` in order of rank."""
    runners_up = apart[..., 1:RIVALS, :]
    background = (runners_up.sum(-2, keepdims=True) + _UNRELATED) / (runners_up.shape[-2] + 1)
    size = math.log(min(max(materials, 1), LARGEST_CATALOGUE))
    return np.concatenate(np.broadcast_arrays(apart, background, np.array([1, size])), -1)


def chances(scores: Doubles) -> Doubles:
    """Each candidate's chance against the nearest candidates and "none of these", which scores 0."""
    odds = np.exp(scores)
    return np.asarray(odds / (1 + odds[..., :RIVALS].sum(-1, keepdims=True)))


def _coefficients(measure: Measure) -> Doubles | None:
    if measure.colour is None:
        return None
    without, fitted = in_use("confidence")[measure.descriptor.name]
    return np.asarray(without + (fitted - without) * (measure.colour / FITTED_COLOUR))


def _same_colourway(measure: Measure, shots: Floats, stored: Floats) -> Doubles:
    colour = measure.colour or 0
    intercept, slope = in_use("confidence")["colourways"]
    gaps = colour_gaps(measure.descriptor, shots, stored).mean(0) * max(1, colour / FITTED_COLOUR)
    return np.asarray(1 / (1 + _OTHER_COLOURWAY * colour * np.exp(intercept + slope * gaps)))


def judge(measure: Measure, shots: Floats, stored: Floats, materials: int) -> Verdict | None:
    """Judge the `stored` vectors, in order of rank, of the nearest of `materials`. None if not calibrated."""
    if (coefficients := _coefficients(measure)) is None:
        return None
    terms = evidence(differences(measure.descriptor, shots, stored).mean(0), materials)
    confidences = chances(terms @ coefficients) * _same_colourway(measure, shots, stored)
    confidences = np.minimum.accumulate(confidences)
    return Verdict(bool(len(confidences) and confidences[0] > 0.5), confidences)


def same_material(measure: Measure, shots: Floats, stored: Floats, odds: float = 1) -> Doubles | None:
    """For each `stored` vector alone, the chance that it is of the shots' material. None if not calibrated.

    `odds` is how likely that was beforehand: even by default, but far less for any two of a catalogue.
    """
    if (coefficients := _coefficients(measure)) is None:
        return None
    terms = evidence(differences(measure.descriptor, shots, stored).mean(0)[:, None], 1)
    alone = chances(terms @ coefficients + math.log(odds))[:, 0]
    return np.asarray(alone * _same_colourway(measure, shots, stored))
