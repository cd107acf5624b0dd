"""Print replies. Users' text is never read as markup or as terminal codes."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest

from pydantic import BaseModel
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from ..schemas import Ranking, Surface

_MAX_FOLDED_ROWS = 500
"""Rich takes a millisecond for each row that it lays out."""


def _plain(value: object) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{key}: {inner}" for key, inner in value.items())
    elif isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)


def say(text: str) -> None:
    """Print one line."""
    Console(soft_wrap=True).print(Text(_plain(text)))


def print_json(reply: BaseModel | Iterable[BaseModel]) -> None:
    """Print a reply, or a list of items as they arrive."""
    if isinstance(reply, BaseModel):
        print(json.dumps(reply.model_dump(mode="json"), indent=2))
        return
    separator = "["
    for item in reply:
        print(separator, json.dumps(item.model_dump(mode="json")), sep="\n  ", end="")
        separator = ","
    print("[]" if separator == "[" else "\n]")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under headings. Only a short table on a terminal has its lines folded."""
    texts = ([*map(_plain, row)] for row in rows)
    first = list(islice(texts, _MAX_FOLDED_ROWS))
    if Console().is_terminal and len(first) < _MAX_FOLDED_ROWS:
        table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
        for row in first:
            table.add_row(*map(Text, row))
        Console().print(table)
        return
    widths = [max(map(len, column)) for column in zip_longest(headings, *first, fillvalue="")]
    for cells in chain([headings], first, texts):
        print("  ".join(map(str.ljust, cells, widths)).rstrip())


def print_items(items: Iterable[BaseModel], fields: Sequence[str], as_json: bool) -> None:
    """Print these fields of each item, or all of them as JSON."""
    if as_json:
        print_json(items)
    else:
        print_table(
            [field.replace("_", " ") for field in fields],
            ([getattr(item, field) for field in fields] for item in items),
        )


def print_ranking(ranking: Ranking, as_json: bool) -> None:
    """Print a search's results, and whether the first is a find."""
    if as_json:
        print_json(ranking)
        return
    if not ranking.results:
        say("No materials to rank. The collection is empty, or the filter or the words allow none.")
        return
    rows = [
        (
            place,
            found.material,
            f"{found.distance:.4g}",
            "" if found.confidence is None else f"{found.confidence:.0%}",
            found.metadata,
        )
        for place, found in enumerate(ranking.results, 1)
    ]
    print_table(["#", "material", "distance", "confidence", "metadata"], rows)
    method = "words" if ranking.metric == "words" else f"{ranking.descriptor} with {ranking.metric}"
    say(f"{_verdict(ranking)}Ranked by {method}.{_surfaces(ranking)}")
    if ranking.unreadable_images:
        say(
            f"Unreadable pictures may have been missed: {ranking.unreadable_images}. "
            "See images list --unreadable."
        )


def _verdict(ranking: Ranking) -> str:
    first = ranking.results[0].material
    words = {
        "found": f"Probably {first}. ",
        "possibly": f"Possibly {first}. ",
        "absent": "No likely match. ",
        None: "",
    }
    return words[ranking.verdict] + ("The filter hides a likely answer. " if ranking.hidden_by_filter else "")


def _surfaces(ranking: Ranking) -> str:
    def place(surface: Surface) -> str:
        return f"{surface.point[0]},{surface.point[1]} ({surface.area:.0%} of the photo)"

    if ranking.surface is None or not ranking.other_surfaces:
        return ""
    others = ", ".join(map(place, ranking.other_surfaces))
    return f"\nSearched the surface at {place(ranking.surface)}. For another, pass --point: {others}."


def progress_bar() -> Progress:
    """A bar on standard error that counts files."""
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(*columns, console=Console(stderr=True))
