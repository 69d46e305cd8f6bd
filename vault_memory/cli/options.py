"""The options that commands share."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from vault_memory.client.connection import URL_VARIABLE, Connection
from vault_memory.config.vaults import find_vault
from vault_memory.errors import InvalidArgument

Callback = Callable[..., None]

vault_option = click.option(
    "--vault",
    metavar="PATH",
    shell_complete=click.Path(file_okay=False).shell_complete,
    help="The vault's folder. By default $VAULT_MEMORY_VAULT, else the vault around this folder, else ~/memory-vault.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
# Their values have names of their own, so that a command may have arguments called `url` and `token`.
_REMOTE_OPTIONS = (
    click.option(
        "--url", "server_url", metavar="URL", help="A served vault, in place of a folder; or $VAULT_MEMORY_URL."
    ),
    click.option("--token", "server_token", metavar="TOKEN", help="Its token; or $VAULT_MEMORY_TOKEN, which is safer."),
    click.option("--cacert", metavar="FILE", help="The certificate to trust for it; or $VAULT_MEMORY_CACERT."),
)


def _only_local(context: click.Context, step: str) -> InvalidArgument:
    return InvalidArgument(f"`{context.command_path}` works only on a vault's folder, not on a URL. {step}")


def _refuse_url(context: click.Context, _: click.Parameter, url: str | None) -> None:
    if url is not None:
        raise _only_local(context, "Run it on the vault's own machine, without --url.")


no_url_option = click.option(
    "--url", "server_url", hidden=True, expose_value=False, is_eager=True, callback=_refuse_url
)
"""The option that refuses `--url`, for a command that works only on this machine."""


def require_folder(vault: str | None) -> None:
    """Someone whose other commands go to a server would not expect this one to act on some vault here."""
    if vault is None and os.environ.get(URL_VARIABLE):
        step = f"${URL_VARIABLE} is set: run it on that server's machine, or name a folder here with --vault."
        raise _only_local(click.get_current_context(), step)


def connected(*, local: bool = False, agent: str = "cli") -> Callable[[Callback], Callback]:
    """Gives a command the options that choose a vault, and calls it with a `connection` in their place.

    With `local`, the vault must be a folder.
    """

    def decorate(command: Callback) -> Callback:
        @wraps(command)
        def run(
            vault: str | None,
            server_url: str | None = None,
            server_token: str | None = None,
            cacert: str | None = None,
            **given: Any,
        ) -> None:
            if local:
                require_folder(vault)
            command(connection=_connection(vault, server_url, server_token, cacert, agent), **given)

        decorated: Callback = run
        for option in reversed([vault_option, *([no_url_option] if local else _REMOTE_OPTIONS)]):
            decorated = option(decorated)
        return decorated

    return decorate


def require_one_vault(vault: str | None, url: str | None, token: str | None, cacert: str | None) -> None:
    """The options must name a folder or a served vault, and not parts of both."""
    if vault is not None and url is not None:
        raise InvalidArgument("--vault and --url each name a vault. Give one of them.")
    if url is None and (token, cacert) != (None, None):
        # On a folder the command would run with all the user's rights, and not with the token's.
        raise InvalidArgument("--token and --cacert are for a served vault. Give its --url too, or leave them out.")


def _connection(vault: str | None, url: str | None, token: str | None, cacert: str | None, agent: str) -> Connection:
    if url is None and vault is None:
        url = os.environ.get(URL_VARIABLE) or None
    require_one_vault(vault, url, token, cacert)
    if url is not None:
        return Connection.to_url(url, token, agent, cacert)
    return Connection.to_folder(find_vault(vault), agent)
