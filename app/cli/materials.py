"""`texturefind materials`."""

from typing import Annotated

import typer

from ..catalogue.metadata import parse_object
from ..client import Client
from .options import AsJson, Collection, Key, Url, Yes
from .output import print_items, print_json

commands = typer.Typer(name="materials", help="List, change, merge and delete materials.")


@commands.command("list")
def list_all(
    collection: Collection,
    contains: Annotated[str | None, typer.Option(help="Only names that hold this text.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List a collection's materials."""
    with Client(url, key) as client:
        print_items(
            client.materials(collection, contains=contains), ["name", "key", "images", "metadata"], as_json
        )


@commands.command()
def fields(collection: Collection, as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List the metadata fields that a search can filter on."""
    with Client(url, key) as client:
        print_items(client.fields(collection), ["name", "least", "most", "values"], as_json)


@commands.command()
def show(collection: Collection, material: str, url: Url = None, key: Key = None) -> None:
    """Print one material."""
    with Client(url, key) as client:
        print_json(client.material(collection, material))


@commands.command()
def update(
    collection: Collection,
    material: str,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    shop_key: Annotated[str | None, typer.Option(help="The shop's own SKU or handle. '' removes it.")] = None,
    metadata: Annotated[
        str, typer.Option(metavar="JSON", help="Merged key by key; null removes a key.")
    ] = "{}",
    url: Url = None,
    key: Key = None,
) -> None:
    """Change a material's name, key or metadata."""
    with Client(url, key) as client:
        print_json(
            client.update_material(
                collection, material, name=name, key=shop_key, metadata=parse_object(metadata, "metadata")
            )
        )


@commands.command()
def merge(
    collection: Collection,
    material: Annotated[str, typer.Argument(help="The one that goes.")],
    into: Annotated[str, typer.Argument(help="The one that stays.")],
    url: Url = None,
    key: Key = None,
) -> None:
    """Join two materials, keeping all their pictures."""
    with Client(url, key) as client:
        print_json(client.merge_materials(collection, material, into))


@commands.command()
def delete(
    collection: Collection, materials: list[str], yes: Yes = False, url: Url = None, key: Key = None
) -> None:
    """Remove materials with all their images."""
    with Client(url, key) as client:
        images = sum(client.material(collection, name).images for name in materials)
        if yes or typer.confirm(
            f"Delete {', '.join(map(repr, materials))}, with {images} images?", abort=True
        ):
            client.delete_materials(collection, materials)
