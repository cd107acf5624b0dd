"""A method is a descriptor with a dissimilarity."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.features import DESCRIPTORS, Descriptor, lookup, thesis
from app.features.descriptor import COMMON_METRICS
from app.index.dissimilarity import Measure
from app.index.statistics import statistics


@dataclass(frozen=True)
class Method:
    """One row of a table of results."""

    descriptor: Descriptor
    metric: str


def _with_usual_metrics(descriptors: Sequence[Descriptor]) -> list[Method]:
    return [
        Method(descriptor, metric)
        for descriptor in descriptors
        for metric in (COMMON_METRICS if descriptor.metric in COMMON_METRICS else [descriptor.metric])
    ]


def _named(choice: str) -> list[Method]:
    groups = {"all": tuple(DESCRIPTORS.values()), "thesis": thesis.DESCRIPTORS}
    if choice in groups:
        return _with_usual_metrics(groups[choice])
    name, _, metric = choice.partition(":")
    descriptor = lookup(name)
    return [Method(descriptor, Measure.choose(descriptor, statistics(name), metric).metric)]


def parse_methods(choices: Sequence[str]) -> list[Method]:
    """Each choice is `NAME`, `NAME:METRIC`, `thesis` or `all`, or several of those between commas."""
    words = (word.strip() for choice in choices for word in choice.split(","))
    return list(dict.fromkeys(method for word in words for method in _named(word)))
