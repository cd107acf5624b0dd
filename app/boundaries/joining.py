"""Join neighbouring regions two at a time, across the weakest border first."""

import numpy as np

from ..arrays import Doubles, Integers, kernel


def join(sides: Integers, lengths: Doubles, means: Doubles, regions: int) -> Doubles:
    """The mean strength of the border across which each of the 2×arcs `sides` were joined."""
    heirs, levels = np.arange(len(lengths)), np.full(len(lengths), np.inf)
    _join(np.array(sides.T, order="C"), lengths.copy(), lengths * means, regions, heirs, levels)
    return levels[_ends(heirs)]


def _ends(links: Integers) -> Integers:
    """Follow each chain of links to its end."""
    while (links != links[links]).any():
        links = links[links]
    return links


@kernel
def _join(
    sides: Integers, lengths: Doubles, totals: Doubles, regions: int, heirs: Integers, levels: Doubles
) -> None:
    """Each join scans all the live arcs: with a few thousand of them, that is as quick as a heap."""
    live, count = heirs.copy(), len(heirs)
    costs, arc_to, seen_at = totals / lengths, np.full(regions, -1), np.full(regions, -1)
    for left in range(regions, 1, -1):
        best, least = -1, np.inf
        for arc in live[:count]:
            if costs[arc] < least:
                best, least = arc, costs[arc]
        if best < 0:
            return
        kept, gone = sides[best, 0], sides[best, 1]
        levels[best] = least
        before, count = count, 0
        for arc in live[:before]:
            one, other = sides[arc, 0], sides[arc, 1]
            heir = arc
            if arc != best and (one in (kept, gone) or other in (kept, gone)):
                neighbour = other if one in (kept, gone) else one
                if seen_at[neighbour] == left:  # Both regions touched it, so two arcs become one.
                    heirs[arc] = heir = arc_to[neighbour]
                    totals[heir] += totals[arc]
                    lengths[heir] += lengths[arc]
                else:
                    seen_at[neighbour], arc_to[neighbour] = left, arc
                    sides[arc, 0], sides[arc, 1] = kept, neighbour
                costs[heir] = totals[heir] / lengths[heir]
            live[count] = arc
            count += arc != best and heir == arc
