"""Back up, restore, check and move an installation."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import DataDir, settings_from
from .output import say

if TYPE_CHECKING:
    from ..storage.copying import Report


def backup(
    target: Annotated[Path, typer.Argument(file_okay=False, help="A new folder.")], data_dir: DataDir = None
) -> None:
    """Copy the catalogue as it is now. The service may keep running."""
    from ..catalogue.checks import row_faults
    from ..storage.backups import back_up

    _conclude(back_up(settings_from(data_dir=data_dir), target, row_faults), f"Backed up to {target}.")


def restore(
    source: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A backup.")],
    data_dir: DataDir = None,
) -> None:
    """Copy a backup into a new or empty data folder, checking each file."""
    from ..catalogue.checks import row_faults
    from ..storage import backups

    settings = settings_from(data_dir=data_dir)
    _conclude(backups.restore(source, settings, row_faults), f"Restored to {settings.data_dir}.")


def check(data_dir: DataDir = None) -> None:
    """Check every row, vector and file. The service may keep running."""
    from ..catalogue import checks

    faults = checks.check(settings_from(data_dir=data_dir))
    for line in faults or ["No faults found."]:
        say(line)
    raise typer.Exit(bool(faults))


def move(
    data_dir: DataDir = None,
    database_url: Annotated[
        str | None, typer.Option(envvar="TEXTUREFIND_DATABASE_URL", help="An empty PostgreSQL database.")
    ] = None,
    files_url: Annotated[
        str | None, typer.Option(envvar="TEXTUREFIND_FILES_URL", help="Such as s3://bucket/prefix.")
    ] = None,
) -> None:
    """Copy a stopped SQLite installation to PostgreSQL and S3, vectors and keys included."""
    from ..storage import moving

    report = moving.move(settings_from(data_dir=data_dir, database_url=database_url, files_url=files_url))
    _conclude(report, "Moved. Start the service with the same database and files URLs.")


def _conclude(report: "Report", outcome: str) -> None:
    for line in (*report.notes, *report.faults):
        say(line)
    say(f"{outcome} Faults: {len(report.faults)}. All else is whole." if report.faults else outcome)
    raise typer.Exit(bool(report.faults))
