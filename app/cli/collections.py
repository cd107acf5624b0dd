"""`texturefind collections`."""

from functools import partial
from typing import Annotated

import typer
from rich.progress import Progress, TaskID

from ..client import Client
from ..errors import UnavailableError
from ..schemas import Job
from .options import AsJson, Collection, Descriptors, Key, Url, Yes
from .output import print_items, print_json, progress_bar, say

commands = typer.Typer(name="collections", help="List, create, change and delete collections.")


@commands.command("list")
def list_all(as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List the collections."""
    with Client(url, key) as client:
        print_items(
            client.collections(),
            [
                "name",
                "materials",
                "images",
                "unreadable_images",
                "default_descriptor",
                "filling",
                "unavailable",
            ],
            as_json,
        )


@commands.command()
def create(collection: Collection, descriptors: Descriptors = None, url: Url = None, key: Key = None) -> None:
    """Make an empty collection."""
    with Client(url, key) as client:
        print_json(client.create_collection(collection, descriptors))


@commands.command()
def show(collection: Collection, url: Url = None, key: Key = None) -> None:
    """Print one collection."""
    with Client(url, key) as client:
        print_json(client.collection(collection))


@commands.command()
def update(
    collection: Collection,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    photo_days: Annotated[
        int | None, typer.Option(help="Keep searches' photos so long. 0: not at all.")
    ] = None,
    descriptors: Descriptors = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Change a collection's name, its whole list of descriptors, or how long it keeps photos."""
    with Client(url, key) as client:
        print_json(
            client.update_collection(collection, name=name, descriptors=descriptors, photo_days=photo_days)
        )


@commands.command("turn-on")
def turn_on(
    collection: Collection, descriptor: str, yes: Yes = False, url: Url = None, key: Key = None
) -> None:
    """Add a descriptor, such as siglip: fetch what it needs, and describe the stored pictures."""
    with Client(url, key) as client:
        stored = client.collection(collection).descriptors
        download = {row.name: row.download for row in client.descriptors()}.get(descriptor)
        if download and not download.ready:
            say(f"This downloads {download.megabytes} MB from {download.source} ({download.licence}).")
            if not yes:
                typer.confirm("Go on?", default=True, abort=True)
            with progress_bar() as bar:
                size, task = download.megabytes, bar.add_task("Megabytes", total=download.megabytes)
                client.download(descriptor, lambda now: bar.update(task, completed=round(now.fetched * size)))
        client.update_collection(collection, descriptors=[*stored, descriptor])
        for job in client.jobs(collection, unfinished=True):
            if job.kind == "fill":
                with progress_bar() as bar:
                    task = bar.add_task("Pictures", total=job.total)
                    ended = client.wait(job, partial(_show, bar, task))
                if ended.error:
                    raise UnavailableError(ended.error)
    say(f"{descriptor} is on for {collection}.")


def _show(bar: Progress, task: TaskID, job: Job) -> None:
    bar.update(task, completed=job.processed)


@commands.command()
def delete(collection: Collection, yes: Yes = False, url: Url = None, key: Key = None) -> None:
    """Remove a collection with all its pictures."""
    with Client(url, key) as client:
        if yes or typer.confirm(
            f"Delete {collection!r} and its {client.collection(collection).images} images?", abort=True
        ):
            client.delete_collection(collection)
