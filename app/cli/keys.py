"""`texturefind keys`. These work on the database itself, so they need no key, and work while it serves."""

from typing import Annotated

import typer

from .options import DataDir, settings_from
from .output import print_table

commands = typer.Typer(name="keys", help="Add, list and revoke API keys.")


@commands.command()
def add(
    name: Annotated[str, typer.Argument(help="Whose it is, or what it is for.")],
    read_only: Annotated[bool, typer.Option("--read-only", help="It may search and browse only.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Make a key and print it, once. From then on the service needs a key, on loopback too."""
    from ..access.keys import add_key
    from ..storage.database import migrated_database

    with migrated_database(settings_from(data_dir=data_dir), create=True) as database:
        print(add_key(database, name=name, can_write=not read_only))


@commands.command("list")
def list_all(data_dir: DataDir = None) -> None:
    """List the keys' names."""
    from ..access.keys import list_keys
    from ..storage.database import migrated_database

    with migrated_database(settings_from(data_dir=data_dir)) as database:
        rows = [
            (
                key.name,
                "revoked" if key.revoked else "read-write" if key.can_write else "read-only",
                key.created.date(),
            )
            for key in list_keys(database)
        ]
    print_table(["name", "access", "created"], rows)


@commands.command()
def revoke(name: str, data_dir: DataDir = None) -> None:
    """Shut a key out at once."""
    from ..access.keys import revoke_key
    from ..storage.database import migrated_database

    with migrated_database(settings_from(data_dir=data_dir)) as database:
        revoke_key(database, name=name)
