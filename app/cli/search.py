"""Rank materials."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..client import Client
from .options import (
    AsJson,
    Collection,
    Colour,
    Count,
    Descriptor,
    Exact,
    Filter,
    GroupBy,
    Key,
    Metric,
    Region,
    Text,
    Url,
)
from .output import print_json, print_ranking, print_table


def search(
    collection: Collection,
    photos: Annotated[
        list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Shots of one material.")
    ] = None,
    text: Text = None,
    k: Count = 10,
    descriptor: Descriptor = None,
    metric: Metric = None,
    region: Region = None,
    point: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Search the surface at this pixel.")
    ] = None,
    second_opinion: Annotated[bool, typer.Option(help="Ask siglip too, if it is stored.")] = True,
    wanted: Filter = None,
    colour: Colour = None,
    group_by: GroupBy = None,
    exact: Exact = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Which material is in this photo, or fits these words?"""
    with Client(url, key) as client:
        ranking = client.search(
            collection,
            *photos or (),
            second_opinion=second_opinion,
            text=text,
            k=k,
            descriptor=descriptor,
            metric=metric,
            region=region,
            point=point,
            filter=wanted,
            colour=colour,
            group_by=group_by,
            exact=exact,
        )
    print_ranking(ranking, as_json)


def similar(
    collection: Collection,
    image_id: Annotated[str | None, typer.Argument(help="Or give --material or --shop-key.")] = None,
    material: Annotated[str | None, typer.Option(help="A material's name.")] = None,
    shop_key: Annotated[str | None, typer.Option(help="A material's key, SKU or handle.")] = None,
    text: Text = None,
    k: Count = 10,
    descriptor: Descriptor = None,
    metric: Metric = None,
    wanted: Filter = None,
    colour: Colour = None,
    group_by: GroupBy = None,
    exact: Exact = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Rank the other materials by a stored image or a material."""
    with Client(url, key) as client:
        find = (
            partial(client.similar, collection, image_id)
            if image_id
            else partial(client.substitutes, collection, material, key=shop_key)
        )
        ranking = find(
            text=text,
            k=k,
            descriptor=descriptor,
            metric=metric,
            filter=wanted,
            colour=colour,
            group_by=group_by,
            exact=exact,
        )
    print_ranking(ranking, as_json)


def duplicates(
    collection: Collection,
    confidence: Annotated[
        float | None, typer.Option(show_default="0.9", help="The least a pair must have.")
    ] = None,
    descriptor: Descriptor = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """List the materials that are probably the same."""
    with Client(url, key) as client:
        pairs = sorted(
            client.duplicates(collection, descriptor=descriptor, confidence=confidence),
            key=lambda pair: pair.distance,
        )
    if as_json:
        print_json(pairs)
    else:
        print_table(
            ["material", "same as", "confidence"],
            [(*pair.materials, f"{pair.confidence:.0%}") for pair in pairs],
        )
