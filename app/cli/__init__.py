"""The `texturefind` command. Each module imports what is slow to load only when it runs."""

import sys
from collections.abc import Callable

import typer

from ..errors import TexturefindError
from . import (
    backups,
    boundaries,
    collections,
    demo,
    describe,
    evaluate,
    exports,
    fit,
    fit_boundaries,
    fit_confidence,
    fit_priors,
    history,
    identify,
    images,
    imports,
    jobs,
    keys,
    materials,
    prepare,
    search,
    serve,
)

cli = typer.Typer(
    help="Which material is in this photo?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Start": [serve.serve, demo.demo],
    "Search": [search.search, identify.identify, search.similar, search.duplicates, history.searches],
    "Catalogue": [imports.import_, imports.undo, exports.export],
    "Study": [
        describe.descriptors,
        describe.describe,
        describe.compare,
        describe.preview,
        boundaries.boundaries,
        evaluate.evaluate,
    ],
    "Operate": [
        prepare.prepare,
        serve.status,
        serve.worker,
        backups.backup,
        backups.restore,
        backups.check,
        backups.move,
    ],
    "Refit": [fit.fit, fit_confidence.fit_confidence, fit_priors.fit_priors, fit_boundaries.fit_boundaries],
}
for _panel, _commands in _PANELS.items():
    for _command in _commands:
        cli.command(_command.__name__.strip("_").replace("_", "-"), rich_help_panel=_panel)(_command)
for _group in (collections, materials, images, jobs):
    cli.add_typer(_group.commands, rich_help_panel="Catalogue", no_args_is_help=True)
cli.add_typer(keys.commands, rich_help_panel="Operate", no_args_is_help=True)


def main() -> None:
    """Run the command, and turn an error that the user can cure into one line."""
    try:
        cli()
    except (TexturefindError, OSError) as error:
        sys.exit(f"Error: {error}")
