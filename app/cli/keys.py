"""`texturefind keys`. These work on the database itself, so they need no key, and work while it serves."""

from typing import Annotated

import typer

from ..catalogue.metadata import parse_object
from ..schemas import Grant
from .options import DataDir, settings_from
from .output import print_table

commands = typer.Typer(name="keys", help="Add, list and revoke API keys.")


@commands.command()
def add(
    name: Annotated[str, typer.Argument(help="Whose it is, or what it is for.")],
    read_only: Annotated[bool, typer.Option("--read-only", help="It may search and browse only.")] = False,
    collections: Annotated[
        list[str] | None, typer.Option("--collection", help="Limit it to this one. Repeatable.")
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="It may only search, and be printed in a page.")
    ] = False,
    origins: Annotated[
        list[str] | None,
        typer.Option("--origin", metavar="URL", help="A site that may use a public key. Repeatable."),
    ] = None,
    fields: Annotated[
        list[str] | None, typer.Option("--field", help="A field that a public key sees. Repeatable.")
    ] = None,
    wanted: Annotated[
        str | None, typer.Option("--filter", metavar="JSON", help="A public key finds only what passes this.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Make a key and print it. From then on the service needs a key, on loopback too."""
    from ..access.keys import add_key, list_keys
    from ..catalogue import filters
    from ..storage.database import migrated_database

    filters.check(conditions := parse_object(wanted or "{}", "filter"))
    grant = Grant.model_construct(
        collections=collections or [],
        public=public,
        origins=origins or [],
        fields=fields or [],
        filter=conditions,
    )
    with migrated_database(settings := settings_from(data_dir=data_dir), create=True) as database:
        print(add_key(database, name=name, can_write=not read_only, grant=grant))
        if public and not (
            settings.api_key or any(key.can_write and not key.revoked for key in list_keys(database))
        ):
            typer.echo(
                "The service now needs a key from you too. If you have none, run: texturefind keys add owner",
                err=True,
            )


@commands.command("list")
def list_all(data_dir: DataDir = None) -> None:
    """List the keys, and what each may do."""
    from ..access.keys import list_keys
    from ..storage.database import migrated_database

    with migrated_database(settings_from(data_dir=data_dir)) as database:
        rows = [
            (
                key.name,
                "revoked"
                if key.revoked
                else "public"
                if key.public
                else "read-write"
                if key.can_write
                else "read-only",
                key.created.date(),
                key.collections or "all",
                key.origins,
                key.fields,
            )
            for key in list_keys(database)
        ]
    print_table(["name", "access", "created", "collections", "origins", "fields"], rows)


@commands.command()
def revoke(name: str, data_dir: DataDir = None) -> None:
    """Shut a key out at once."""
    from ..access.keys import revoke_key
    from ..storage.database import migrated_database

    with migrated_database(settings_from(data_dir=data_dir)) as database:
        revoke_key(database, name=name)
