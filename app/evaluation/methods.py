"""A method is a descriptor with a dissimilarity."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import TypeAlias

from ..errors import InvalidRequestError
from ..features import Descriptor, all_descriptors, always_at_hand, lookup, thesis
from ..features.own import Function, as_descriptor, imported
from ..index.dissimilarity import Measure
from ..index.metrics import METRICS, general_metrics
from ..index.statistics import statistics

Choice: TypeAlias = str | Descriptor | Function
"""A descriptor by name, or a user's own."""


@dataclass(frozen=True)
class Method:
    """One row of a table of results."""

    descriptor: Descriptor
    metric: str


def _with_usual_metrics(descriptors: Iterable[Descriptor]) -> list[Method]:
    general = general_metrics()
    return [
        Method(descriptor, metric)
        for descriptor in descriptors
        for metric in (general if descriptor.metric in general else [descriptor.metric])
    ]


def _method(descriptor: Descriptor, metric: str | None = None) -> Method:
    return Method(descriptor, Measure.choose(descriptor, statistics(descriptor), metric).metric)


def _named(word: str) -> list[Method]:
    groups = {"all": tuple(always_at_hand().values()), "thesis": thesis.DESCRIPTORS}
    if word in groups:
        return _with_usual_metrics(groups[word])
    name, *rest = word.split(":", 2)
    if name in all_descriptors() or not rest or rest[0] in METRICS:
        return [_method(lookup(name), ":".join(rest))]
    function, *metric = rest
    own = imported(name, function)
    return [_method(replace(own, metric=metric[0]) if metric else own)]


def parse_methods(choices: Iterable[Choice]) -> list[Method]:
    """The methods that a user asked for, each once.

    Text is `NAME`, `NAME:METRIC`, `module:function`, `module:function:METRIC`, `thesis` or `all`, or several
    of those between commas. A user's own descriptor is numbered if its name is taken.
    """
    methods: list[Method] = []
    for choice in choices:
        if isinstance(choice, str):
            methods += [method for word in choice.split(",") for method in _named(word.strip())]
        else:
            methods.append(_method(as_descriptor(choice)))
    if not methods:
        raise InvalidRequestError("Name at least one method, such as `classic` or `all`.")
    taken = dict(all_descriptors())
    return [Method(_renamed(each.descriptor, taken), each.metric) for each in dict.fromkeys(methods)]


def _renamed(descriptor: Descriptor, taken: dict[str, Descriptor]) -> Descriptor:
    names = chain([descriptor.name], (f"{descriptor.name}_{number}" for number in count(2)))
    name = next(name for name in names if taken.setdefault(name, descriptor) is descriptor)
    return descriptor if name == descriptor.name else replace(descriptor, name=name)
