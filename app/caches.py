"""The folder for what can be made again. Failing to write there is no error, and nothing read is trusted."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

_DIGEST_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """`TEXTUREFIND_CACHE_DIR`, or else `texturefind` in the user's own cache folder."""
    if chosen := os.environ.get("TEXTUREFIND_CACHE_DIR"):
        return Path(chosen)
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "texturefind"
    except RuntimeError:  # A container's user may have no home folder.
        return Path("/var/cache/texturefind")


def sealed(content: bytes) -> bytes:
    """`content` followed by its SHA-256 digest, so that damage can be detected."""
    return content + hashlib.sha256(content).digest()


def unsealed(data: bytes) -> bytes | None:
    """The inverse of `sealed`. None if the data has been damaged."""
    content, digest = data[:-_DIGEST_BYTES], data[-_DIGEST_BYTES:]
    return content if hashlib.sha256(content).digest() == digest else None


def load(path: Path) -> bytes | None:
    """What `save` stored there. None if it is missing, unreadable or damaged."""
    try:
        return unsealed(path.read_bytes())
    except OSError:
        return None


def save(path: Path, content: bytes) -> bool:
    """Store `content` atomically, and say whether that was possible."""
    partial = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(sealed(content))
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        return False
    return True
