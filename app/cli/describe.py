"""Descriptors of pictures that are not stored."""

from ..client import Client
from .options import AsJson, Descriptors, Key, Out, Photo, Region, Url
from .output import print_items, print_json, print_table


def descriptors(as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """List the descriptors."""
    with Client(url, key) as client:
        print_items(client.descriptors(), ["name", "size", "metrics", "invariant_to"], as_json)


def describe(
    photo: Photo, names: Descriptors = None, region: Region = None, url: Url = None, key: Key = None
) -> None:
    """Print a picture's vectors as JSON."""
    with Client(url, key) as client:
        print_json(client.describe(photo, descriptor=names, region=region))


def compare(
    first: Photo,
    second: Photo,
    names: Descriptors = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Say how unlike two pictures are."""
    with Client(url, key) as client:
        reply = client.compare(first, second, descriptor=names)
    if as_json:
        print_json(reply)
    else:
        rows = [
            (name, metric, f"{value:.4g}")
            for name, values in reply.distances.items()
            for metric, value in values.items()
        ]
        print_table(["descriptor", "metric", "distance"], rows)


def preview(photo: Photo, out: Out, url: Url = None, key: Key = None) -> None:
    """Save a JPEG of a picture as the service sees it: upright, in sRGB."""
    with Client(url, key) as client:
        out.write_bytes(client.preview(photo))
