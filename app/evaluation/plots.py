"""The report's figures, after the thesis's figure 6.3."""

from collections.abc import Mapping
from itertools import cycle

from matplotlib.figure import Figure

from .results import MethodResult, Results


def _accuracy_bars(results: Results) -> Figure:
    methods = sorted(results.methods, key=lambda method: method.mean.accuracy)
    figure = Figure((9, 1 + 0.25 * len(methods)), layout="constrained")
    axes = figure.subplots()
    accuracies, deviations = zip(*((row.mean.accuracy, row.mean.deviation) for row in methods), strict=True)
    axes.barh([row.label for row in methods], accuracies, xerr=deviations, color="#6b9ac4", zorder=2)
    axes.set(xlim=(0, 100), ylim=(-0.6, len(methods) - 0.4), xlabel="recognition accuracy (%)")
    axes.grid(axis="x", alpha=0.4)
    return figure


def _curves(curves: Mapping[str, Mapping[str, float]], across: str) -> Figure:
    """One line for each method, with its value for `all` set apart as the average."""
    figure = Figure((9, 4.2), layout="constrained")
    axes = figure.subplots()
    for (label, points), marker in zip(curves.items(), cycle("os^vDPX*")):
        groups = [name for name in points if name != "all"]
        (line,) = axes.plot(
            groups, [points[name] for name in groups], marker=marker, label=label, clip_on=False
        )
        axes.plot(["average"], [points["all"]], marker=marker, color=line.get_color(), clip_on=False)
    axes.set(xlabel=across, ylabel="recognition accuracy (%)", ylim=(None, 100))
    axes.grid(alpha=0.4)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def _best_of_each_family(results: Results) -> list[MethodResult]:
    best: dict[str, MethodResult] = {}
    for method in sorted(results.methods, key=lambda method: -method.mean.accuracy):
        best.setdefault(method.descriptor.split("_")[0], method)
    return list(best.values())


def figures(results: Results) -> dict[str, Figure]:
    """The figures that these pictures allow, by title."""
    shown = results.methods if len(results.methods) <= 8 else _best_of_each_family(results)
    drawn = {"Accuracy with one random training picture, and its deviation": _accuracy_bars(results)}
    if len(results.best.by_view()) > 1:
        views = {row.label: row.by_view() | {"all": row.mean.accuracy} for row in shown}
        drawn["Accuracy by viewpoint"] = _curves(views, "viewpoint declination")
    if results.best.mean.by_light:
        lights = {row.label: row.mean.by_light for row in shown}
        drawn["Accuracy by light, trained at perpendicular light"] = _curves(lights, "light declination")
    return drawn
