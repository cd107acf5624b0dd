"""Name the materials of a whole scene."""

from ..client import Client
from ..schemas import SceneRegion
from .options import (
    AsJson,
    Collection,
    Colour,
    Count,
    Descriptor,
    Filter,
    Key,
    Metric,
    Photo,
    Url,
)
from .output import print_json, print_table


def identify(
    collection: Collection,
    photo: Photo,
    k: Count = 3,
    descriptor: Descriptor = None,
    metric: Metric = None,
    wanted: Filter = None,
    colour: Colour = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Split a photo of a room or a sample board into its materials, and search for each."""
    with Client(url, key) as client:
        scene = client.identify(
            collection, photo, k=k, descriptor=descriptor, metric=metric, filter=wanted, colour=colour
        )
    if as_json:
        print_json(scene)
    else:
        print_table(
            ["area", "within x,y,w,h", "material", "confidence", "next best"], map(_row, scene.regions)
        )


def _row(region: SceneRegion) -> list[object]:
    across, down = zip(*region.outline, strict=True)
    box = f"{min(across)},{min(down)},{max(across) - min(across)},{max(down) - min(down)}"
    if not region.results:
        return [f"{region.area:.0%}", box, "(no materials to rank)"]
    first, *others = region.results
    name = first.material + {"possibly": " (possibly)", "absent": " (no match)"}.get(region.verdict or "", "")
    confidence = "" if first.confidence is None else f"{first.confidence:.0%}"
    return [f"{region.area:.0%}", box, name, confidence, [other.material for other in others]]
