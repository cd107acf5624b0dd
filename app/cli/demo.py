"""Show a newcomer a search that works."""

import logging
import threading
from pathlib import Path
from typing import Annotated

import typer

from ..client import ApiError, Client
from ..errors import TexturefindError
from ..schemas import Findings
from .options import DataDir, Key, Url, settings_from
from .output import print_table, say


def demo(
    save: Annotated[
        Path | None, typer.Option(file_okay=False, help="Also save the sample photos in this folder.")
    ] = None,
    data_dir: DataDir = None,
    port: Annotated[int | None, typer.Option(envvar="TEXTUREFIND_PORT", show_default="8000")] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Fill a collection with generated materials, and search it with sample photos.

    It uses the service that is running. If there is none, it starts one, which serves until Ctrl-C.
    """
    settings = settings_from(data_dir=data_dir, port=port, host="127.0.0.1", api_key=key)
    address = url or f"http://127.0.0.1:{settings.port}"
    with Client(address, key) as client:
        if url or _answers(client):
            _tour(client, address, save)
            return
        from ..api import observe, server

        say(
            f"Nothing answers at {address}, so the service starts here, with its data in {settings.data_dir}."
        )
        observe.start_logging()
        observe.log.setLevel(logging.WARNING)  # A line for each request would bury the results.
        tour = threading.Thread(target=_tour_once_up, args=(client, address, save), daemon=True)
        server.serve(settings, listening=tour.start)


def _answers(client: Client) -> bool:
    try:
        client.health()
    except ApiError as error:
        if error.code != "unreachable":
            raise
        return False
    return True


def _tour_once_up(client: Client, address: str, save: Path | None) -> None:
    try:
        _tour(client, address, save)
    except (TexturefindError, OSError) as error:
        say(f"Error: {error}")
    say("Ctrl-C stops the service; texturefind serve starts it again.")


def _tour(client: Client, address: str, save: Path | None) -> None:
    made = client.demo()
    if made.collection is None:
        say("Generating materials…")
        made = client.make_demo()
    collection = client.collection(str(made.collection))
    rows = []
    for sample in made.samples:
        photo = client.demo_sample(sample.name)
        if save:
            save.mkdir(parents=True, exist_ok=True)
            (save / f"demo-{sample.name}.jpg").write_bytes(photo)
        if len(sample.materials) > 1:
            found = [_best(region) for region in client.identify(collection.name, photo).regions]
        else:
            found = [_best(client.search(collection.name, photo))]
        rows.append((sample.name, sorted(sample.materials) or "none of these materials", sorted(set(found))))
    say(
        f"The collection {collection.name!r} has {collection.materials} materials. "
        "Their pictures are generated, and these photos of them are simulated:"
    )
    print_table(["photo", "shows", "found"], rows)
    say(f"Open {address} to try them, or a photo of your own.")


def _best(ranking: Findings) -> str:
    return (
        ranking.results[0].material if ranking.results and ranking.verdict != "absent" else "nothing like it"
    )
