"""Searches, and pictures that are not stored."""

from collections.abc import Callable, Iterator
from urllib.parse import quote

from .. import schemas
from .transport import File, Filter, Names, Numbers, Transport, path_of


class SearchMethods(Transport):
    """Part of `Client`."""

    def search(
        self,
        collection: str,
        *files: File,
        text: str | None = None,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        group_by: str | None = None,
        exact: bool | None = None,
        region: Numbers | None = None,
        point: Numbers | None = None,
        remember: bool | None = None,
        second_opinion: bool | None = None,
    ) -> schemas.Ranking:
        """Rank a collection's materials by photos of one material, by words, or by both.

        Args:
            collection: Its name.
            files: The photos.
            text: A name, a key, details, a colour or `#rrggbb`. With photos, it narrows or steers.
            k: How many materials to return. Default: 10.
            descriptor: One that the collection stores. Default: its first.
            metric: `l1`, `l0.2`, `fc3`, or the descriptor's own, which is the default.
            filter: Return only the materials whose metadata meets these conditions.
            colour: From 0 (this pattern in any colour) to 1 (in this colour).
            group_by: List only the best material with each value of this field.
            exact: Scan every vector, however large the collection.
            region: Search this rectangle: x, y, width and height in pixels of the upright photo.
            point: Search the surface under this x, y.
            remember: Whether the search goes into the history, as it does by default.
            second_opinion: Whether `siglip` is asked too, as it is by default if it is stored.
        """
        options = _ranking(text, k, descriptor, metric, filter, colour, group_by, exact)
        options |= {"region": region, "point": point, "remember": remember, "second_opinion": second_opinion}
        return self._call(schemas.Ranking, "POST", path_of(collection, "search"), files, data=options)

    def similar(
        self,
        collection: str,
        image_id: str,
        *,
        text: str | None = None,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        group_by: str | None = None,
        exact: bool | None = None,
    ) -> schemas.Ranking:
        """Rank the other materials by a stored image. The options are those of `search`."""
        options = _ranking(text, k, descriptor, metric, filter, colour, group_by, exact)
        return self._call(
            schemas.Ranking, "GET", path_of(collection, "images", image_id, "similar"), params=options
        )

    def substitutes(
        self,
        collection: str,
        material: str | None = None,
        *,
        key: str | None = None,
        text: str | None = None,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        group_by: str | None = None,
        exact: bool | None = None,
    ) -> schemas.Ranking:
        """Rank the other materials by the one with this name or `key`. The options are those of `search`."""
        options = _ranking(text, k, descriptor, metric, filter, colour, group_by, exact) | {
            "material": material,
            "key": key,
        }
        return self._call(schemas.Ranking, "GET", path_of(collection, "similar"), params=options)

    def identify(
        self,
        collection: str,
        file: File,
        *,
        text: str | None = None,
        k: int | None = None,
        descriptor: str | None = None,
        metric: str | None = None,
        filter: Filter | None = None,
        colour: float | None = None,
        group_by: str | None = None,
        exact: bool | None = None,
        remember: bool | None = None,
        second_opinion: bool | None = None,
    ) -> schemas.Scene:
        """Find each large surface of a photo, and search each. The options are those of `search`."""
        options = _ranking(text, k, descriptor, metric, filter, colour, group_by, exact)
        return self._call(
            schemas.Scene,
            "POST",
            path_of(collection, "identify"),
            [file],
            data=options | {"remember": remember, "second_opinion": second_opinion},
        )

    def duplicates(
        self,
        collection: str,
        *,
        descriptor: str | None = None,
        confidence: float | None = None,
    ) -> Iterator[schemas.Duplicate]:
        """Pairs of materials that are the same with at least this `confidence`. Default: 0.9."""
        options = {"descriptor": descriptor, "confidence": confidence}
        return self._pages(schemas.Page[schemas.Duplicate], path_of(collection, "duplicates"), **options)

    # Pictures that are not stored

    def descriptors(self) -> list[schemas.DescriptorInfo]:
        """Every descriptor that the service knows."""
        return [schemas.DescriptorInfo(**item) for item in self._send("GET", "/descriptors").json()]

    def download(
        self, descriptor: str, progress: Callable[[schemas.Download], object] = lambda _: None
    ) -> None:
        """Have the service fetch an optional descriptor's network, and wait until it is ready."""
        path, state = f"/descriptors/{quote(descriptor, safe='')}/download", None
        while not (state and state.ready):
            progress(state := self._call(schemas.Download, "POST", path, params={"retry": state is None}))

    def describe(
        self,
        file: File,
        *,
        descriptor: Names | None = None,
        region: Numbers | None = None,
    ) -> schemas.Vectors:
        """A picture's vectors, by one or more descriptors. Nothing is stored."""
        options = {"descriptor": descriptor, "region": region}
        return self._call(schemas.Vectors, "POST", "/describe", [file], data=options)

    def compare(
        self,
        first: File,
        second: File,
        *,
        descriptor: Names | None = None,
    ) -> schemas.Distances:
        """How unlike two pictures are, by each metric of one or more descriptors."""
        options = {"descriptor": descriptor}
        return self._call(schemas.Distances, "POST", "/compare", [first, second], data=options)

    def boundaries(
        self,
        file: File,
        *,
        method: str | None = None,
        format: str | None = None,
        textons: int | None = None,
        brightness_bins: int | None = None,
        scales: Numbers | None = None,
        radii: Numbers | None = None,
        orientations: int | None = None,
        mean: str | None = None,
    ) -> bytes:
        """A boundary map, as a file.

        `method` is `pb`, `pb_lite`, `canny` or `sobel`. `format` is `png`, `overlay`, `npy` or `layers`.
        The other options are for `pb_lite`.
        """
        options = {
            "method": method,
            "format": format,
            "textons": textons,
            "brightness_bins": brightness_bins,
            "scales": scales,
            "radii": radii,
            "orientations": orientations,
            "mean": mean,
        }
        return self._send("POST", "/boundaries", [file], data=options).content

    def preview(self, file: File) -> bytes:
        """A JPEG of a picture as the service sees it."""
        return self._send("POST", "/preview", [file]).content


def _ranking(*values: object) -> dict[str, object]:
    return dict(
        zip(
            ("text", "k", "descriptor", "metric", "filter", "colour", "group_by", "exact"),
            values,
            strict=True,
        )
    )
