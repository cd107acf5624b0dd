"""Read the history, and add what the customer chose and what the owner confirms."""

import csv
import io
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, func, select, update

from ..catalogue import filters
from ..catalogue.core import Catalogue
from ..catalogue.images import CUSTOMERS_PHOTO
from ..catalogue.lookups import collection_by_key, collection_key, editing, find_collection
from ..catalogue.materials import find_material, named
from ..catalogue.pages import Paging
from ..catalogue.uploads import Upload, add_image
from ..errors import NotFoundError
from ..limits import MAX_PAGE_ITEMS
from ..names import printable, tidy
from ..schemas import Grant, Image, Page, Search, SearchSummary, Wanted
from ..spreadsheets import safe_cell
from ..storage.files import search_photo_name
from ..storage.tables import Record, searches
from .expiry import DAY, drop_photos

_HEADER = "\ufefftime,by,photo,text,verdict,chosen,result 1,result 2,result 3,result 4,result 5\r\n"
_MOST_WANTED = 20
_IN_VAIN = (searches.c.verdict == "absent") & searches.c.chosen.is_(None)


@dataclass(frozen=True)
class Selection:
    """Which searches are meant."""

    days: int | None = None
    customers: bool = False
    absent: bool = False
    with_photos: bool = False

    def conditions(self, key: int) -> list[ColumnElement[bool]]:
        """For the collection with this key."""
        optional = [
            (self.days, searches.c.created >= time.time() - (self.days or 0) * DAY),
            (self.customers, searches.c.by_customer),
            (self.absent, _IN_VAIN),
            (self.with_photos, searches.c.photo_mark.is_not(None)),
        ]
        return [searches.c.collection_key == key, *(condition for wanted, condition in optional if wanted)]


def list_searches(
    catalogue: Catalogue, *, collection: str, selection: Selection, paging: Paging
) -> Page[Search]:
    """Searches, newest first."""
    with catalogue.database.read() as connection:
        wanted = select(searches).where(*selection.conditions(find_collection(connection, collection).key))
        return replace(paging, descending=True).page(connection, wanted, searches.c.key, _present)


def summarise(catalogue: Catalogue, *, collection: str, selection: Selection) -> SearchSummary:
    """How many searches found something, and what."""
    with catalogue.database.read() as connection:
        own = selection.conditions(find_collection(connection, collection).key)
        chosen = func.count(searches.c.chosen)
        totals = select(func.count(), func.count(searches.c.wanted), func.count().filter(_IN_VAIN), chosen)
        total, found, absent, choices = connection.execute(totals.where(*own)).one()
        most = select(searches.c.wanted, func.count(), chosen).where(*own, searches.c.wanted.is_not(None))
        most = (
            most.group_by(searches.c.wanted)
            .order_by(func.count().desc(), searches.c.wanted)
            .limit(_MOST_WANTED)
        )
        wanted = [
            Wanted(material=name, searches=times, chosen=picks)
            for name, times, picks in connection.execute(most)
        ]
    return SearchSummary(searches=total, found=found, absent=absent, chosen=choices, wanted=wanted)


def export_searches(catalogue: Catalogue, *, collection: str, selection: Selection) -> Iterator[bytes]:
    """A CSV file, newest first."""

    def read(cursor: str | None) -> Page[Search]:
        return list_searches(
            catalogue, collection=collection, selection=selection, paging=Paging(cursor, MAX_PAGE_ITEMS)
        )

    def pieces(page: Page[Search]) -> Iterator[bytes]:
        yield _HEADER.encode()
        while True:
            writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
            for each in page.items:
                who = "customer" if each.by_customer else "staff", "yes" if each.with_photo else "no"
                cells = (
                    each.created.isoformat(" ", "seconds"),
                    *who,
                    each.text,
                    each.verdict,
                    each.chosen,
                    *each.results,
                )
                writer.writerow(safe_cell(cell or "") for cell in cells)
            yield text.getvalue().encode()
            if page.next is None:
                return
            page = read(page.next)

    return pieces(read(None))


def choose(
    catalogue: Catalogue, *, collection: str, search_id: str, material: str, public: Grant | None
) -> None:
    """Note the result that whoever searched has picked. The latest pick counts."""
    key = collection_key(catalogue, collection)
    with catalogue.database.read() as connection:
        search, row = _find(connection, key, search_id), named(connection, key, tidy(material))
        if row and public and public.filter:
            row = (
                row
                if row.key
                in filters.allowed(catalogue, connection, collection_by_key(connection, key), public.filter)
                else None
            )
    if row is None:
        raise NotFoundError(f"{material!r} is not among the results.")
    with editing(catalogue, key) as connection:
        connection.execute(
            update(searches).filter_by(key=search.key).values(chosen=row.name, wanted=row.name)
        )


def read_photo(catalogue: Catalogue, *, collection: str, search_id: str) -> bytes:
    """A search's photo, while it is kept."""
    with catalogue.database.read() as connection:
        search = _with_photo(connection, find_collection(connection, collection), search_id)
    return catalogue.files.read(search_photo_name(search.id))


def confirm(catalogue: Catalogue, *, collection: str, search_id: str, material: str) -> Image:
    """Make a search's photo a further picture of a material, with the surface that was searched."""
    with catalogue.database.read() as connection:
        row = find_collection(connection, collection)
        search, name = (
            _with_photo(connection, row, search_id),
            find_material(connection, row.key, material).name,
        )
    photo = io.BytesIO(catalogue.files.read(search_photo_name(search.id)))
    upload = Upload(name, {}, None, CUSTOMERS_PHOTO, "surface", search.photo_mark)
    image, _ = add_image(catalogue, collection=collection, file=photo, upload=upload)
    with editing(catalogue, row.key) as connection:
        drop_photos(connection, searches.c.key == search.key)
        connection.execute(update(searches).filter_by(key=search.key).values(wanted=name))
    return image


def _find(connection: Connection, key: int, search_id: str) -> Record:
    if row := connection.execute(
        select(searches).filter_by(id=printable(search_id), collection_key=key)
    ).first():
        return row
    raise NotFoundError("The history has no such search.")


def _with_photo(connection: Connection, collection: Record, search_id: str) -> Record:
    search = _find(connection, collection.key, search_id)
    if search.photo_mark is None or search.created < time.time() - collection.photo_days * DAY:
        raise NotFoundError("The photo of this search is not kept.")
    return search


def _present(row: Record) -> Search:
    extras = {"created": datetime.fromtimestamp(row.created, UTC), "photo_kept": row.photo_mark is not None}
    return Search.model_validate({**row._mapping, **extras})
