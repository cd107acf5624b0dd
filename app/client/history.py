"""The history of searches."""

from collections.abc import Iterator

from .. import schemas
from .transport import Transport, path_of


class HistoryMethods(Transport):
    """Part of `Client`."""

    def searches(
        self,
        collection: str,
        *,
        days: int | None = None,
        customers: bool = False,
        absent: bool = False,
        with_photos: bool = False,
    ) -> Iterator[schemas.Search]:
        """Searches, newest first.

        Args:
            collection: Its name.
            days: Only those of the last so many.
            customers: Only those made with a public key.
            absent: Only those that found nothing.
            with_photos: Only those whose photo is kept.
        """
        return self._pages(
            schemas.Page[schemas.Search],
            path_of(collection, "searches"),
            **_selection(days, customers, absent, with_photos),
        )

    def summarise_searches(
        self,
        collection: str,
        *,
        days: int | None = None,
        customers: bool = False,
        absent: bool = False,
        with_photos: bool = False,
    ) -> schemas.SearchSummary:
        """How many of those `searches` found something, and the most wanted materials."""
        selection = _selection(days, customers, absent, with_photos)
        return self._call(
            schemas.SearchSummary, "GET", path_of(collection, "searches", "summary"), params=selection
        )

    def export_searches(
        self,
        collection: str,
        *,
        days: int | None = None,
        customers: bool = False,
        absent: bool = False,
        with_photos: bool = False,
    ) -> bytes:
        """Those `searches` as a CSV file."""
        selection = _selection(days, customers, absent, with_photos)
        return self._send("GET", path_of(collection, "searches", "export"), params=selection).content

    def choose_result(self, collection: str, search_id: str, material: str) -> None:
        """Say which result was picked. A ranking has its `search_id`."""
        self._send("POST", path_of(collection, "searches", search_id, "choice"), json={"material": material})

    def search_photo(self, collection: str, search_id: str) -> bytes:
        """A search's photo, while it is kept."""
        return self._send("GET", path_of(collection, "searches", search_id, "photo")).content

    def confirm_photo(self, collection: str, search_id: str, material: str) -> schemas.Image:
        """Add a search's photo to a material."""
        path = path_of(collection, "searches", search_id, "confirm")
        return self._call(schemas.Image, "POST", path, json={"material": material})

    def notice(self, collection: str) -> schemas.Notice:
        """What customers should be told before they search."""
        return self._call(schemas.Notice, "GET", path_of(collection, "notice"))


def _selection(*values: object) -> dict[str, object]:
    return dict(zip(("days", "customers", "absent", "with_photos"), values, strict=True))
