"""How likely each result is to be the material in the photo.

The candidates and "none of these" compete in a conditional logit (McFadden 1974). A candidate's score
falls with its differences in pattern, colour and chroma, and rises with those of the runners-up: in a
catalogue of look-alikes, a result has to be nearer to be believed. That probability is then multiplied by the
probability that the photo is not of another colourway, which the catalogue may lack.
`texturefind.training.confidence` fits it all.

The runners-up also account for the catalogue's size: the more materials it has, the nearer they are.

The distance itself is no term. It rewards close agreement in colour, which helps to rank. But a wood that
the catalogue lacks has the colour of several that it holds.
"""

import math

import numpy as np

from ..arrays import Doubles, Floats
from ..index.cosine import CHROMA, COLOUR, PATTERN, colour_gaps, differences
from ..index.dissimilarity import Measure
from ..models.fit_files import in_use
from ..schemas import Verdict

RIVALS = 16
"""A search ranks at least this many materials, whatever its k, so that confidence does not depend on k."""
FITTED_COLOUR = 0.5
"""At this `colour`, the evidence of colour counts as fitted. At 0 it is left out, and at 1 counts twice."""
TERMS = (
    "log pattern",
    "log colour",
    "log chroma",
    "pattern",
    "rivals' log pattern",
    "rivals' log colour",
    "constant",
)
"""What `evidence` gives, in order."""
FOUND = 0.5
"""A first result with more confidence than this is a match."""
POSSIBLE = 0.25
"""If the first five results have no more confidence than this together, the material counts as absent."""

_UNRELATED = 0.8
"""About the difference between two unrelated materials. It stands in for missing runners-up."""
_KNEES = (0.03, 0.1)
"""Differences of pattern and of colour that are well under these all count about the same."""
_OTHER_COLOURWAY = 0.1
"""Times `colour`, the odds beforehand that a photo of a stored pattern is of a colourway that is not."""


def evidence(apart: Doubles) -> Doubles:
    """…×N×7 `TERMS` of each candidate's score, from …×N×3 `differences` in order of rank.

    By their logarithms, the differences count relative to the runners-up's.
    """
    bent = apart[..., [PATTERN, COLOUR]]
    runners_up = bent[..., 1:RIVALS, :]
    background = (runners_up.sum(-2, keepdims=True) + _UNRELATED) / (runners_up.shape[-2] + 1)
    rivals = np.broadcast_to(np.log(background + _KNEES), bent.shape)
    constant = np.ones_like(apart[..., [PATTERN]])
    return np.concatenate([np.log(bent + _KNEES), apart[..., [CHROMA, PATTERN]], rivals, constant], -1)


def probabilities(scores: Doubles) -> Doubles:
    """Each candidate's probability against the nearest candidates and "none of these", which scores 0."""
    odds = np.exp(scores)
    return np.asarray(odds / (1 + odds[..., :RIVALS].sum(-1, keepdims=True)))


def _coefficients(measure: Measure) -> Doubles | None:
    if measure.colour is None or not measure.is_calibrated:
        return None
    without, fitted = in_use("confidence")[measure.descriptor.calibration]
    return np.asarray(without + (fitted - without) * (measure.colour / FITTED_COLOUR))


def _same_colourway(measure: Measure, shots: Floats, stored: Floats) -> Doubles:
    colour = measure.colour or 0
    intercept, slope = in_use("confidence")["colourways"]
    gaps = colour_gaps(measure.descriptor, shots, stored).mean(0) * max(1, colour / FITTED_COLOUR)
    return np.asarray(1 / (1 + _OTHER_COLOURWAY * colour * np.exp(intercept + slope * gaps)))


def judge(measure: Measure, shots: Floats, stored: Floats) -> Doubles | None:
    """The confidence in each `stored` image, in order of rank. None if not calibrated."""
    if (coefficients := _coefficients(measure)) is None:
        return None
    terms = evidence(differences(measure.descriptor, shots, stored).mean(0))
    return np.minimum.accumulate(
        probabilities(terms @ coefficients) * _same_colourway(measure, shots, stored)
    )


def verdict_of(confidences: Doubles) -> Verdict:
    """What to tell the user of results with these confidences, in order of rank."""
    if len(confidences) and confidences[0] > FOUND:
        return "found"
    return "possibly" if confidences[:5].sum() > POSSIBLE else "absent"


def same_material(measure: Measure, shots: Floats, stored: Floats, odds: float = 1) -> Doubles | None:
    """The probability that each `stored` vector, alone, is of the shots' material. None if not calibrated.

    `odds` is how likely that was beforehand: even by default, but far less for any two of a catalogue.
    """
    if (coefficients := _coefficients(measure)) is None:
        return None
    terms = evidence(differences(measure.descriptor, shots, stored).mean(0)[:, None])
    alone = probabilities(terms @ coefficients + math.log(odds))[:, 0]
    return np.asarray(alone * _same_colourway(measure, shots, stored))
