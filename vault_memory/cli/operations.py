"""A command for each operation, made from the manifest."""

import os
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from vault_memory.cli.completion import completer
from vault_memory.cli.episodes import episode
from vault_memory.cli.help import GuidedGroup
from vault_memory.cli.options import connected, json_option
from vault_memory.cli.reading import text_from
from vault_memory.cli.streams import streams
from vault_memory.cli.typed_paths import path_kind, vault_path
from vault_memory.cli.typed_words import flag_of, usual_words, with_flags
from vault_memory.client.connection import Connection, only_reads
from vault_memory.client.manifest import meaning_of, operations
from vault_memory.errors import InvalidArgument, VaultError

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
_PHRASES = ("query", "text", "content", "task", "date")
"""As a command's last argument, these need no quotes. Nor does the path of a command that only reads."""
_MAY_BE_PIPED = ("content", "text")
"""The arguments that are read from standard input if they are given as `-`."""
_UNSPLIT = {"exclude": "PATH", **dict.fromkeys(("alternatives", "commands", "errors", "resolvedErrors"), "TEXT")}
"""The lists whose items may hold commas, so that the option is repeated for each."""
_PAIRS = {"metadata": "NAME=VALUE", "properties": "NAME=VALUE", "relations": "KIND=TARGET"}
"""The options that take one JSON value, or are repeated with a pair each."""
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
    "memory_tags",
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

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if ctx.resilient_parsing else usual_words(self, args))

    def shows_progress(self, is_indexed: Callable[[], bool]) -> bool:
        return self.operation in _LONG or (self.operation in _NEED_THE_INDEX and not is_indexed())


def add_operations(cli: click.Group) -> None:
    groups = {name: GuidedGroup(name, help=text) for name, text in _GROUPS.items()} | {"episode": episode}
    for name, row in operations().items():
        if row["command"]:
            *parents, last = [word for word in row["command"].split() if word.islower()]
            (groups[parents[0]] if parents else cli).add_command(_command(last, name, row))
    for group in groups.values():
        cli.add_command(group)


def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)


def _command(word: str, name: str, row: dict[str, Any]) -> click.Command:
    capitals = [word.lower() for word in row["command"].split() if word.isupper()]
    piped = next((word[1:] for word in capitals if word.startswith("<")), None)
    positional = [word.strip("[]") for word in capitals if not word.startswith(("<", "[")) or word == "[query]"]
    optional = [word[1:-1] for word in capitals if word.startswith("[") and word != "[query]"]
    last = ["", *positional, *optional][-1]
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
            *(_argument(name, key, is_last=key == last, required=key in capitals) for key in positional),
            *(_argument(name, key, is_last=key == last, required=False, has_option=True) for key in optional),
            *(
                _option(name, key, field, required=key in required and key not in map(_camel, (piped or "", *optional)))
                for key, field in fields.items()
                if key not in map(_camel, positional)
            ),
            *[_FORMAT] * (name in _TABLES),
        ],
    )
    command = declare(connected(local=row["local"])(json_option(partial(_run, name, piped))))
    command.operation, command.run = name, partial(_run, name, piped)
    return command


def _argument(operation: str, key: str, *, is_last: bool, required: bool, has_option: bool = False) -> click.Argument:
    is_phrase = is_last and (key in _PHRASES or (only_reads(operation) and path_kind(operation, key) is not None))
    return click.Argument(
        [f"{key}_" if has_option else key],
        nargs=-1 if is_phrase or key == "ids" else 1,
        required=required,
        metavar=key.upper() if required else f"[{key.upper()}]",
        shell_complete=completer(operation, _camel(key)),
    )


