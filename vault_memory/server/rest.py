"""The REST API: a loop over the operation table."""

import json
import re
from functools import partial
from typing import Any

from flask import Blueprint, Response, request
from werkzeug.routing import PathConverter

from vault_memory.errors import Conflict, InvalidArgument, NotFound
from vault_memory.model.caller import Caller
from vault_memory.operations.dispatch import call
from vault_memory.operations.fitting import to_json
from vault_memory.operations.operation import Operation, Route
from vault_memory.operations.table import OPERATIONS
from vault_memory.server.guard import CALLER, token_needed
from vault_memory.server.openapi import openapi_document
from vault_memory.server.rates import METER, Kind, kind_of
from vault_memory.vault.vault import Vault


class _NotePath(PathConverter):
    """A note's path in a URL, which may start with a slash, as the paths in results do."""

    regex = "/*[^/].*?"
    part_isolating = False

    def to_python(self, value: str) -> str:
        return value.lstrip("/")


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value).encode(errors="replace"), status, content_type="application/json")


def json_body() -> dict[str, Any]:
    try:
        body = json.loads(request.get_data() or b"{}")
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(body, dict):
        raise InvalidArgument("The body must be one JSON object.")
    return body


def bearer() -> Caller | None:
    caller: Caller | None = request.environ["asgi.scope"][CALLER]
    return caller


def charge(caller: Caller, kind: Kind) -> None:
    """Counts the request in hand against the caller's token, if it came through the HTTP server."""
    if meter := request.environ["asgi.scope"].get(METER):
        meter.charge(caller, kind)


def _operation_asked() -> object:
    """A route's endpoint is named for its operation."""
    return (request.view_args or {}).get("name") or str(request.endpoint).removeprefix("api.")


def _caller() -> Caller:
    if caller := bearer():
        return caller
    raise token_needed()


def rest_api(vault: Vault) -> Blueprint:
    api = Blueprint("api", __name__)
    api.record_once(lambda state: state.app.url_map.converters.update(note=_NotePath))

    @api.before_app_request
    def require_token() -> Response | None:
        if not request.path.startswith("/api/"):
            return None
        if caller := bearer():
            charge(caller, kind_of(_operation_asked()))
            return None
        if request.path == "/api/health":
            return json_response({"status": call(vault, Caller("monitor", "read"), "memory_health", {})["status"]})
        raise token_needed()

    @api.get("/api/openapi.json")
    def describe() -> Response:
        return json_response(openapi_document() | {"servers": [{"url": request.script_root or "/"}]})

    @api.post("/api/ops/<name>")
    def run(name: str) -> Response:
        return json_response(call(vault, _caller(), name, _arguments({}, None)))

    for operation in OPERATIONS.values():
        if route := operation.route:
            view = partial(_routed, vault, operation, route)
            api.add_url_rule(route.rule.replace("{path}", "<note:path>"), operation.name, view, methods=[route.method])
    return api


def _routed(vault: Vault, operation: Operation, route: Route, path: str | None = None) -> Response:
    arguments = {**route.defaults, **_arguments(route.names, path)}
    if path and operation.effect != "read" and request.if_match.star_tag:
        _require_present(vault, arguments["path"])
    result = call(vault, _caller(), operation.name, arguments)
    response = json_response(result, route.status)
    if "version" in result:
        response.set_etag(str(result["version"]))
    return response


def _require_present(vault: Vault, path: str) -> None:
    try:
        call(vault, _caller(), "memory_source", {"path": path})
    except NotFound:
        raise Conflict(f"If-Match asks for an existing note, and there is none at {path}. Leave it out.") from None


def _arguments(names: Any, path: str | None) -> dict[str, Any]:
    """An operation's arguments, from the query string, the body, the URL's path and `If-Match`."""
    environ = request.environ
    lists = request.args.lists() if environ["QUERY_STRING"] else ()
    given = [(names.get(name, name), ",".join(values)) for name, values in lists]
    arguments: dict[str, Any] = {name: value for name, value in given if value or name == "query"}
    if "CONTENT_LENGTH" in environ or "HTTP_TRANSFER_ENCODING" in environ:
        arguments |= json_body()
    if path is not None:
        # With its leading slash, a path is never taken for a note's name.
        if len({str(given).strip("/").removesuffix(".md") for given in (path, arguments.get("path", path))}) > 1:
            raise InvalidArgument("The body names another path than the URL. Leave path out of the body.")
        arguments["path"] = f"/{path}"
    if (method := environ["REQUEST_METHOD"]) not in ("GET", "HEAD") and (
        tag := request.headers.get("If-Match", "*").strip()
    ) != "*":
        if method == "DELETE":
            raise InvalidArgument("A delete takes no If-Match, so nothing was deleted. Leave the header out.")
        if not (found := re.fullmatch(r'(?:W/)?"?([0-9]{1,9})"?', tag)):
            raise InvalidArgument("If-Match must be the ETag that a read of this note gave.")
        arguments["baseVersion"] = int(found[1])
    if method == "PUT" and request.if_none_match.star_tag:
        # Only a replace refuses a note that is there, and all strategies make the same new one.
        arguments |= {"baseVersion": 0, "mergeStrategy": "replace"}
    return arguments
