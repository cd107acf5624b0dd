"""What an experiment finds. This is also the layout of its JSON file. Scores are percentages."""

from dataclasses import dataclass

from ..errors import InvalidRequestError
from .samples import Viewpoint


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The choices that affect the scores."""

    draws: int = 10_000
    seed: int = 0
    retrieved: int = 88
    count_self: bool = False
    native: bool = False

    def __post_init__(self) -> None:
        if min(self.draws, self.retrieved) < 1 or self.seed < 0:
            raise InvalidRequestError("`draws` and `recall_at` must be at least 1, and `seed` at least 0.")


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One method's scores at one viewpoint, or their mean over viewpoints."""

    accuracy: float
    deviation: float
    """Of the accuracy, between draws."""
    by_light: dict[str, float]
    """Accuracy when trained at perpendicular light, by the query's light. Empty if there is no such light."""
    recall: float | None
    """None if a query retrieves every picture anyway."""
    mean_average_precision: float


@dataclass(frozen=True)
class ViewpointScores:
    """The scores of the pictures that share a camera position."""

    viewpoint: Viewpoint | None
    scores: Scores


@dataclass(frozen=True)
class Confusion:
    """How often pictures of `material` were named as another."""

    material: str
    mistaken_for: str
    share: float
    pictures: tuple[str, str]
    """The nearest two pictures of these materials, as paths below the folder."""


@dataclass(frozen=True, kw_only=True)
class MethodResult:
    """Everything about one method."""

    descriptor: str
    metric: str
    mean: Scores
    viewpoints: list[ViewpointScores]
    confusions: list[Confusion]

    @property
    def label(self) -> str:
        """The method, as the command takes it."""
        return f"{self.descriptor}:{self.metric}"

    def by_view(self) -> dict[str, float]:
        """Mean accuracy at each declination of the camera that the pictures' names give."""
        groups: dict[str, list[float]] = {}
        for row in self.viewpoints:
            if row.viewpoint:
                groups.setdefault(f"{row.viewpoint[0]}°", []).append(row.scores.accuracy)
        return {name: sum(values) / len(values) for name, values in groups.items()}

    def columns(self, retrieved: int) -> dict[str, float]:
        """Its scores, by heading. Those that the pictures cannot support are left out."""
        mean, views = self.mean, self.by_view()
        return {
            "accuracy": mean.accuracy,
            "deviation": mean.deviation,
            **{f"view {name}": value for name, value in views.items() if len(views) > 1},
            **{f"light {name}": value for name, value in mean.by_light.items()},
            **({} if mean.recall is None else {f"recall at {retrieved}": mean.recall}),
            "MAP": mean.mean_average_precision,
        }


@dataclass(frozen=True, kw_only=True)
class Results:
    """One run on one folder."""

    name: str
    materials: int
    pictures: int
    protocol: Protocol
    methods: list[MethodResult]
    skipped: dict[str, str]
    """Why each file that was left out could not be used."""

    @property
    def best(self) -> MethodResult:
        """The method with the highest one-picture accuracy."""
        return max(self.methods, key=lambda method: method.mean.accuracy)

    def table(self, decimals: int = 1) -> list[list[str]]:
        """A row of headings, then a row for each method."""
        rows = {method.label: method.columns(self.protocol.retrieved) for method in self.methods}
        return [
            ["method", *rows[self.best.label]],
            *([label, *(f"{value:.{decimals}f}" for value in row.values())] for label, row in rows.items()),
        ]

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table(), strict=True)]
        return "\n".join(
            "  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for label, *cells in self.table()
        )
