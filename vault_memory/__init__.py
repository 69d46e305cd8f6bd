"""A Markdown knowledge base that people and AI agents share.

The public surface is what this module exports, `vault_memory.errors`, `vault_memory.langchain`, and the result types in
`vault_memory.client.results`.
"""

import os

from vault_memory.model.release import VERSION as __version__

# The commands and the hook start without `typing`, which takes as long to import as Python does to start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from vault_memory import errors as errors
    from vault_memory.client.api import Client
    from vault_memory.errors import VaultError
else:

    def __getattr__(name: str) -> object:
        """The typed client and the errors are loaded on first use."""
        from importlib import import_module

        if name == "errors":
            return import_module("vault_memory.errors")
        if module := {"Client": "vault_memory.client.api", "VaultError": "vault_memory.errors"}.get(name):
            return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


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
