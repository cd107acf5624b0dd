"""Arguments and options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError

from ..errors import InvalidRequestError

if TYPE_CHECKING:
    from ..settings import Settings

Url = Annotated[
    str | None,
    typer.Option(envvar="TEXTUREFIND_URL", show_default="http://127.0.0.1:8000", help="The service."),
]
Key = Annotated[str | None, typer.Option(envvar="TEXTUREFIND_API_KEY", help="Its key, if it needs one.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Collection = Annotated[str, typer.Argument(help="The collection's name.")]
Photo = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A picture file.")]
Out = Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")]
Region = Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Use only this part, in pixels.")]
Text = Annotated[str | None, typer.Option("--text", "-t", help="Words: a name, a key, details or a colour.")]
Count = Annotated[int, typer.Option("-k", "--k", help="How many materials.")]
Descriptor = Annotated[str | None, typer.Option(help="Default: the collection's first.")]
Descriptors = Annotated[list[str] | None, typer.Option("--descriptor", help="Repeat it for several.")]
Metric = Annotated[str | None, typer.Option(help="l1, l0.2, fc3, or the descriptor's own (the default).")]
Filter = Annotated[str | None, typer.Option("--filter", metavar="JSON", help='Such as \'{"kind": "tile"}\'.')]
Colour = Annotated[float | None, typer.Option(help="0: this pattern in any colour. 1: in this colour.")]
GroupBy = Annotated[str | None, typer.Option(metavar="FIELD", help="List only the best with each value.")]
Exact = Annotated[bool, typer.Option("--exact", help="Scan every vector.")]
DataDir = Annotated[
    Path | None,
    typer.Option(
        envvar="TEXTUREFIND_DATA_DIR",
        file_okay=False,
        show_default="texturefind-data",
        help="The data folder.",
    ),
]


def settings_from(**flags: Any) -> "Settings":
    """The settings, with the flags that were given in place of their variables."""
    from ..settings import Settings

    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidRequestError(f"TEXTUREFIND_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None