def _option(operation: str, key: str, field: dict[str, Any], *, required: bool) -> click.Option:
    flag, text = flag_of(key), meaning_of(field).replace("pass next", "with --json, pass next")
    text = with_flags(text, operations()[operation]["arguments"]["properties"])
    if field["type"] == "boolean":
        return click.Option([f"{flag}/--no-{flag[2:]}", key], default=None, help=f"{text}.")
    kind = click.Choice(field["enum"]) if "enum" in field else {"integer": int, "number": float}.get(field["type"], str)
    is_json = "object" in (field["type"], field.get("items", {}).get("type"))
    is_list = field["type"] == "array" and not is_json
    metavar = "JSON" if is_json else _UNSPLIT.get(key, "A,B") if is_list else None
    if key in _PAIRS:
        metavar, text = _PAIRS[key], f"{text}. Repeatable, or JSON"
    elif field["type"] == "object":
        metavar = "OLD=NEW" if key.startswith("rename") else metavar
    elif key in _MAY_BE_PIPED:
        text += ". With -, standard input is read"
    default = f"  [default: {field['default']}]" if field.get("default") else ""
    return click.Option(
        [flag, key],
        type=kind,
        metavar=metavar,
        multiple=is_list or key in _PAIRS,
        shell_complete=completer(operation, key),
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
    directory: str = os.curdir,
    **given: Any,
) -> None:
    from vault_memory.cli.output import show
    from vault_memory.cli.progress import follow, follow_import

    arguments = _arguments(operation, given)
    for key, value in arguments.items():
        if kind := path_kind(operation, key):
            place = partial(
                vault_path, kind=kind, root=connection.root, directory=directory, only_reads=only_reads(operation)
            )
            arguments[key] = place(value) if isinstance(value, str) else list(map(place, value))
        elif key in _MAY_BE_PIPED and value == "-":
            arguments[key] = _standard_input(operation, key, is_asked=True)
    if operation == "memory_list" and given["folder_"] and arguments["folder"].startswith("#"):
        arguments["tags"] = ",".join([*arguments.pop("folder").split(), *given["tags"]])
        arguments.setdefault("recursive", True)
    if piped and "template" in arguments:
        # A template needs no content, so nothing is asked of a terminal, and an empty pipe is no mistake.
        if piped not in arguments and not streams().stdin.isatty():
            arguments[piped] = text_from(streams().stdin.buffer)
    elif piped and _camel(piped) not in arguments:
        arguments[_camel(piped)] = _standard_input(operation, piped)
    status = partial(connection.call, "memory_status", {})
    if operation in _NEED_THE_INDEX and not is_indexed:
        follow(status, ["keyword"])
    try:
        is_import = operation == "memory_import"
        result = follow_import(connection, arguments) if is_import else connection.call(operation, arguments)
    except VaultError as error:
        if not as_json:
            error.message = with_flags(error.message, given)
        raise
    if operation == "memory_reindex":
        result = follow(status, ["keyword", "vectors"])
    show(operation, result, as_json=as_json, table_format=table_format)
    if operation == "journal_verify" and not result["ok"]:
        sys.exit(1)


def _arguments(operation: str, given: dict[str, Any]) -> dict[str, Any]:
    """The operation's arguments, from the values of the command's parameters."""
    arguments: dict[str, Any] = {}
    for name, value in given.items():
        if value in (None, ()):
            continue
        if (key := _camel(name.removesuffix("_"))) in arguments:
            raise InvalidArgument(f"{flag_of(key)} was also given without its name. Give it once, in quotes.")
        arguments[key] = (
            _joined(operation, key, list(map(_typed, value))) if isinstance(value, tuple) else _typed(value)
        )
    return arguments


def _joined(operation: str, key: str, words: list[str]) -> str | list[str]:
    """One argument, from the words of a phrase or the values of a repeated option."""
    if key in _PAIRS:
        if len(words) > 1 and any(word.lstrip().startswith(("{", "[")) for word in words):
            raise InvalidArgument(f"Give {flag_of(key)} once with JSON, or repeat it with {_PAIRS[key]}.")
        return words if len(words) > 1 else words[0]
    if key in _UNSPLIT:
        return words if len(words) > 1 or key == "exclude" else words[0]
    is_list = operations()[operation]["arguments"]["properties"][key]["type"] == "array"
    if is_list and path_kind(operation, key) and not words[0].lstrip().startswith("["):
        # Each is a path of its own, which may be relative.
        return [path.strip() for word in words for path in word.split(",") if path.strip()]
    return ("," if is_list else " ").join(words)


def _typed(value: Any) -> Any:
    """Bytes of an argument that the locale has no letters for are UTF-8."""
    return value.encode(errors="surrogateescape").decode(errors="surrogateescape") if isinstance(value, str) else value


def _standard_input(operation: str, piped: str, *, is_asked: bool = False) -> str:
    if not (text := text_from(streams().stdin.buffer)):
        # A pipe whose first command failed would otherwise empty the note.
        step = f"Pipe the text in, or pass --{piped.replace('_', '-')}."
        step = "Pipe the text in, or give it in place of the -." if is_asked else step
        step = "For an empty note, pass --content ''." if operation == "memory_write" else step
        raise InvalidArgument(f"Standard input is empty, so nothing was written. {step}")
    return text
