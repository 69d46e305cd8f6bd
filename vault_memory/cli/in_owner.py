"""Carrying out a client's command line inside the owner. `client.quick_command` is the other side.

Every command made from the operation table runs here. What needs the client's own files, environment or terminal
is declined, and so are help and mistakes in the words: the client then loads the commands itself.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import click

from vault_memory.cli import cli
from vault_memory.cli.operations import OperationCommand
from vault_memory.cli.output import show_error
from vault_memory.cli.streams import CLIENTS_STREAMS, Streams
from vault_memory.client import quick_command
from vault_memory.client.connection import Connection, only_reads
from vault_memory.client.line import encoded, result_in
from vault_memory.client.quick_command import DECLINED, DONE, FIRST_TRY, NEEDS_INPUT, WITH_INPUT, WOULD_CHANGE
from vault_memory.errors import VaultError


class _BackToClient(Exception):
    """The command stopped before it did anything. The exception's arguments are the answer for the client."""


class _Output(io.StringIO):
    def __init__(self, is_terminal: bool) -> None:
        super().__init__(newline="")
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal


@dataclass
class _Input:
    """The client reads its input only when the command asks for it, since it may never end."""

    data: bytes | None
    is_terminal: bool

    @property
    def buffer(self) -> "_Input":
        return self

    def isatty(self) -> bool:
        return self.is_terminal

    def read(self, size: int) -> bytes:
        if self.data is None:
            raise _BackToClient(NEEDS_INPUT, str(size))
        return self.data


@dataclass
class _InnerLine:
    """A line from the owner to itself."""

    answer: Callable[[bytes], bytes]
    directory: str
    may_change: bool
    is_open: bool = True

    def exchange(self, request: dict[str, Any]) -> bytes:
        if "environment" in request:
            raise _BackToClient(DECLINED)
        if not (self.may_change or only_reads(request["name"])):
            raise _BackToClient(WOULD_CHANGE)
        return result_in(self.answer(encoded(request | {"directory": self.directory})))

    def close(self) -> None:
        pass


def run_command(fields: str, answer: Callable[[bytes], bytes], is_indexed: Callable[[], bool], root: Path) -> str:
    """Runs a packed command line and packs the outcome. `answer` answers one request of the direct protocol."""
    stage, given_input, terminals, directory, vault, *words = quick_command.unpacked(fields)
    command, given = _parsed(words)
    if command is None or (given.pop("vault") or "") != vault or _names_a_server(given):
        return quick_command.packed(DECLINED)
    if command.shows_progress(is_indexed):
        return quick_command.packed(DECLINED)
    data = given_input.encode(errors="surrogateescape") if stage == WITH_INPUT else None
    output, errors = _Output(terminals[1] == "1"), _Output(terminals[2] == "1")
    line, code = _InnerLine(answer, directory, may_change=stage != FIRST_TRY), 0
    former = CLIENTS_STREAMS.set(Streams(cast(Any, _Input(data, terminals[0] == "1")), output, errors))
    try:
        command.run(Connection(lambda: line, "cli", root=root), is_indexed=True, directory=directory, **given)
    except _BackToClient as back:
        return quick_command.packed(*back.args)
    except VaultError as error:
        show_error(error, as_json="--json" in words)
        code = 1
    except SystemExit as ending:
        code = cast(int, ending.code)
    finally:
        CLIENTS_STREAMS.reset(former)
    return quick_command.packed(DONE, str(code), output.getvalue(), errors.getvalue())


def _parsed(words: list[str]) -> tuple[OperationCommand | None, dict[str, Any]]:
    """The command and the values of its parameters, if the words are a correct call of an operation's command."""
    command: click.Command | None = cli
    while isinstance(command, click.Group) and words:
        command, words = command.get_command(click.Context(command), words[0]), words[1:]
    if not isinstance(command, OperationCommand) or {"--help", "-h"}.intersection(words):
        return None, {}
    try:
        # With no option for help, nothing can print while it parses.
        return command, command.make_context(command.name, words, help_option_names=[]).params
    except (click.ClickException, VaultError):
        return None, {}


def _names_a_server(given: dict[str, Any]) -> bool:
    """Takes `--url`, `--token` and `--cacert` out of `given`, and says whether any had a value."""
    return {given.pop(name, None) for name in ("server_url", "server_token", "cacert")} != {None}
