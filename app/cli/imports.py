"""`import` and `undo`: show the service's plan, send the pictures that it lacks, and follow the job."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from ..client import ApiError, Client
from ..errors import InvalidRequestError, UnavailableError
from ..limits import MAX_MANIFEST_ROWS, MAX_SHOTS
from ..schemas import Plan
from .options import Collection, Descriptors, Key, Url, Yes, settings_from
from .output import progress_bar, say
from .plans import print_notes, print_plan

_Item = TypeVar("_Item")
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the plan, and change nothing.")]
_Patterns = list[str] | None
_CHANGES_SHOWN = 40
_BYTES_A_REQUEST = 16_000_000


def import_(
    collection: Collection,
    source: Annotated[Path, typer.Argument(exists=True, help="A folder, a ZIP, or a sheet alone.")],
    manifest: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A CSV or .xlsx, if it is not in the source."),
    ] = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Also remove the materials that the source no longer has.")
    ] = False,
    dry_run: _DryRun = False,
    yes: Yes = False,
    allow_removals: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="Let a sync remove so many, however large a share that is."),
    ] = 0,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADING=USE", help="name, key, picture, field, list or ignore."),
    ] = None,
    include: Annotated[
        _Patterns, typer.Option(metavar="PATTERN", help="Only files that match, such as '*.jpg'.")
    ] = None,
    exclude: Annotated[_Patterns, typer.Option(metavar="PATTERN", help="No files that match.")] = None,
    material: Annotated[str | None, typer.Option(help="Take all the pictures for this one material.")] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The code page of file names that are not Unicode, such as cp850.")
    ] = None,
    descriptors: Descriptors = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Make a collection hold what a folder, a ZIP or a sheet does. It is created if need be.

    Only new pictures are sent. Ctrl-C cancels, and running it again goes on. A failed file exits 1.
    """
    from ..transfer.inventory import Inventory
    from ..transfer.local.digests import Digests
    from ..transfer.local.downloads import Downloads
    from ..transfer.local.files import LocalFiles

    if sync and not dry_run:
        _require_consent(yes)
    choices: dict[str, Any] = {
        "sync": sync,
        "allow_removals": allow_removals,
        "columns": dict(map(_column_use, column or ())),
        "include": include,
        "exclude": exclude,
        "material": material,
        "shown": MAX_MANIFEST_ROWS if dry_run else _CHANGES_SHOWN,
    }
    with Client(url, key) as client, ExitStack() as stack:
        digests, most_bytes = stack.enter_context(closing(Digests())), settings_from().most_upload_mb * 10**6
        files, downloads = (
            LocalFiles(source, manifest, encoding, digests, most_bytes, stack),
            Downloads(digests, most_bytes, stack),
        )
        inventory = Inventory(
            files=[files.entry(file) for file in _counted("Reading", files.files, len(files.files))]
        )
        stack.enter_context(_provisional(client, collection, descriptors))
        _await_imports(client, collection)
        plan = client.create_plan(
            collection, manifest=files.sheet, listing=inventory.model_dump_json().encode(), **choices
        )
        stack.callback(_discard, client, collection, plan.id)
        if plan.downloads:
            inventory.urls = list(
                _counted("Downloading", downloads.entries(plan.downloads), len(plan.downloads))
            )
            plan = client.update_plan(
                collection, plan.id, listing=inventory.model_dump_json().encode(), **choices
            )
        if _review(plan, dry_run=dry_run, ask=sync and not yes):
            _send(client, collection, plan, lambda digest: files.content(digest) or downloads.content(digest))
            _run(client, collection, plan, downloads.clear)


def undo(
    collection: Collection, dry_run: _DryRun = False, yes: Yes = False, url: Url = None, key: Key = None
) -> None:
    """Take back the last import that changed a collection. Run it again to redo that."""
    if not dry_run:
        _require_consent(yes)
    with Client(url, key) as client, ExitStack() as stack:
        _await_imports(client, collection)
        plan = client.create_plan(
            collection, undo=True, shown=MAX_MANIFEST_ROWS if dry_run else _CHANGES_SHOWN
        )
        stack.callback(_discard, client, collection, plan.id)
        if _review(plan, dry_run=dry_run, ask=not yes):
            _run(client, collection, plan)


def _require_consent(yes: bool) -> None:
    if not (yes or sys.stdin.isatty()):
        raise InvalidRequestError("This can remove materials, and there is no terminal to ask on. Add --yes.")


def _column_use(option: str) -> tuple[str, str]:
    heading, equals, use = option.rpartition("=")
    if not equals:
        raise InvalidRequestError(f"--column takes HEADING=USE, such as '{option}=name'.")
    return heading, use.strip().lower()


def _counted(title: str, items: Iterable[_Item], total: int) -> Iterator[_Item]:
    if total:
        with progress_bar() as bar:
            yield from bar.track(items, total, description=title)


@contextmanager
def _provisional(client: Client, collection: str, descriptors: Sequence[str] | None) -> Iterator[None]:
    """Create the collection if need be, and delete it again if no import is started."""
    is_new = collection not in (each.name for each in client.collections())
    client.ensure_collection(collection, descriptors)
    try:
        yield
    finally:
        with suppress(ApiError):
            if is_new and not client.collection(collection).images and not any(client.jobs(collection)):
                client.delete_collection(collection)


def _await_imports(client: Client, collection: str) -> None:
    for job in client.jobs(collection, unfinished=True):
        if job.kind == "import":
            say("Waiting for an earlier import to end.")
            client.wait(job)


def _discard(client: Client, collection: str, plan_id: str) -> None:
    """A plan that was interrupted stays, so that the next run need not send its pictures again."""
    if not isinstance(sys.exception(), KeyboardInterrupt | ApiError):
        with suppress(ApiError):
            client.discard_plan(collection, plan_id)


def _review(plan: Plan, *, dry_run: bool, ask: bool) -> bool:
    """Print a plan, and say whether to start it."""
    print_plan(plan)
    if dry_run or plan.refusal or ask:
        print_notes(plan.warnings, plan.failures)
    if plan.refusal:
        option = f" (--allow-removals {plan.summary.removed})" if plan.too_many_removals else ""
        raise InvalidRequestError(f"Nothing was imported. {plan.refusal}{option}")
    if dry_run:
        say("This was a dry run, so nothing has changed.")
    elif ask and plan.changes:
        typer.confirm("Go ahead?", abort=True)
    return not dry_run


def _send(client: Client, collection: str, plan: Plan, read: Callable[[str], bytes | None]) -> None:
    from ..transfer.batches import batches

    contents = (content or b"" for content in map(read, _counted("Sending", plan.missing, len(plan.missing))))
    for batch in batches(contents, len, most_items=MAX_SHOTS, most_size=_BYTES_A_REQUEST):
        client.send_pictures(collection, plan.id, *batch)


def _run(client: Client, collection: str, plan: Plan, started: Callable[[], None] = lambda: None) -> None:
    job = client.start_plan(collection, plan.id)
    started()
    try:
        with progress_bar() as bar:
            task = bar.add_task("Importing", total=job.total)
            job = client.wait(job, lambda now: bar.update(task, completed=now.processed))
    except KeyboardInterrupt:
        client.cancel_job(job.id)
        raise
    print_notes(job.warnings, job.failures)
    if job.state != "done":
        raise UnavailableError(f"{job.error or 'The import was cancelled.'} Run it again to go on.")
    after = client.collection(collection)
    say(
        f"Added {job.added}, failed {job.failed}. "
        f"{after.name} has {after.images} images of {after.materials} materials."
    )
    raise typer.Exit(bool(job.failed))
