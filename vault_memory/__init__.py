"""A Markdown knowledge base that people and AI agents share.

The public surface is what this module exports, `vault_memory.errors`, and the result types in
`vault_memory.client.results`.
"""

import os

from vault_memory.client.api import Client
from vault_memory.client.connection import Connection as _Connection
from vault_memory.config.vaults import find_vault as _find_vault
from vault_memory.errors import VaultError
from vault_memory.model.release import VERSION as __version__

__all__ = ["Client", "VaultError", "__version__", "connect"]


def connect(path_or_url: str | os.PathLike[str] | None = None, token: str | None = None) -> Client:
    """A client of the vault in this folder, whose owner is started if need be; or of the one served at this URL.

    A URL needs a token. With no argument, the vault is found as the command line finds it.
    """
    if isinstance(path_or_url, str) and path_or_url.startswith(("http://", "https://")):
        return Client(_Connection.to_url(path_or_url, token, "python"))
    return Client(_Connection.to_folder(_find_vault(path_or_url), "python"))
