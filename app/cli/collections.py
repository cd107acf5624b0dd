"""`texturefind collections`."""

from typing import Annotated

import typer

from ..client import Client
from .options import AsJson, Collection, Descriptors, Key, Url, Yes
from .output import print_items, print_json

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


@commands.command()
def delete(collection: Collection, yes: Yes = False, url: Url = None, key: Key = None) -> None:
    """Remove a collection with all its pictures."""
    with Client(url, key) as client:
        if yes or typer.confirm(
            f"Delete {collection!r} and its {client.collection(collection).images} images?", abort=True
        ):
            client.delete_collection(collection)
