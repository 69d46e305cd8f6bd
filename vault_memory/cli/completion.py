"""What the Tab key offers for an argument. It starts no owner, and makes no file."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vault_memory.cli.typed_paths import Kind, path_kind
from vault_memory.client.connection import URL_VARIABLE, only_reads
from vault_memory.client.line import encoded, result_in
from vault_memory.client.manifest import operations
from vault_memory.client.quick_line import QuickLine
from vault_memory.config.locating import vault_folder
from vault_memory.errors import VaultError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

COMPLETE_VARIABLE = "_VAULT_MEMORY_COMPLETE"
_SHELLS = ("bash", "zsh", "fish")
_ANSWER_SECONDS = 1
_MOST_FILES = 50_000
"""A search for a note's name looks at no more than these."""
Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem] | list[str]"]


@click.command()
@click.argument("shell", required=False, type=click.Choice(_SHELLS))
@click.pass_context
def completion(context: click.Context, shell: str | None) -> None:
    """Print the script with which Tab completes commands, options, notes, folders and tags.

    The shell is $SHELL unless you name one. Add its line to its start-up file:

    \b
    ~/.bashrc                   eval "$(vault-memory completion bash)"
    ~/.zshrc                    eval "$(vault-memory completion zsh)"
    ~/.config/fish/config.fish  vault-memory completion fish | source
    """
    from vault_memory.cli.shells import SHELLS

    if (shell := shell or Path(os.environ.get("SHELL", "")).stem) not in SHELLS:
        raise click.UsageError(f"Name your shell: {', '.join(_SHELLS)}.")
    click.echo(SHELLS[shell](context.find_root().command, {}, "vault-memory", COMPLETE_VARIABLE).source())


def completer(operation: str, argument: str) -> Completer | None:
    """What completes this argument of an operation. None leaves that to its type, which completes choices."""
    if kind := path_kind(operation, argument):
        return partial(_paths, kind, only_reads(operation))
    if argument in ("tags", "addTags", "removeTags", "renameTag"):
        return _tags
    if argument == "query":
        return lambda context, parameter, typed: _tags(context, parameter, typed) if _tag_mark(typed) else []
    return files if operations()[operation]["local"] and argument in ("file", "path", "transcript") else None


def files(context: click.Context, parameter: click.Parameter, typed: str) -> "list[CompletionItem]":
    """Leaves it to the shell to complete a path on disk."""
    return click.Path().shell_complete(context, parameter, typed)


def _root(context: click.Context) -> str | None:
    named = context.params.get("vault")
    named = named if isinstance(named, str) else None
    is_served = isinstance(context.params.get("server_url"), str) or (not named and os.environ.get(URL_VARIABLE))
    return None if is_served else vault_folder(named)


def _paths(
    kind: Kind, takes_names: bool, context: click.Context, parameter: click.Parameter, typed: str
) -> "list[CompletionItem] | list[str]":
    if typed.startswith((".", "~")):
        return files(context, parameter, typed)
    if not (root := _root(context)):
        return []
    folder = typed[: typed.rfind("/") + 1] if typed else "/"
    names = [name for name in _listing(f"{root}/{folder}") if kind != "folder" or name.endswith("/")]
    found = _starting(typed or "/", [folder + name for name in names])
    if not found and takes_names and kind == "note" and "/" not in typed:
        return _starting(typed, list(islice(_note_names(root), _MOST_FILES)))
    return found


def _listing(folder: str) -> list[str]:
    """The names in a folder. A subfolder's ends with a slash, and a note's has no `.md`."""
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        shown = (entry for entry in entries if not entry.name.startswith("."))
        return [f"{entry.name}/" if entry.is_dir() else entry.name.removesuffix(".md") for entry in shown]
    return []


def _note_names(root: str) -> Iterator[str]:
    for _, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (name.removesuffix(".md") if name.endswith((".md", ".base")) else "" for name in ("", *names))


def _tag_mark(typed: str) -> str:
    return next((mark for mark in ("#", "tag:#", "tag:") if typed.startswith(mark)), "")


def _tags(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    before = typed[: typed.rfind(",") + 1]
    before += _tag_mark(typed[len(before) :])
    return _starting(typed, [before + tag for tag in _tags_in(root)]) if (root := _root(context)) else []


def _tags_in(root: str) -> list[str]:
    """The vault's tags, from the owner if one is running, since it keeps the catalog to itself."""
    with suppress(OSError, ValueError, VaultError), closing(QuickLine(root, _ANSWER_SECONDS)) as line:
        answer = line.exchange(encoded({"kind": "operation", "name": "memory_tags", "arguments": {}}))
        return [tag["name"] for tag in json.loads(result_in(answer))["tags"]]
    from vault_memory.vault.catalog.stored_tags import stored_tags

    return stored_tags(Path(root))


def _starting(typed: str, options: list[str]) -> list[str]:
    """The options that start as typed, in any case if none does exactly, and with no control character."""
    from unicodedata import category, normalize

    folded = normalize("NFC", typed).casefold()
    found = [option for option in options if option.startswith(typed)] or [
        option for option in options if normalize("NFC", option).casefold().startswith(folded)
    ]
    return sorted({option for option in found if not {"Cc", "Cs"} & set(map(category, option))}, key=str.casefold)
