"""`texturefind images`."""

from typing import Annotated

import typer

from ..client import Client
from .options import AsJson, Collection, Key, Out, Photo, Region, Url
from .output import print_items, print_json

commands = typer.Typer(name="images", help="Add, list, correct, fetch and delete single images.")
_Role = Annotated[
    str | None, typer.Option(help="surface: searched. display: only shown. Default: the service decides.")
]


@commands.command()
def add(
    collection: Collection,
    material: str,
    photo: Photo,
    metadata: Annotated[str | None, typer.Option(metavar="JSON", help="Merged into the material's.")] = None,
    region: Region = None,
    role: _Role = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Add a picture of a material."""
    with Client(url, key) as client:
        print_json(client.upload(collection, photo, material, metadata=metadata, region=region, role=role))


@commands.command("list")
def list_all(
    collection: Collection,
    material: Annotated[str | None, typer.Option(help="Only this material's.")] = None,
    unreadable: Annotated[
        bool, typer.Option("--unreadable", help="Only those whose file is damaged.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List a collection's images."""
    with Client(url, key) as client:
        print_items(
            client.images(collection, material=material, unreadable=unreadable),
            ["id", "material", "filename", "region", "role", "fault"],
            as_json,
        )


@commands.command()
def show(
    collection: Collection,
    image_id: str,
    vectors: Annotated[bool, typer.Option("--vectors", help="Print its descriptors instead.")] = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Print one image's record."""
    with Client(url, key) as client:
        print_json(client.vectors(collection, image_id) if vectors else client.image(collection, image_id))


@commands.command()
def update(
    collection: Collection,
    image_id: str,
    material: Annotated[str | None, typer.Option(help="Move it to this material.")] = None,
    role: Annotated[
        str | None, typer.Option(help="surface, display, or auto to let the service decide.")
    ] = None,
    mark: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y[,W,H]", help="Index the surface at a pixel, or a rectangle. '' undoes that."
        ),
    ] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Move an image, or correct its role or the part of it that is searched."""
    with Client(url, key) as client:
        print_json(client.update_image(collection, image_id, material=material, role=role, mark=mark))


@commands.command()
def save(
    collection: Collection,
    image_id: str,
    out: Out,
    thumbnail: Annotated[bool, typer.Option("--thumbnail", help="Save its thumbnail instead.")] = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Save an image's original."""
    with Client(url, key) as client:
        out.write_bytes((client.thumbnail if thumbnail else client.original)(collection, image_id))


@commands.command()
def delete(collection: Collection, image_id: str, url: Url = None, key: Key = None) -> None:
    """Remove an image. A material goes with its last image."""
    with Client(url, key) as client:
        client.delete_image(collection, image_id)
