"""Group files so that a batch has a bounded count and size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(
    items: Iterable[_Item], size: Callable[[_Item], int], *, most_items: int, most_size: int
) -> Iterator[list[_Item]]:
    """Consecutive runs within both limits. An item over `most_size` is a batch by itself."""
    batch: list[_Item] = []
    total = 0
    for item in items:
        if batch and (len(batch) == most_items or total + size(item) > most_size):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch
