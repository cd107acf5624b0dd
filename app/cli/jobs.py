"""`texturefind jobs`."""

import typer

from ..client import Client
from .options import AsJson, Collection, Key, Url
from .output import print_items, print_json

commands = typer.Typer(name="jobs", help="Follow and cancel imports and fills.")


@commands.command("list")
def list_all(collection: Collection, as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List a collection's jobs."""
    with Client(url, key) as client:
        print_items(client.jobs(collection), ["id", "kind", "state", "processed", "total", "failed"], as_json)


@commands.command()
def show(job_id: str, url: Url = None, key: Key = None) -> None:
    """Print a job, with each file that failed."""
    with Client(url, key) as client:
        print_json(client.job(job_id))


@commands.command()
def cancel(job_id: str, url: Url = None, key: Key = None) -> None:
    """Stop an import. What it has stored stays."""
    with Client(url, key) as client:
        print_json(client.cancel_job(job_id))
