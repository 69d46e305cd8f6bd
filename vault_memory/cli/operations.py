"""A command for each operation, made from the manifest."""

import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from vault_memory.cli.episodes import episode
from vault_memory.cli.options import connected, json_option
from vault_memory.cli.reading import text_from
from vault_memory.cli.streams import streams
from vault_memory.client.connection import Connection
from vault_memory.client.manifest import meaning_of, operations
from vault_memory.errors import InvalidArgument

_GROUPS = {
    "agent": "Keep the registry of agents and their keys.",
    "branch": "Work in a child vault, and fold it back.",
    "journal": "See who changed what.",
    "parent": "Take in other vaults when searching.",
    "skill": "Share skills, with versions and signatures.",
    "webhook": "Have changes posted to other programs.",
    "kg": "Query the notes, their properties and their links as a graph.",
    "session": "Keep working memory for one task.",
    "token": "Manage the tokens of programs that connect over HTTP.",
}
_FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
_UNSPLIT = {"exclude": "PATH", **dict.fromkeys(("alternatives", "commands", "errors", "resolvedErrors"), "TEXT")}
"""The lists whose items may hold commas, so that the option is repeated for each."""
_TABLES = ("memory_tasks", "memory_query")
"""The operations whose rows can be printed in other formats."""
_FORMAT = click.Option(
    ["--format", "table_format"], type=click.Choice(["csv", "md", "json"]), help="Print CSV, a Markdown table or JSON."
)
_LONG = ("memory_reindex", "memory_import")
"""The operations whose own progress is shown."""
_NEED_THE_INDEX = (
    "memory_tasks",
    "memory_query",
    "memory_search",
    "memory_index",
    "memory_list",
    "memory_links",
    "memory_move",
    "memory_batch",
    "memory_bulk_edit",
    "memory_changes",
    "memory_undo",
    "memory_import",
    "memory_doctor",
    "memory_recall",
    "memory_context",
    "memory_recent",
    "kg_query",
    "episode_recall",
    "episode_list",
    "episode_stats",
    "skill_list",
    "skill_search",
)


class OperationCommand(click.Command):
    """It reaches the outside only through its connection and `streams`, so that an owner can run it for a client."""

    operation: str
    run: Callable[..., None]
    """Takes a connection, and the values of the parameters but those that choose the vault."""

    def shows_progress(self, is_indexed: Callable[[], bool]) -> bool:
        return self.operation in _LONG or (self.operation in _NEED_THE_INDEX and not is_indexed())


def add_operations(cli: click.Group) -> None:
    groups = {name: click.Group(name, help=text) for name, text in _GROUPS.items()} | {"episode": episode}
    for name, row in operations().items():
        if row["command"]:
            *parents, last = [word for word in row["command"].split() if word.islower()]
            (groups[parents[0]] if parents else cli).add_command(_command(last, name, row))
    for group in groups.values():
        cli.add_command(group)


def _kebab(name: str) -> str:
    return re.sub(r"[A-Z]", lambda capital: f"-{capital[0].lower()}", name)


def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)


def _command(word: str, name: str, row: dict[str, Any]) -> click.Command:
    capitals = [word.lower() for word in row["command"].split() if word.isupper()]
    piped = next((word[1:] for word in capitals if word.startswith("<")), None)
    positional = [word.strip("[]") for word in capitals if not word.startswith(("<", "[")) or word == "[query]"]
    optional = [word[1:-1] for word in capitals if word.startswith("[") and word != "[query]"]
    fields, required = row["arguments"]["properties"], row["arguments"].get("required", ())
    text = row["description"] + (
        f"\n\nStandard input is read, unless --{piped.replace('_', '-')} is given." if piped else ""
    )
    declare = click.command(
        word,
        cls=OperationCommand,
        help=text + "".join(f"\n\n{key.upper()}: {meaning_of(fields[_camel(key)])}." for key in positional + optional),
        # A query may start with an exclusion, and is often typed without quotes.
        context_settings=_FREE_TEXT if "query" in positional else {},
        params=[
            click.Argument([key], nargs=-1 if key in ("query", "ids") else 1, required=key in capitals)
            for key in positional
        ]
        + [click.Argument([f"{key}_"], required=False, metavar=f"[{key.upper()}]") for key in optional]
        + [
            _option(key, field, required=key in required and key not in map(_camel, (piped or "", *optional)))
            for key, field in fields.items()
            if key not in map(_camel, positional)
        ]
        + [_FORMAT] * (name in _TABLES),
    )
    command = declare(connected(local=row["local"])(json_option(partial(_run, name, piped))))
    command.operation, command.run = name, partial(_run, name, piped)
    return command


