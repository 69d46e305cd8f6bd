"""The command line. It must start quickly, so anything heavy is imported by the command that needs it."""

import io
import os
import sys

import click

from vault_memory.cli.completion import COMPLETE_VARIABLE, completion
from vault_memory.cli.help import GuidedGroup, add_examples, help_command, show_usage_error
from vault_memory.cli.install.commands import hooks, mcp_install
from vault_memory.cli.lifecycle import init, mcp, serve, stop
from vault_memory.cli.memories import export, extract
from vault_memory.cli.operations import add_operations
from vault_memory.cli.syncing import merge_driver, sync
from vault_memory.cli.team import restore_backup
from vault_memory.errors import VaultError
from vault_memory.model.release import VERSION


@click.group(
    cls=GuidedGroup,
    commands=[export, extract, hooks, init, mcp, mcp_install, merge_driver, restore_backup, serve, stop, sync],
    epilog="`vault-memory help COMMAND` gives a command's options and more examples. Most take --vault PATH to choose"
    " the vault, and --json.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="vault-memory")
def cli() -> None:
    """A Markdown knowledge base that people and AI agents share."""


cli.add_command(completion)
cli.add_command(help_command)
add_operations(cli)
add_examples(cli)


def main() -> None:
    """Every failure exits with 1: an agent's hook would take click's 2 as an order to block."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="")
    if COMPLETE_VARIABLE in os.environ:
        from vault_memory.cli.shells import register_shells

        register_shells()
    try:
        sys.exit(cli.main(prog_name="vault-memory", standalone_mode=False, windows_expand_args=False))
    except click.UsageError as error:
        show_usage_error(error)
    except click.ClickException as error:
        error.show()
    except click.Abort:
        sys.exit(130)
    except VaultError as error:
        from vault_memory.cli.output import show_error

        show_error(error, as_json="--json" in sys.argv)
    except OSError as error:
        click.echo(f"Error: {error}", err=True)
    sys.exit(1)
