"""`texturefind searches`."""

from pathlib import Path
from typing import Annotated

import typer

from ..client import Client
from .options import Collection, Key, Url
from .output import print_items, say


def searches(
    collection: Collection,
    days: Annotated[int, typer.Option(help="How far back.")] = 30,
    customers: Annotated[
        bool, typer.Option("--customers", help="Only those made with a public key.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save each search in this CSV file.")
    ] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Say how many searches found something, and what was most wanted."""
    with Client(url, key) as client:
        summary = client.summarise_searches(collection, days=days, customers=customers)
        if out:
            out.write_bytes(client.export_searches(collection, days=days, customers=customers))
    say(
        f"Of {summary.searches} searches in {days} days, "
        f"{summary.found} found something and {summary.absent} nothing."
    )
    if summary.wanted:
        print_items(summary.wanted, ["material", "searches", "chosen"], as_json=False)
