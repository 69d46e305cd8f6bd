"""The OpenAPI document, made from the operation table."""

from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from vault_memory.errors import VaultError
from vault_memory.model.release import VERSION
from vault_memory.operations.operation import Operation, Route
from vault_memory.operations.schemas import arguments_schema
from vault_memory.operations.table import OPERATIONS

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
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _described(operation: Operation, route: Route, identifier: str) -> dict[str, Any]:
    schema = arguments_schema(operation)
    fields, required = schema["properties"], schema.get("required", [])
    described: dict[str, Any] = {
        "operationId": identifier,
        "summary": operation.description,
        "parameters": (parameters := []),
        "responses": {
            str(route.status): {"description": "The result", **_json({"$ref": _SCHEMAS + operation.result.__name__})},
            "default": {"description": "An error", **_json({"$ref": f"{_SCHEMAS}Error"})},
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
