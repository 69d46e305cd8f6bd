"""Writes the files that are made from the operation table. Run it with `just generate`."""

import json
import subprocess
import sys
from pathlib import Path

from pydantic.alias_generators import to_snake

from vault_memory.client.manifest import meaning_of
from vault_memory.operations.rare_arguments import RARE_ARGUMENTS
from vault_memory.operations.schemas import arguments_schema
from vault_memory.operations.table import OPERATIONS

ROOT = Path(__file__).parent.parent
NOTICE = "Generated from the operation table by `just generate`; do not edit."
PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
SENDS_NO_DEFAULTS = {"memory_index"}
"""They answer otherwise when they are called with no arguments."""


def manifest():
    rows = {
        name: {
            "description": operation.description,
            "effect": operation.effect,
            "toolset": operation.toolset,
            "command": operation.command,
            "local": operation.local,
            "arguments": arguments_schema(operation),
            "rare": RARE_ARGUMENTS.get(name, ()),
        }
        for name, operation in OPERATIONS.items()
    }
    return json.dumps(rows, indent=1, ensure_ascii=False) + "\n"


def annotation(schema, sequence="list", mapping="dict"):
    if "anyOf" in schema:
        return " | ".join(annotation(option) for option in schema["anyOf"] if option.get("type") != "null")
    if "$ref" in schema:
        return repr(schema["$ref"].rpartition("/")[2])
    if "enum" in schema or "const" in schema:
        return f"Literal{schema.get('enum') or [schema['const']]}"
    if "type" not in schema:
        return "Any"
    if schema["type"] == "array":
        return f"{sequence}[{annotation(schema['items'])}]"
    if schema["type"] == "object":
        values = schema["additionalProperties"]
        return f"{mapping}[str, {'Any' if values is True else annotation(values)}]"
    return PLAIN[schema["type"]]


def results():
    shapes = {}
    for operation in OPERATIONS.values():
        schema = operation.result.model_json_schema()
        for name, shape in {**schema.pop("$defs", {}), schema["title"]: schema}.items():
            assert shapes.setdefault(name, shape) == shape, f"Two results are called {name}"
    lines = [f'"""The shapes of results. {NOTICE}"""', "from typing import Any, Literal, NotRequired, TypedDict"]
    for name, shape in sorted(shapes.items()):
        lines.append(f"class {name}(TypedDict):")
        for key, field in sorted(shape["properties"].items(), key=lambda item: "default" in item[1]):
            is_optional = field.get("default", 0) is None or "anyOf" in field
            lines.append(f"    {key}: " + (f"NotRequired[{annotation(field)}]" if is_optional else annotation(field)))
    return formatted(lines)


def method_name(operation):
    if operation.toolset == "connector":
        return f"connector_{operation.name}"
    name = operation.name.removeprefix("memory_")
    return f"{name}_memories" if name in ("export", "import") else name


def api():
    lines = [
        f'"""The typed client. {NOTICE}"""',
        "from collections.abc import Mapping, Sequence\nfrom typing import Any, Literal, cast\n",
        "from vault_memory.client import results\nfrom vault_memory.client.base import BaseClient",
        'class Client(BaseClient):\n    """Each method returns the JSON result as a dict, or raises a `VaultError`."""',
    ]
    for operation in OPERATIONS.values():
        schema, result = arguments_schema(operation), f"results.{operation.result.__name__}"
        positional, optional, named = ["self"], [], []
        for key, field in schema["properties"].items():
            parameter = f"{to_snake(key)}: {annotation(field, 'Sequence', 'Mapping')}"
            if key in schema.get("required", ()):
                positional.append(parameter)
            else:
                # What the command takes without a flag, the method takes without a keyword.
                is_unnamed = f"[{to_snake(key).upper()}]" in (operation.command or "") or key in operation.unnamed
                (optional if is_unnamed else named).append(
                    f"{parameter} = {field['default']!r}"
                    if "default" in field and operation.name not in SENDS_NO_DEFAULTS
                    else f"{parameter} | None = None"
                )
        parameters = ", ".join(positional + optional + (["*", *named] if named else []))
        passed = "".join(f", {key}={to_snake(key)}" for key in schema["properties"])
        lines += [
            f"    def {method_name(operation)}({parameters}) -> {result}:",
            f'        """{operation.description}"""',
            f'        return cast({result}, self.call("{operation.name}"{passed}))',
        ]
    return formatted(lines)


def formatted(lines):
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", "generated.py"]
    return subprocess.run(command, input="\n".join(lines), cwd=ROOT, capture_output=True, text=True, check=True).stdout


def reference():
    lines = [
        f"<!-- {NOTICE} -->",
        "# Operations\n",
        "Each is also `POST /api/ops/<name>`, with its arguments as JSON. The CLI spells arguments in kebab-case and",
        "Python in snake_case. Bold arguments are required. Every result also has `latencyMs`, and may have `warnings`",
        "and `truncated`. One that changed notes or attachments has a `changeId`.",
        "`+` marks what is left out when it does not apply. MCP lists an argument with † only in the toolset",
        "`advanced`, and takes it in any.",
    ]
    for name, operation in OPERATIONS.items():
        schema, route = arguments_schema(operation), operation.route
        ways = [
            operation.toolset and f"MCP toolset `{operation.toolset}`",
            route and f"`{route.method} {route.rule}`",
            operation.command and f"`vault-memory {operation.command}`",
            f"`client.{method_name(operation)}()`",
            f"{operation.effect} access" + (", local clients only" if operation.local else ""),
        ]
        lines += [f"\n## {name}\n", f"{operation.description}\n", " · ".join(filter(None, ways)) + "\n"]
        if schema["properties"]:
            lines += ["| Argument | Type | Default | Meaning |", "|---|---|---|---|"]
        spelled = {
            argument: f" (`{parameter}` in its route)" for parameter, argument in (route.names if route else {}).items()
        }
        for key, field in schema["properties"].items():
            label = (f"**{key}**" if key in schema.get("required", ()) else key) + spelled.get(key, "")
            label += " †" * (key in RARE_ARGUMENTS.get(name, ()))
            kind = ", ".join(field.get("enum", [field["type"]])) + (
                f", at most {field['maximum']}" if "maximum" in field else ""
            )
            default = json.dumps(field["default"]).strip('"') if "default" in field else ""
            lines.append(f"| {label} | {kind} | {default} | {meaning_of(field)} |")
        fields = operation.result.model_fields
        own = [
            ("" if f.is_required() else "+") + f.alias
            for n, f in fields.items()
            if n not in ("change_id", "warnings", "truncated", "latency_ms")
        ]
        lines.append(("\n" if schema["properties"] else "") + f"Result: {', '.join(own)}.")
    return "\n".join(lines) + "\n"


GENERATED = {
    "vault_memory/client/manifest.json": manifest,
    "vault_memory/client/results.py": results,
    "vault_memory/client/api.py": api,
    "docs/operations.md": reference,
}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        (ROOT / path).write_text(make(), encoding="utf-8", newline="\n")
