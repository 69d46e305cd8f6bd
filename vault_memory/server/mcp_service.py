"""MCP's tools and resources for one connection, in wire form, whatever the transport."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from vault_memory.client.manifest import DEFAULT_TOOLSETS, tools, toolsets_in
from vault_memory.client.mcp_texts import GUIDE_URI, NOTE_URI, TEMPLATES
from vault_memory.client.stdio import tool_result
from vault_memory.errors import Forbidden, InvalidArgument, NotFound, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.limits import MCP_RESULT_BYTES
from vault_memory.operations.dispatch import call
from vault_memory.operations.fitting import clipped, to_json
from vault_memory.operations.table import OPERATIONS
from vault_memory.vault.vault import Vault

MCP_SERVICE = "vault_memory.mcp"
"""The key of a request's service in its ASGI scope."""
_MARKDOWN = {"mimeType": "text/markdown"}
_GUIDE = {"uri": GUIDE_URI, "name": "guide", "description": "How to use this vault well", **_MARKDOWN}


@dataclass(frozen=True)
class McpService:
    vault: Vault
    caller: Caller
    toolsets: list[str]

    @staticmethod
    def for_connection(vault: Vault, caller: Caller, options: Mapping[str, Any]) -> "McpService":
        read_only = str(options.get("readOnly", "false")).lower()
        if read_only not in ("true", "false"):
            raise InvalidArgument("readOnly must be true or false.")
        caller = replace(caller, role="read" if read_only == "true" else caller.role, result_bytes=MCP_RESULT_BYTES)
        return McpService(vault, caller, toolsets_in(str(options.get("tools", DEFAULT_TOOLSETS))))

    def answer(self, method: str, params: Mapping[str, Any]) -> dict[str, Any]:
        """A tool's failure is a result. Any other raises VaultError."""
        match method:
            case "tools/call":
                return self._call(str(params.get("name")), params.get("arguments"))
            case "tools/list":
                return {"tools": tools(self.toolsets, read_only=self.caller.role == "read")}
            case "resources/list":
                return self._resources(params.get("cursor"))
            case "resources/templates/list":
                return {"resourceTemplates": TEMPLATES}
            case "resources/read":
                uri = str(params.get("uri"))
                return {"contents": [{"uri": uri, "text": self._resource(uri), **_MARKDOWN}]}
        raise NotFound(f"There is no MCP method {method!a}.")

    def _call(self, name: str, arguments: object) -> dict[str, Any]:
        try:
            if (operation := OPERATIONS.get(name)) and operation.toolset not in self.toolsets:
                step = (
                    f"Add the toolset {operation.toolset} to --tools." if operation.toolset else "Use the CLI or REST."
                )
                raise Forbidden(f"{name} is not among this connection's tools. {step}")
            result = call(self.vault, self.caller, name, {} if arguments is None else arguments)
        except VaultError as error:
            result = error.to_wire()
        if len((text := to_json(result)).encode(errors="replace")) > MCP_RESULT_BYTES:
            text = to_json(result := clipped(result, MCP_RESULT_BYTES))
        return tool_result(result, text)

    def _resources(self, cursor: object) -> dict[str, Any]:
        page = call(self.vault, self.caller, "memory_list", {"recursive": True, "limit": 200, "offset": cursor})
        notes = [{"uri": NOTE_URI + quote(d["path"]), "name": d["title"], **_MARKDOWN} for d in page["documents"]]
        more = {"nextCursor": str(page["nextOffset"])} if "nextOffset" in page else {}
        return {"resources": ([] if cursor else [_GUIDE]) + notes, **more}

    def _resource(self, uri: str) -> str:
        if uri == GUIDE_URI:
            return Path(__file__).with_name("guide.md").read_text(encoding="utf-8")
        if not uri.startswith(f"{NOTE_URI}/"):
            raise NotFound(f"There is no resource {uri[:200]!a}. A note is {NOTE_URI}/<path>.")
        whole = replace(self.caller, result_bytes=None)
        return str(call(self.vault, whole, "memory_read", {"path": unquote(uri.removeprefix(NOTE_URI))})["content"])
