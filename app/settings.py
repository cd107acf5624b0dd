"""Settings of a server or worker. Each is also a `TEXTUREFIND_*` variable."""

import ipaddress
from pathlib import Path
from typing import Annotated

from pydantic import Field, IPvAnyNetwork, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from .cores import available_cores

DEFAULT_DESCRIPTORS = (
    "robust",
    "classic",
    "car2d_kl",
    "car3d_kl",
    "gmrf_kl",
    "gabor_rgb",
    "opponent_gabor_norm",
    "lbp_rgb",
)


def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Settings(BaseSettings):
    """docs/operating.md describes each one."""

    model_config = SettingsConfigDict(env_prefix="TEXTUREFIND_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("texturefind-data")
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_key: SecretStr | None = None
    descriptors: Annotated[tuple[str, ...], NoDecode] = Field(DEFAULT_DESCRIPTORS, min_length=1)
    database_url: SecretStr | None = None
    read_database_url: SecretStr | None = None
    files_url: str | None = Field(None, pattern="^s3://.+")
    threads: int = Field(default_factory=available_cores, ge=1)
    run_jobs: bool = True
    lease_seconds: float = Field(30, gt=0)
    most_requests: int = Field(128, ge=1)
    most_upload_mb: int = Field(200, ge=1)
    most_zip_mb: int = Field(10_000, ge=1)
    public_url: str | None = Field(None, pattern="^https?://[^/?#]+[^?#]*$")
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode] = ()
    public_rate: int = Field(1200, ge=1)
    customer_rate: int = Field(120, ge=1)
    customer_upload_mb: int = Field(12, ge=1)

    @field_validator("descriptors", "trusted_proxies", mode="before")
    @classmethod
    def _split(cls, names: object) -> object:
        return tuple(dict.fromkeys(names.replace(",", " ").split())) if isinstance(names, str) else names
