"""Fetch the files of a published network, and check them."""

import hashlib
import io
import logging
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from ..errors import ModelUnavailableError

WEIGHTS = "model.safetensors"
Progress = Callable[[float], object]
"""Is told what share of a file has arrived."""
_log = logging.getLogger(__name__)


class ModelSettings(BaseSettings):
    """Where the networks' files are."""

    model_config = SettingsConfigDict(env_prefix="TEXTUREFIND_", env_ignore_empty=True)

    model_dir: Path | None = Field(None, description=f"A folder with DINOv2-small's {WEIGHTS}.")
    siglip_dir: Path | None = Field(None, description=f"A folder with SigLIP's {WEIGHTS} and tokenizer.json.")
    fit_dir: Path = Field(Path(__file__).with_name("values"), description="What `texturefind fit` wrote.")


@dataclass(frozen=True, kw_only=True)
class Published:
    """One revision of a repository on Hugging Face."""

    repository: str
    revision: str
    licence: str
    megabytes: int
    digests: dict[str, str]
    """The SHA-256 of each file that is needed."""
    setting: str
    """The field of `ModelSettings` that may name a folder with those files."""
    descriptor: str
    otherwise: str
    """How to do without it."""

    @contextmanager
    def file(self, name: str, progress: Progress | None = None) -> Iterator[Path]:
        """A checked file, from the user's folder if one is named, else from Hugging Face."""
        if folder := getattr(ModelSettings(), self.setting):
            yield self._checked(folder / name)
            return
        with tempfile.TemporaryDirectory() as scratch:
            try:
                path = self._checked(self.download(name, None, progress))
            except ModelUnavailableError:  # The hub's own cache may be damaged or read-only.
                path = self._checked(self.download(name, scratch, progress))
            yield path

    def download(self, name: str, folder: str | None = None, progress: Progress | None = None) -> Path:
        """Fetch a file into `folder`, or into the hub's own cache, unless it is there."""
        from huggingface_hub import hf_hub_download  # slow to import, and needed once

        _log.info("Fetching %s of %s (%d MB in all).", name, self.repository, self.megabytes)
        bar = _reporting_to(progress) if progress else None
        try:
            return Path(
                hf_hub_download(
                    self.repository, name, revision=self.revision, cache_dir=folder, tqdm_class=bar
                )
            )
        except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
            raise self._failure(
                f"`{self.descriptor}` needs {self.repository}, which cannot be fetched "
                f"({type(error).__name__})."
            ) from error

    def _checked(self, path: Path) -> Path:
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise self._failure(f"Cannot read {path}: {error.strerror}.") from error
        if digest != self.digests[path.name]:
            raise self._failure(f"{path} is damaged, or is not that of {self.repository}.")
        return path

    def _failure(self, cause: str) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"{cause} Download {' and '.join(self.digests)} from https://huggingface.co/{self.repository} "
            f"and set TEXTUREFIND_{self.setting.upper()} to that folder, or {self.otherwise}."
        )


def _reporting_to(progress: Progress) -> Any:
    """The hub tells of its progress only through a class of progress bars."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]
            self.arrived = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.arrived += n or 0
            progress(self.arrived / (self.total or float("inf")))

    return Bar
