"""The index back end that goes with each database."""

from pathlib import Path

from ..storage.database import Database
from .interface import VectorIndex
from .local.backend import LocalIndex, warm_up
from .vectors import StoredVectors


def open_index(database: Database, replica: Database | None, data_dir: Path) -> VectorIndex:
    """FAISS beside SQLite; pgvector in PostgreSQL."""
    warm_up()
    if database.is_sqlite:
        return LocalIndex(StoredVectors(database), data_dir / "indexes")
    from .pgvector.backend import PgvectorIndex

    return PgvectorIndex(database, replica)
