"""Builds the `.mcpb` bundle for Claude Desktop: our wheel, and a project from which uv installs it."""

import json
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import tomlkit
from hatchling.builders.wheel import WheelBuilder

from vault_memory.client.manifest import DEFAULT_TOOLSETS, tools, toolsets_in
from vault_memory.model.release import VERSION

_CHECKOUT = Path(__file__).resolve().parent.parent
_SETTINGS = tomllib.loads((_CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
_PROJECT = _SETTINGS["project"]
_ENTRY_POINT = "server.py"


def build_bundle(folder: Path) -> Path:
    """Writes it into the folder, and returns its path."""
    folder.mkdir(parents=True, exist_ok=True)
    bundle = folder / f"{_PROJECT['name']}-{VERSION}.mcpb"
    with tempfile.TemporaryDirectory() as scratch, ZipFile(bundle, "w", ZIP_DEFLATED) as archive:
        [wheel] = map(Path, WheelBuilder(str(_CHECKOUT)).build(directory=scratch, versions=["standard"]))
        archive.writestr("manifest.json", json.dumps(manifest(), indent=2))
        archive.writestr("pyproject.toml", tomlkit.dumps(_project(wheel.name)))
        archive.write(Path(__file__).with_name(_ENTRY_POINT), _ENTRY_POINT)
        archive.write(wheel, wheel.name)
    return bundle


def manifest() -> dict[str, Any]:
    """It asks for no Python: Claude Desktop would look for one on the system, while uv fetches its own."""
    listed = tools(toolsets_in(DEFAULT_TOOLSETS), read_only=False)
    return {
        "manifest_version": "0.4",
        "name": _PROJECT["name"],
        "display_name": "Vault memory",
        "version": VERSION,
        "description": _PROJECT["description"],
        "author": {"name": _PROJECT["name"]},
        "server": {
            "type": "uv",
            "entry_point": _ENTRY_POINT,
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", _ENTRY_POINT],
                "env": {
                    "VAULT_MEMORY_VAULT": "${user_config.vault}",
                    "VAULT_MEMORY_READ_ONLY": "${user_config.read_only}",
                },
            },
        },
        "user_config": {
            "vault": {
                "type": "directory",
                "title": "Vault",
                "description": "The folder of your Markdown notes, such as an Obsidian vault. An empty one will do.",
                "required": True,
            },
            "read_only": {
                "type": "boolean",
                "title": "Read only",
                "description": "Hide and refuse the tools that write.",
                "default": False,
            },
        },
        "tools": [{"name": tool["name"], "description": tool["description"]} for tool in listed],
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }


def _project(wheel: str) -> dict[str, Any]:
    """The wheel is named as the source, so that no package of that name is ever taken from a registry."""
    name, python = _PROJECT["name"], _PROJECT["requires-python"]
    return {
        "project": {"name": f"{name}-bundle", "version": VERSION, "requires-python": python, "dependencies": [name]},
        "tool": {"uv": {**_SETTINGS["tool"]["uv"], "package": False, "sources": {name: {"path": wheel}}}},
    }


if __name__ == "__main__":
    print(build_bundle(Path(sys.argv[1]) if sys.argv[1:] else _CHECKOUT / "dist"))
