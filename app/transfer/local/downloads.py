"""Download the pictures that a sheet names by URL. Only the command does this, never the service."""

import hashlib
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import httpx

from ...caches import cache_folder
from ...errors import TexturefindError, TooLargeError, UnavailableError
from ...schemas import Failure
from ..inventory import Entry
from .digests import Digests, Remembered

_AT_ONCE = 6
_BATCH = 500
_PAUSES = (0.5, 2, 6)
"""Seconds before each retry."""
_LONGEST_PAUSE = 30
_MAX_SECONDS = 300
_GIVE_UP_AFTER = 12
"""A host that has failed this many downloads in a row, retries and all, is not asked again."""
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class _DownloadError(TexturefindError):
    code = "download_failed"


class Downloads:
    """Files stay in the cache folder until `clear`, so that a dry run does not fetch them in vain."""

    def __init__(self, digests: Digests, most_bytes: int, stack: ExitStack) -> None:
        self._digests, self._most_bytes = digests, most_bytes
        self._urls: dict[str, str] = {}
        self._failures: dict[str, int] = {}
        self._folder = cache_folder() / "downloads"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        headers = {"User-Agent": f"texturefind/{version('texturefind')}"}
        self._http = stack.enter_context(httpx.Client(headers=headers, timeout=30, follow_redirects=True))

    def entries(self, urls: Sequence[str]) -> Iterator[Entry]:
        """Each URL's digest, or why it has none.

        One that was fetched before is only asked whether it changed.
        """
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for start in range(0, len(urls), _BATCH):
                batch = urls[start : start + _BATCH]
                for url, outcome in zip(
                    batch, pool.map(self._attempt, batch, [*map(self._digests.get, batch)]), strict=True
                ):
                    if isinstance(outcome, Failure):
                        yield Entry(url, "", outcome)
                        continue
                    self._digests.note(url, outcome)
                    self._urls[outcome.sha256] = url
                    yield Entry(url, outcome.sha256)

    def content(self, sha256: str) -> bytes | None:
        """The download with this digest. If only its digest was remembered, it is fetched again."""
        if sha256 in self._urls and not (self._folder / sha256).exists():
            self._attempt(self._urls[sha256], None)
        return (self._folder / sha256).read_bytes() if (self._folder / sha256).exists() else None

    def clear(self) -> None:
        """Delete this run's files, once the service has them."""
        for sha256 in self._urls:
            (self._folder / sha256).unlink(missing_ok=True)

    def _attempt(self, url: str, known: Remembered | None) -> Remembered | Failure:
        host = url.split("/")[2]
        try:
            if self._failures.get(host, 0) >= _GIVE_UP_AFTER:
                raise _DownloadError(f"{host} keeps failing, so it was not asked. Import again later.")
            outcome = self._retrying(url, known)
        except TexturefindError as error:
            self._failures[host] = self._failures.get(host, 0) + isinstance(error, UnavailableError)
            return Failure.of(url, error)
        self._failures[host] = 0
        return outcome

    def _retrying(self, url: str, known: Remembered | None) -> Remembered:
        for pause in (*_PAUSES, None):
            try:
                with self._http.stream(
                    "GET", url, headers=json.loads(known.version) if known else {}
                ) as reply:
                    if known and reply.status_code == httpx.codes.NOT_MODIFIED:
                        return known
                    if reply.is_success:
                        return self._save(reply)
                    if not (reply.is_server_error or reply.status_code in (408, 429)):
                        raise _DownloadError(f"Its server replied {reply.status_code}. Check the address.")
                    cause, asked = (
                        f"its server replied {reply.status_code}",
                        reply.headers.get("retry-after", ""),
                    )
            except (
                httpx.InvalidURL,
                httpx.UnsupportedProtocol,
                httpx.TooManyRedirects,
                UnicodeError,
            ) as error:
                raise _DownloadError(f"It cannot be fetched ({error}). Check the address.") from error
            except httpx.HTTPError as error:
                cause, asked = str(error) or type(error).__name__, ""
            if pause:
                time.sleep(min(_LONGEST_PAUSE, int(asked)) if asked.isdecimal() else pause)
        raise UnavailableError(f"It could not be downloaded: {cause}. Import again later.")

    def _save(self, reply: httpx.Response) -> Remembered:
        if reply.headers.get("content-type", "").startswith("text/html"):
            raise _DownloadError("Its server sent a web page, not a picture. Check the address.")
        digest, deadline = hashlib.sha256(), time.monotonic() + _MAX_SECONDS
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            with Path(scratch, "file").open("wb") as file:
                for piece in reply.iter_bytes():
                    if (
                        max(file.tell() + len(piece), int(reply.headers.get("content-length", 0)))
                        > self._most_bytes
                    ):
                        raise TooLargeError(f"It is over the limit of {self._most_bytes // 10**6} MB.")
                    if time.monotonic() > deadline:
                        raise UnavailableError(f"It took over {_MAX_SECONDS} seconds to download.")
                    digest.update(piece)
                    file.write(piece)
            Path(scratch, "file").replace(self._folder / digest.hexdigest())
        conditions = {
            asking: reply.headers[name] for name, asking in _VALIDATORS.items() if name in reply.headers
        }
        return Remembered(json.dumps(conditions), digest.hexdigest())
