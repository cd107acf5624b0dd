"""Upload a folder as a series of small ZIP imports, skipping what the collection already has."""

import hashlib
import os
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..client import ApiError, Client
from ..errors import InvalidRequestError, UnavailableError
from ..imaging.folders import pictures_in
from ..schemas import Failure, Image, Job
from ..transfer.batches import batches
from ..transfer.listing import Listing, decoded_name
from ..transfer.manifest import MANIFEST_FILE, Manifest, ManifestImage, ManifestMaterial
from ..transfer.plan import Entry, make_plan

_FILES_A_BATCH = 96
_BYTES_A_BATCH = 100_000_000
_BATCHES_AHEAD = 2


@dataclass
class Outcome:
    """What an import did."""

    added: int = 0
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Failure] = field(default_factory=list)

    def include(self, job: Job) -> None:
        """Add a finished job's results. One that did not finish its files is an error."""
        self.added += job.added
        self.failures += job.failures
        self.warnings += job.warnings
        if job.state != "done":
            raise UnavailableError(f"{job.error or 'The import was cancelled.'} Run it again to go on.")


class FolderImport:
    """The server works on one batch while the next is sent."""

    def __init__(
        self,
        client: Client,
        collection: str,
        folder: Path,
        sheet: Path | None = None,
        encoding: str | None = None,
    ) -> None:
        self._client, self._collection = client, collection
        self._paths = pictures_in(folder)
        names = (path.relative_to(folder).as_posix() for path in self._paths)
        # Python keeps the bytes of a name that is not UTF-8 as surrogates, which are not printable.
        listing = Listing(
            [name if name.isprintable() else decoded_name(os.fsencode(name), encoding) for name in names]
        )
        self.plan = make_plan(
            listing, lambda file: self._paths[file.place].read_bytes(), sheet.read_bytes() if sheet else None
        )
        if not (self.plan.entries or self.plan.metadata or self.plan.failures):
            raise InvalidRequestError(f"{folder} holds no pictures.")
        self._outcome = Outcome(0, list(self.plan.failures), list(self.plan.warnings))

    def run(self, advance: Callable[[int], object]) -> Outcome:
        """Import, telling `advance` how many more files are dealt with. Ctrl-C cancels the jobs."""
        sent: deque[tuple[Job | None, int]] = deque()
        size = lambda entry: self._paths[entry.file.place].stat().st_size  # noqa: E731
        try:
            for batch in batches(
                self.plan.entries, size, most_items=_FILES_A_BATCH, most_bytes=_BYTES_A_BATCH
            ):
                sent.append((self._send(batch), len(batch)))
                while len(sent) > _BATCHES_AHEAD:
                    self._finish(*sent[0], advance)
                    sent.popleft()
            alone = self.plan.metadata_alone().items()
            sent.append(
                (self._start([ManifestMaterial(name=name, metadata=values) for name, values in alone], {}), 0)
            )
            while sent:
                self._finish(*sent[0], advance)
                sent.popleft()
        except KeyboardInterrupt:
            for job in (job for job, _ in sent if job):
                with suppress(ApiError):
                    self._client.cancel_job(job.id)
            raise
        return self._outcome

    def _send(self, batch: list[Entry]) -> Job | None:
        digests = {entry: digest for entry in batch if (digest := self._digest(entry))}
        stored = self._client.images(self._collection, sha256=list(digests.values())) if digests else []
        known = {(image.sha256, image.material, image.region): image for image in stored}
        materials: dict[str, ManifestMaterial] = {}
        new: dict[str, Path] = {}
        for entry, digest in digests.items():
            metadata = self.plan.metadata.get(entry.material, {})
            material = materials.setdefault(
                entry.material, ManifestMaterial(name=entry.material, metadata=metadata)
            )
            image = known.get((digest, entry.material, entry.region))
            if image is None or image.fault or not _agrees(entry, image):
                source, name = self._paths[entry.file.place], entry.file.path
                if (
                    new.setdefault(name, source) != source
                ):  # Two names may differ only in how accents are coded.
                    new[name := f"{entry.file.place}/{name}"] = source
                material.images.append(
                    ManifestImage(
                        file=name,
                        region=entry.region,
                        filename=entry.filename,
                        role=entry.role,
                        mark=entry.mark,
                    )
                )
        return self._start([each for each in materials.values() if each.images or each.metadata], new)

    def _start(self, wanted: list[ManifestMaterial], new: dict[str, Path]) -> Job | None:
        if not wanted:
            return None
        with tempfile.TemporaryDirectory() as folder:
            with zipfile.ZipFile(path := Path(folder) / "batch.zip", "w", strict_timestamps=False) as archive:
                archive.writestr(MANIFEST_FILE, Manifest(materials=wanted).model_dump_json())
                for name, source in new.items():
                    archive.write(source, name)
            return self._client.start_import(self._collection, path)

    def _digest(self, entry: Entry) -> str | None:
        try:
            with self._paths[entry.file.place].open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            self._outcome.failures.append(
                Failure(file=entry.file.path, code="unreadable", detail=f"{error.strerror}.")
            )
            return None

    def _finish(self, job: Job | None, files: int, advance: Callable[[int], object]) -> None:
        shown = 0

        def show(now: Job) -> None:
            nonlocal shown
            done = files * now.processed // now.total
            advance(done - shown)
            shown = done

        if job:
            self._outcome.include(self._client.wait(job, show))
        advance(files - shown)


def _agrees(entry: Entry, image: Image) -> bool:
    """Whether a stored image already has the role and the mark that an entry gives it, if any."""
    return entry.role in (None, image.role if image.role_chosen else None) and entry.mark in (
        None,
        image.mark,
    )
