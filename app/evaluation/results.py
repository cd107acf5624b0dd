"""What an experiment finds. This is also the layout of its JSON file. Scores are percentages."""

from dataclasses import dataclass

from app.evaluation.samples import Viewpoint


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """The choices that affect the scores."""

    draws: int = 10_000
    seed: int = 0
    retrieved: int = 88
    count_self: bool = False
    native: bool = False


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One method's scores at one viewpoint, or their mean over viewpoints."""

    accuracy: float
    deviation: float
    """Of the accuracy, between draws."""
    by_light: dict[str, float]
    """Accuracy when trained at perpendicular light, by the query's light. Empty if there is no such light."""
    recall: float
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
