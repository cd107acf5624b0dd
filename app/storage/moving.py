"""Move a SQLite installation to PostgreSQL and an S3 store, without describing anything again."""

from contextlib import closing

from sqlalchemy import Connection, Table, delete, func, insert, select

from ..errors import ConflictError, InvalidRequestError
from ..settings import Settings
from .copying import Report, copy_files
from .database import migrated_database, open_database
from .files import Files
from .locks import sole_use
from .tables import api_keys, collections, orphan_files, schema, secrets


def move(target: Settings) -> Report:
    """Copy the catalogue in `target.data_dir` to the stores that `target` names. The folder is left whole."""
    if not target.database_url:
        raise InvalidRequestError("Name the new database in TEXTUREFIND_DATABASE_URL or --database-url.")
    source = target.model_copy(update={"database_url": None, "files_url": None})
    with migrated_database(source) as old, sole_use(source.data_dir), closing(open_database(target)) as new:
        new.migrate()
        with old.read() as reading, new.write("collections") as writing:
            if any(
                writing.scalar(select(func.count()).select_from(table)) for table in (collections, api_keys)
            ):
                raise ConflictError("The new database already holds collections or keys. Use an empty one.")
            report = Report()
            if target.files_url:
                report = copy_files(reading, Files(source.data_dir), Files(target.data_dir, target.files_url))
            writing.execute(delete(secrets))
            for table in schema.sorted_tables:
                if table is not orphan_files:
                    _copy_table(reading, writing, table)
    return report


def _copy_table(reading: Connection, writing: Connection, table: Table) -> None:
    for rows in reading.execute(select(table)).mappings().partitions(2000):
        writing.execute(insert(table), [dict(row) for row in rows])
    if "key" in table.c:
        counter = func.pg_get_serial_sequence(table.name, "key")
        writing.execute(select(func.setval(counter, func.coalesce(func.max(table.c.key), 0) + 1, False)))
