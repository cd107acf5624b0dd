"""`texturefind evaluate`: compare the descriptors, or the boundary detectors, on a folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

from ..caches import cache_folder
from ..errors import InvalidRequestError

if TYPE_CHECKING:
    from ..evaluation.results import Results

_SHOWN = 5


def evaluate(
    folder: Annotated[
        Path,
        typer.Argument(exists=True, file_okay=False, help="A folder with a subfolder for each material."),
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            help="NAME, NAME:METRIC, your own module:function, thesis (needs no download) or all. "
            "Repeatable. Default: all.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where the reports go.")] = Path(
        "texturefind-report"
    ),
    match: Annotated[
        list[str] | None,
        typer.Option(help="Use only the files that fit a pattern, such as '*tv000*'. Repeatable."),
    ] = None,
    draws: Annotated[
        int, typer.Option(min=1, max=10**7, help="Random choices of training pictures.")
    ] = 10_000,
    seed: Annotated[int, typer.Option(min=0, help="Fixes those choices.")] = 0,
    recall_at: Annotated[int, typer.Option(min=1, help="How many pictures each query retrieves.")] = 88,
    count_self: Annotated[bool, typer.Option("--count-self", help="Let a query retrieve itself.")] = False,
    native: Annotated[
        bool, typer.Option("--native", help="Do not reduce pictures to the working size.")
    ] = False,
    cache: Annotated[bool, typer.Option(help="Keep vectors for the next run.")] = True,
    cache_dir: Annotated[
        Path | None, typer.Option(file_okay=False, help="Where they are kept. Default: ~/.cache/texturefind.")
    ] = None,
    boundaries: Annotated[
        bool,
        typer.Option(
            "--boundaries",
            help="Score boundary detectors on a BSDS-style folder. --method then names detectors.",
        ),
    ] = False,
) -> None:
    """Measure how well each method tells the materials in a folder apart. Needs no server."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidRequestError(f"Cannot make {out}: {error.strerror}. Choose another --out.") from error
    if boundaries:
        from ..boundaries import METHODS
        from ..evaluation.boundaries import evaluate_boundaries

        evaluate_boundaries(folder, out, method or METHODS)
        return

    from ..evaluation import experiment, report
    from ..evaluation.methods import parse_methods
    from ..evaluation.results import Protocol
    from ..settings import Settings

    aside = Console(stderr=True)
    results = experiment.evaluate(
        folder,
        parse_methods(method or ["all"]),
        Protocol(draws=draws, seed=seed, retrieved=recall_at, count_self=count_self, native=native),
        patterns=match or (),
        cache=(cache_dir or cache_folder()) if cache else None,
        workers=Settings().threads,
        progress=lambda items, title, total: track(items, title, total, console=aside),
    )
    _show(results, Console(), aside)
    report.write(results, folder, out)
    aside.print(Text(f"Wrote {out / 'report.html'}, with CSV and JSON beside it."), soft_wrap=True)


def _show(results: "Results", console: Console, aside: Console) -> None:
    from ..evaluation import report

    headings, *rows = results.table()
    columns = [Column(heading.replace(" ", "\n", 1), justify="right") for heading in headings[1:]]
    table = Table(headings[0], *columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row, style="bold" if row[0] == results.best.label else None)
    # A narrow terminal may fold the lines, but no figure is ever cut.
    Console(width=200).print(table)
    console.print(Text(f"\n{report.explanation(results)}"))
    if results.best.confusions:
        console.print(Text(f"\nMost confused by {results.best.label}:"))
    for pair in results.best.confusions[:_SHOWN]:
        console.print(Text(f"{pair.share:6.1f}% of {pair.material!r} taken for {pair.mistaken_for!r}"))
    for name, reason in list(results.skipped.items())[:_SHOWN]:
        aside.print(Text(f"Skipped {name!r}: {reason}"))
    if len(results.skipped) > _SHOWN:
        aside.print(f"The report lists all {len(results.skipped):,} skipped files.")
