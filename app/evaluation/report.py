"""Results as a table, and as CSV, JSON and one self-contained HTML page."""

import base64
import csv
import io
import json
from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from app.evaluation.plots import figures
from app.evaluation.results import MethodResult, Results
from app.spreadsheets import safe_cell


def _columns(method: MethodResult, retrieved: int) -> dict[str, float]:
    mean, views = method.mean, method.by_view()
    return {
        "accuracy": mean.accuracy,
        "deviation": mean.deviation,
        **{f"view {name}": value for name, value in views.items() if len(views) > 1},
        **{f"light {name}": value for name, value in mean.by_light.items()},
        f"recall at {retrieved}": mean.recall,
        "MAP": mean.mean_average_precision,
    }


def table(results: Results, decimals: int = 1) -> list[list[str]]:
    """A row of headings, then a row for each method."""
    rows = {method.label: _columns(method, results.protocol.retrieved) for method in results.methods}
    return [
        ["method", *rows[results.best.label]],
        *([label, *(f"{value:.{decimals}f}" for value in row.values())] for label, row in rows.items()),
    ]


def explanation(results: Results) -> str:
    """How the table's figures were found."""
    protocol, viewpoints = results.protocol, len(results.best.viewpoints)
    sentences = [
        f"{results.pictures:,} pictures of {results.materials:,} materials, at "
        f"{'native' if protocol.native else 'working'} size. Scores are percentages.",
        f"Accuracy: one training picture a material, over {protocol.draws:,} draws (seed {protocol.seed}).",
        "The light columns train at perpendicular light." if results.best.mean.by_light else "",
        f"In recall and MAP, a query {'counts' if protocol.count_self else 'does not count'} itself.",
        f"The {viewpoints} viewpoints were scored apart and then averaged." if viewpoints > 1 else "",
    ]
    return " ".join(filter(None, sentences))


def _data_address(figure: Figure) -> str:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"


def _write_csv(path: Path, rows: list[list[str]]) -> None:
    # The byte-order mark tells Excel that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([safe_cell(cell) for cell in row] for row in rows)


def write(results: Results, folder: Path) -> None:
    """Write scores.csv, confusions.csv, scores.json and report.html into an existing folder."""
    _write_csv(folder / "scores.csv", table(results, decimals=3))
    confusions = [
        [method.label, pair.material, pair.mistaken_for, f"{pair.share:.3f}"]
        for method in results.methods
        for pair in method.confusions
    ]
    _write_csv(folder / "confusions.csv", [["method", "material", "mistaken for", "share"], *confusions])
    (folder / "scores.json").write_text(json.dumps(asdict(results), indent=1, ensure_ascii=False), "utf-8")
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html").render(
        results=results,
        explanation=explanation(results),
        table=table(results),
        figures={title: _data_address(figure) for title, figure in figures(results).items()},
    )
    (folder / "report.html").write_text(page, "utf-8")