def _option(key: str, field: dict[str, Any], *, required: bool) -> click.Option:
    flag, text = f"--{_kebab(key)}", meaning_of(field).replace("pass next", "with --json, pass next")
    if field["type"] == "boolean":
        return click.Option([f"{flag}/--no-{flag[2:]}", key], default=None, help=f"{text}.")
    kind = click.Choice(field["enum"]) if "enum" in field else {"integer": int, "number": float}.get(field["type"], str)
    is_json = "object" in (field["type"], field.get("items", {}).get("type"))
    is_list = field["type"] == "array" and not is_json
    metavar = "JSON" if is_json else _UNSPLIT.get(key, "A,B") if is_list else None
    default = f"  [default: {field['default']}]" if field.get("default") else ""
    return click.Option(
        [flag, key],
        type=kind,
        metavar=metavar,
        multiple=is_list,
        required=required,
        help=f"{text}.{default}",
    )


def _run(
    operation: str,
    piped: str | None,
    /,
    connection: Connection,
    as_json: bool,
    table_format: str | None = None,
    is_indexed: bool = False,
    **given: Any,
) -> None:
    from vault_memory.cli.output import show
    from vault_memory.cli.progress import follow, follow_import

    if stray := [word for word in given.get("query") or () if re.fullmatch(r"--[a-z-]+(=.*)?", word)]:
        raise InvalidArgument(f"There is no option {stray[0]}. To search for that text, put it in '\"quotes\"'.")
    arguments = {
        _camel(key.removesuffix("_")): _typed(
            (" " if key == "query" else ",").join(value) if isinstance(value, tuple) else value
        )
        for key, value in given.items()
        if value not in (None, ())
    }
    for key, value in given.items():
        if _camel(key) in _UNSPLIT and isinstance(value, tuple) and len(value) > (key != "exclude"):
            arguments[_camel(key)] = list(map(_typed, value))
    if piped and "template" in arguments:
        # A template needs no content, so nothing is asked of a terminal, and an empty pipe is no mistake.
        if piped not in arguments and not streams().stdin.isatty():
            arguments[piped] = text_from(streams().stdin.buffer)
    elif piped and _camel(piped) not in arguments:
        arguments[_camel(piped)] = _standard_input(operation, piped)
    status = partial(connection.call, "memory_status", {})
    if operation in _NEED_THE_INDEX and not is_indexed:
        follow(status, ["keyword"])
    result = (
        follow_import(connection, arguments) if operation == "memory_import" else connection.call(operation, arguments)
    )
    if operation == "memory_reindex":
        result = follow(status, ["keyword", "vectors"])
    show(operation, result, as_json=as_json, table_format=table_format)
    if operation == "journal_verify" and not result["ok"]:
        sys.exit(1)


def _typed(value: Any) -> Any:
    """Bytes of an argument that the locale has no letters for are UTF-8."""
    return value.encode(errors="surrogateescape").decode(errors="surrogateescape") if isinstance(value, str) else value


def _standard_input(operation: str, piped: str) -> str:
    if not (text := text_from(streams().stdin.buffer)):
        # A pipe whose first command failed would otherwise empty the note.
        step = f"Pipe the text in, or pass --{piped.replace('_', '-')}."
        step = "For an empty note, pass --content ''." if operation == "memory_write" else step
        raise InvalidArgument(f"Standard input is empty, so nothing was written. {step}")
    return text
