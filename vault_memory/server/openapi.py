"""The OpenAPI document, made from the operation table."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from vault_memory.errors import VaultError
from vault_memory.model.release import VERSION
from vault_memory.operations.operation import Operation, Route
from vault_memory.operations.schemas import arguments_schema
from vault_memory.operations.table import OPERATIONS
from vault_memory.server.rates import kind_of

_SCHEMAS = "#/components/schemas/"
_TEXT = {"type": "string"}
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {
                "code": {**_TEXT, "enum": [VaultError.code, *(kind.code for kind in VaultError.__subclasses__())]},
                "message": _TEXT,
                "path": _TEXT,
                "details": {"type": "object"},
            },
        }
    },
}
_STATUS_ALONE = {
    "description": "The answer without a token",
    "type": "object",
    "required": ["status"],
    "properties": {"status": _TEXT},
    "additionalProperties": False,
}
_RATE_HEADERS = {
    "X-RateLimit-Limit": "The token's reads, writes or searches a minute, whichever this is. Absent if unlimited",
    "X-RateLimit-Remaining": "How many of them are left",
    "X-RateLimit-Reset": "When all are back, in Unix seconds",
}
_HEADERS = {**_RATE_HEADERS, "Retry-After": "The seconds to wait"}


@cache
def openapi_document() -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for operation in OPERATIONS.values():
        generic = Route("POST", f"/api/ops/{operation.name}")
        paths[generic.rule] = {"post": _described(operation, generic, operation.name)}
        if route := operation.route:
            paths.setdefault(route.rule, {})[route.method.lower()] = _described(
                operation, route, f"{operation.name}_route"
            )
    health = paths["/api/health"]["get"]
    health["security"] = [{"token": []}, {}]
    health["responses"]["200"] |= _json({"anyOf": [{"$ref": _SCHEMAS + "HealthResult"}, _STATUS_ALONE]})
    _, results = models_json_schema(
        [(o.result, "validation") for o in OPERATIONS.values()], ref_template=_SCHEMAS + "{model}"
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "vault-memory", "version": VERSION},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": {**results["$defs"], "Error": _ERROR},
            "headers": {name: {"description": text, "schema": {"type": "integer"}} for name, text in _HEADERS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _response(description: str, schema: str, headers: Iterable[str] = _RATE_HEADERS) -> dict[str, Any]:
    named = {name: {"$ref": f"#/components/headers/{name}"} for name in headers}
    return {"description": description, "headers": named, **_json({"$ref": _SCHEMAS + schema})}


def _described(operation: Operation, route: Route, identifier: str) -> dict[str, Any]:
    schema = arguments_schema(operation)
    fields, required = schema["properties"], schema.get("required", [])
    described: dict[str, Any] = {
        "operationId": identifier,
        "summary": operation.description,
        "parameters": (parameters := []),
        "responses": {
            str(route.status): _response("The result", operation.result.__name__),
            "429": _response(f"The token has used this minute's {kind_of(operation.name)}", "Error", _HEADERS),
            "default": _response("An error", "Error"),
        },
    }
    if "{path}" in route.rule:
        parameters.append({"name": "path", "in": "path", "required": True, "schema": fields.pop("path")})
        required.remove("path")
    if "baseVersion" in fields:
        parameters.append({"name": "If-Match", "in": "header", "description": "Acts as baseVersion", "schema": _TEXT})
    if route.method in ("POST", "PUT"):
        return described | {"requestBody": {"required": bool(required), **_json(schema)}}
    spelled = {argument: name for name, argument in route.names.items()}
    for name, field in fields.items():
        field.update({"default": route.defaults[name]} if name in route.defaults else {})
        form = _json(field) if field["type"] == "object" else {"schema": field, "explode": False}
        parameters.append({"name": spelled.get(name, name), "in": "query", "required": name in required, **form})
    return described
