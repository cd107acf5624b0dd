"""The pattern values of `classic`: a fitted head on the statistics of local shape.

The head treats every pair of neighbouring scales alike and then pools them, so a change of distance
mostly moves evidence from one pair to the next.
"""

from ...arrays import Array, Values
from .batches import standardise, unit

SIZE = 96


def head(features: Array, values: Values) -> Array:
    """N×96 vectors of length 1, from N×7×114 statistics."""
    levels = standardise(features, values)
    pairs = levels[:, :-1] @ values["finer"] + levels[:, 1:] @ values["coarser"] + values["bias"]
    return unit((values["pools"] @ pairs.clip(0, None)).reshape(len(features), -1) @ values["output"])
