"""Which collections on a Chroma server are this checkout's, and taking them along when it leaves the server."""

import logging
import secrets
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vault_memory.config.settings import VectorSettings
from vault_memory.errors import Unavailable
from vault_memory.vault.disk.staging import write_whole

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Collections:
    settings: VectorSettings
    prefix: str
    """It starts the name of each of this checkout's collections, and of no one else's."""


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: Literal[1] = 1
    # Not the checkout's id, which a copy of the vault on another computer has too.
    name: str = Field(default_factory=lambda: secrets.token_hex(12), pattern=r"^[0-9a-f]{24}$")
    server: VectorSettings = VectorSettings()
    """The settings of the server that was last used, without its key."""


def claim_collections(data: Path, settings: VectorSettings, before: VectorSettings) -> Collections | None:
    """None if the settings name no server. If the checkout used another, that is asked once to drop its collections.

    `before` are the settings that were in force until now, which may hold that server's key.
    """
    file = data / "chroma-server.json"
    try:
        record = _Record.model_validate_json(file.read_bytes())
    except FileNotFoundError:
        record = _Record()
    except ValidationError as error:
        if any(fault["loc"] == ("format",) for fault in error.errors()):
            raise Unavailable(f"{file} was written by a newer vault-memory, and is untouched. Upgrade") from None
        record = _Record()
    prefix = f"vault-memory-{record.name}-"
    server = settings.model_copy(update={"key": None}) if _is_storable(settings.url) else VectorSettings()
    if server != record.server:
        if record.server.url:
            # A key goes only to the address that it was given with.
            key = next((one.key for one in (before, settings) if one.url == record.server.url), None)
            _leave(record.server.model_copy(update={"key": key}), prefix)
        record.server = server
        write_whole(file, record.model_dump_json().encode())
    return Collections(settings, prefix) if settings.url else None


def _is_storable(url: str | None) -> bool:
    """Whether the URL may be stored. One with a login or a query is never used, and may hold a secret."""
    return bool(url and {"@", "?"}.isdisjoint(url))


def _leave(settings: VectorSettings, prefix: str) -> None:
    from vault_memory.index.chroma_server import ChromaServer

    try:
        with closing(ChromaServer(settings)) as server:
            server.drop_collections(prefix)
    except Unavailable as error:
        log.warning("Any collection named %s* stays on the former server; delete it there. %s", prefix, error.message)
