"""Cut a list into pages that stay right while it changes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Column, Connection, Select

from ..errors import InvalidRequestError
from ..schemas import Page
from ..storage.tables import Record

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Paging:
    """Where a page begins, and how long it may be."""

    cursor: str | None = None
    limit: int = 100
    descending: bool = False

    def rows(
        self, connection: Connection, statement: "Select[*tuple[Any, ...]]", order: Column[Any]
    ) -> tuple[list[Record], str | None]:
        """This page's rows by the unique column `order`, and the next page's cursor."""
        if self.cursor:
            position = self._position(self.cursor, order)
            statement = statement.where(order < position if self.descending else order > position)
        rows = list(
            connection.execute(
                statement.order_by(order.desc() if self.descending else order).limit(self.limit + 1)
            )
        )
        if len(rows) <= self.limit:
            return rows, None
        return rows[:-1], str(rows[-2]._mapping[order]).encode().hex()

    def page(
        self,
        connection: Connection,
        statement: "Select[*tuple[Any, ...]]",
        order: Column[Any],
        present: Callable[[Record], _Item],
    ) -> Page[_Item]:
        """`rows`, as a reply."""
        rows, cursor = self.rows(connection, statement, order)
        return Page(items=[present(row) for row in rows], next=cursor)

    @staticmethod
    def _position(cursor: str, order: Column[Any]) -> int | str:
        try:
            text = bytes.fromhex(cursor).decode()
            position = int(text) if order.primary_key else text
        except ValueError:
            position = None
        if position is None or "\0" in text or (order.primary_key and len(text) > 15):
            raise InvalidRequestError("The cursor is not from this list. Pass the last page's `next`.")
        return position
