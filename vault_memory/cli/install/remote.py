"""A served vault, as each client's settings name it."""

import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode, urlsplit

from vault_memory.client.agent_clients import AgentClient
from vault_memory.client.agent_entries import TOKEN_VARIABLE, http_entry, program_entry, tool_options
from vault_memory.client.http_line import RemoteVault
from vault_memory.client.manifest import toolsets_in
from vault_memory.errors import InvalidArgument
from vault_memory.llm.calling import is_this_computer

_WITH_TOOLSETS = re.compile(r"(.+://.+)/mcp/([a-z,]+)")
"""An address with its toolsets in the path, as `serve` prints it for a connector."""


@dataclass(frozen=True)
class Served:
    url: str
    """The server's own address, without `/mcp`."""
    token: str | None = field(default=None, repr=False)
    """Without a token, the client signs in by OAuth."""
    cacert: str | None = None

    @staticmethod
    def checked(url: str, token: str | None, cacert: str | None) -> "Served":
        """The address may end in `/mcp`. The server is not contacted."""
        token, cacert = token and token.strip(), cacert and os.path.abspath(os.path.expanduser(cacert))
        served = Served(RemoteVault.checked(url.strip(), token, cacert).url.removesuffix("/mcp"), token or None, cacert)
        if re.search(r"[\s$?#]", served.url):
            raise InvalidArgument("The URL must be a server's address alone, such as https://HOST:8765.")
        if found := _WITH_TOOLSETS.fullmatch(served.url):
            raise InvalidArgument(
                f"Give the server's address and its toolsets apart: --url {found[1]} --tools {found[2]}"
            )
        if not token and (cacert or served.is_unencrypted):
            raise InvalidArgument(
                "Clients sign in by OAuth only over https, with a certificate that they trust. Serve the vault so, or"
                f" give a token as ${TOKEN_VARIABLE} or with `--token -`."
            )
        return served

    @property
    def is_unencrypted(self) -> bool:
        """Whether calls would cross a network in the clear."""
        address = urlsplit(self.url)
        return address.scheme == "http" and not is_this_computer(address)

    def entry(self, client: AgentClient, tools: str | None, *, read_only: bool, is_shared: bool) -> dict[str, Any]:
        """In a file that `is_shared`, it names the token's variable and not the token.

        The client gets our relay, `mcp --url`, if it takes no URL, no certificate, or no variable in a header.
        """
        by_variable = bool(self.token) and is_shared
        if client.url_key and not self.cacert and not (by_variable and client.variable is None):
            options = {"tools": tools and ",".join(toolsets_in(tools)), "readOnly": "true" * read_only}
            query = urlencode({name: value for name, value in options.items() if value}, safe=",")
            address = f"{self.url}/mcp?{query}".removesuffix("?")
            return http_entry(client, address, self.token, by_variable=by_variable)
        arguments = ["--url", self.url, *(["--cacert", self.cacert] if self.cacert else [])]
        entry = program_entry(client, [*arguments, *tool_options(tools, read_only=read_only)], variables={})
        if not by_variable:
            return entry | {"env": {TOKEN_VARIABLE: self.token}}
        if client.syntax == "toml":
            return entry | {"env_vars": [TOKEN_VARIABLE]}
        return entry | ({"env": {TOKEN_VARIABLE: client.variable.format(TOKEN_VARIABLE)}} if client.variable else {})
