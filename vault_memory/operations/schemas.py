"""JSON Schemas of the requests, flat enough for every MCP client."""

from typing import Any

from vault_memory.operations.operation import Operation


def arguments_schema(operation: Operation) -> dict[str, Any]:
    schema = operation.request.model_json_schema()
    required = schema.get("required", [])
    names = sorted(schema["properties"], key=lambda name: name not in required)
    flat = {"type": "object", "properties": {name: _flat(schema["properties"][name]) for name in names}}
    return flat | ({"required": required} if required else {}) | {"additionalProperties": False}


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """Flattens one argument's schema. An optional one is simply left out, so null need not be among its types."""
    merged = next((option for option in schema.get("anyOf", []) if option["type"] != "null"), {}) | schema
    noise = ("anyOf", "exclusiveMaximum", "maxItems", *["title"] * ("description" in merged))
    return {key: value for key, value in merged.items() if key not in noise and value is not None}
