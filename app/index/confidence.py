"""How likely each result is to be the material in the photo."""

from dataclasses import dataclass

from app.arrays import Doubles
from app.index.dissimilarity import Measure

RIVALS = 16
"""A search ranks at least this many materials, whatever its k, so that confidence does not depend on k."""


@dataclass(frozen=True)
class Verdict:
    """Whether the first result is probably the same material, and each result's chance of being so."""

    match: bool
    confidences: Doubles


def judge(measure: Measure, distances: Doubles, materials: int) -> Verdict | None:
    """Judge the sorted distances of the nearest of `materials`. None if the measure is not calibrated."""
    return None
