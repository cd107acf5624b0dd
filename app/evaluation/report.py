"""Results as a table, and as CSV, JSON and one self-contained HTML page."""

import base64
import csv
import io
import json
from dataclasses import asdict
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from ..imaging.decode import decode
from ..imaging.encode import to_jpeg
from ..spreadsheets import safe_cell
from .plots import figures
from .results import Results

_ILLUSTRATED_METHODS = 8
_THUMBNAIL_AREA = 160 * 160


def explanation(results: Results) -> str:
    """How the table's figures were found."""
    protocol, viewpoints = results.protocol, len(results.best.viewpoints)
    sentences = [
        f"{results.pictures:,} pictures of {results.materials:,} materials, at "
        f"{'native' if protocol.native else 'working'} size. Scores are percentages.",
        f"Accuracy: one training picture a material, over {protocol.draws:,} draws (seed {protocol.seed}).",
        "The light columns train at perpendicular light." if results.best.mean.by_light else "",
        f"In retrieval, a query {'counts' if protocol.count_self else 'does not count'} itself.",
        f"The {viewpoints} viewpoints were scored apart and then averaged." if viewpoints > 1 else "",
    ]
    return " ".join(filter(None, sentences))


def _data_address(figure: Figure) -> str:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"


def _thumbnails(results: Results, folder: Path) -> dict[str, str]:
    """A small copy of each picture in the best methods' confused pairs."""
    best = sorted(results.methods, key=lambda method: -method.mean.accuracy)[:_ILLUSTRATED_METHODS]
    names = {name for method in best for pair in method.confusions for name in pair.pictures}
    small = {name: to_jpeg(decode((folder / name).read_bytes(), _THUMBNAIL_AREA).pixels) for name in names}
    return {name: f"data:image/jpeg;base64,{base64.b64encode(data).decode()}" for name, data in small.items()}


def _write_csv(path: Path, rows: list[list[str]]) -> None:
    # The byte-order mark tells Excel that the file is UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([safe_cell(cell) for cell in row] for row in rows)


def write(results: Results, pictures: Path, folder: Path) -> None:
    """Write scores.csv, confusions.csv, scores.json and report.html into an existing `folder`.

    `pictures` is the folder that was evaluated.
    """
    _write_csv(folder / "scores.csv", results.table(decimals=3))
    confusions = [
        [method.label, pair.material, pair.mistaken_for, f"{pair.share:.3f}"]
        for method in results.methods
        for pair in method.confusions
    ]
    _write_csv(folder / "confusions.csv", [["method", "material", "mistaken for", "share"], *confusions])
    (folder / "scores.json").write_text(
        json.dumps(asdict(results), indent=1, ensure_ascii=False), "utf-8", "backslashreplace"
    )
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html").render(
        results=results,
        explanation=explanation(results),
        table=results.table(),
        thumbnails=_thumbnails(results, pictures),
        figures={title: _data_address(figure) for title, figure in figures(results).items()},
    )
    (folder / "report.html").write_text(page, "utf-8", "backslashreplace")
