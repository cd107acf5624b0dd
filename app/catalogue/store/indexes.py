"""The index back end that goes with each database."""

from pathlib import Path

from app.catalogue.store.database import Database
from app.catalogue.store.vectors import StoredVectors
from app.index.interface import VectorIndex
from app.index.local import LocalIndex, warm_up


def open_index(database: Database, replica: Database | None, data_dir: Path) -> VectorIndex:
    """FAISS beside SQLite; pgvector in PostgreSQL."""
    warm_up()
    if database.is_sqlite:
        return LocalIndex(StoredVectors(database), data_dir / "indexes")
    from app.catalogue.store.pgvector_index import PgvectorIndex  # Its drivers are an optional extra.

    return PgvectorIndex(database, replica)
