"""A Markdown knowledge base that people and AI agents share.

The public surface is what this module exports, `vault_memory.errors`, `vault_memory.langchain`, and the result types in
`vault_memory.client.results`.
"""

import os
from typing import TYPE_CHECKING

from vault_memory.errors import VaultError
from vault_memory.model.release import VERSION as __version__

if TYPE_CHECKING:
    from vault_memory.client.api import Client
else:

    def __getattr__(name: str) -> type:
        """The typed client is loaded on first use, since the commands and the hook start without it."""
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from vault_memory.client.api import Client

        return Client


__all__ = ["Client", "VaultError", "__version__", "connect"]


def connect(
    path_or_url: str | os.PathLike[str] | None = None,
    token: str | None = None,
    *,
    cacert: str | os.PathLike[str] | None = None,
) -> "Client":
    """A client of the vault in this folder, whose owner is started if need be; or of the one served at this URL.

    A URL needs a token, and `cacert` names the file of a certificate that the system does not trust. What is left out
    is found as the command line finds it.
    """
    from vault_memory.client.api import Client
    from vault_memory.client.connection import URL_VARIABLE, Connection
    from vault_memory.config.vaults import find_vault

    if path_or_url is None and (url := os.environ.get(URL_VARIABLE)):
        return Client(Connection.to_url(url, token, "python", cacert))
    if isinstance(path_or_url, str) and path_or_url.startswith(("http://", "https://")):
        return Client(Connection.to_url(path_or_url, token, "python", cacert))
    return Client(Connection.to_folder(find_vault(path_or_url), "python"))
