"""Join neighbouring regions two at a time, the cheapest pair first."""

from typing import NamedTuple

import numpy as np

from app.arrays import Doubles, Integers, kernel


class Rule(NamedTuple):
    """Joining two regions costs the mean strength of their border times (their reduced area)^`area_power`.

    A pair stays apart if that is over `dearest`, neither is under `smallest`, and at most `most` are left.
    """

    area_power: float = 0.0
    dearest: float = np.inf
    smallest: float = 0.0
    most: int = 1


def join(
    sides: Integers, lengths: Doubles, means: Doubles, areas: Doubles, rule: Rule
) -> tuple[Integers, Doubles]:
    """The region that each one ends in, and the cost at which each of the 2×arcs `sides` were joined."""
    owners, heirs, levels = np.arange(len(areas)), np.arange(len(lengths)), np.full(len(lengths), np.inf)
    _join(
        np.array(sides.T, order="C"),
        lengths.copy(),
        lengths * means,
        areas.copy(),
        rule,
        owners,
        heirs,
        levels,
    )
    return _ends(owners), levels[_ends(heirs)]


def _ends(links: Integers) -> Integers:
    """Follow each chain of links to its end."""
    while (links != links[links]).any():
        links = links[links]
    return links


@kernel
def _join(
    sides: Integers,
    lengths: Doubles,
    totals: Doubles,
    areas: Doubles,
    rule: Rule,
    owners: Integers,
    heirs: Integers,
    levels: Doubles,
) -> None:
    """Each join scans all the live arcs: with a few thousand of them, that is as quick as a heap."""
    live, count = heirs.copy(), len(heirs)
    costs, arc_to, seen_at = np.empty(count), np.full(len(areas), -1), np.full(len(areas), -1)
    for arc in range(count):
        costs[arc] = _cost(totals[arc] / lengths[arc], areas[sides[arc, 0]], areas[sides[arc, 1]], rule)
    for left in range(len(areas), 1, -1):
        best, least = -1, np.inf
        for arc in live[:count]:
            if costs[arc] < least and (
                costs[arc] <= rule.dearest
                or left > rule.most
                or min(areas[sides[arc, 0]], areas[sides[arc, 1]]) < rule.smallest
            ):
                best, least = arc, costs[arc]
        if best < 0:
            return
        kept, gone = sides[best, 0], sides[best, 1]
        levels[best], owners[gone] = least, kept
        areas[kept] += areas[gone]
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
                costs[heir] = _cost(totals[heir] / lengths[heir], areas[kept], areas[neighbour], rule)
            live[count] = arc
            count += arc != best and heir == arc


@kernel
def _cost(strength: float, one: float, other: float, rule: Rule) -> float:
    return float(strength * (one * other / (one + other)) ** rule.area_power)
