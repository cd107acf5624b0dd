"""Keys."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from .common import Metadata, Request

_MAX_ENTRIES = 200


class Grant(BaseModel):
    """How a key is limited."""

    collections: list[str] = Field([], max_length=_MAX_ENTRIES, description="Empty: all, and the keys too.")
    public: bool = Field(False, description="It may only search, and is safe to print in a page.")
    origins: list[str] = Field(
        [], max_length=_MAX_ENTRIES, description="The sites that may use a public key."
    )
    fields: list[str] = Field([], max_length=_MAX_ENTRIES, description="The metadata that a public key sees.")
    filter: Metadata | None = Field(None, description="A public key finds only the materials that pass it.")


class KeyCreate(Grant, Request):
    """A new key."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "name": "website",
                    "public": True,
                    "collections": ["tiles"],
                    "origins": ["https://shop.example"],
                    "fields": ["price"],
                }
            ]
        }
    )

    name: str
    read_only: bool = False


class Key(Grant):
    """A key's rights."""

    name: str
    can_write: bool
    revoked: bool
    created: datetime
    key: str | None = Field(
        description="The key itself: always for a public one, and otherwise only as it is made."
    )
