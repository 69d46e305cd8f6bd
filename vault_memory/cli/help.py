"""Help that is laid out by `guide`, and the messages for a command line that is wrong."""

import textwrap

import click

from vault_memory.cli.guide import ALIASES, JOBS, OTHER_WORDS, SUBCOMMANDS
from vault_memory.cli.typed_words import did_you_mean

_EXAMPLE_WIDTH = 35
_SHARED_OPTIONS = ("--vault", "--url", "--token", "--cacert")


class GuidedGroup(click.Group):
    """A group that lists its commands with examples, and takes or corrects what people guess."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or self.commands.get(ALIASES.get(cmd_name, ""))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An option that most commands share may also come before the command's name."""
        count = 0
        while count < len(args) and args[count].partition("=")[0] in (*_SHARED_OPTIONS, "--json"):
            count += 2 if args[count] in _SHARED_OPTIONS else 1
        if args[count:] and not args[count].startswith("-"):
            args = [args[count], *args[:count], *args[count + 1 :]]
        elif count and ctx.resilient_parsing:
            args = args[count:]
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if command := self.get_command(ctx, args[0]):
            return command.name, command, args[1:]
        if ctx.resilient_parsing or args[0].startswith("-"):
            return super().resolve_command(ctx, args)
        raise self.no_such_command(ctx, args[0])

    def no_such_command(self, ctx: click.Context, word: str) -> click.UsageError:
        names = [name for name, command in self.commands.items() if not command.hidden]
        if self.name in SUBCOMMANDS:
            step = did_you_mean(word.lower(), names) or f" Choose from {', '.join(names)}."
        elif word in OTHER_WORDS:
            step = f" Did you mean {OTHER_WORDS[word]}?"
        else:
            below = [f"{group} {name}" for group, commands in SUBCOMMANDS.items() for name in commands]
            step = did_you_mean(word.lower().removeprefix("memory_"), names + below)
        return click.UsageError(f"There is no command {word!r}.{step}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        group = self.name if self.name in SUBCOMMANDS else None
        for title, commands in ({"Commands": SUBCOMMANDS[group]} if group else JOBS).items():
            with formatter.section(title):
                for name, (summary, *examples) in commands.items():
                    words = f"{group} {name}" if group else name
                    example = examples[0] if examples else next(iter(SUBCOMMANDS[name].values()))[1]
                    shown = example if len(example) <= _EXAMPLE_WIDTH else f"{words} ..."
                    _write_row(formatter, words, shown, summary)


def _write_row(formatter: click.HelpFormatter, command: str, example: str, summary: str) -> None:
    """In a narrow terminal the summary goes under the example."""
    formatter.write(f"  {click.style(command, bold=True)}{example.removeprefix(command)}")
    if formatter.width >= 76:
        formatter.write(f"{' ' * (_EXAMPLE_WIDTH + 2 - len(example))}{summary}\n")
    else:
        formatter.write(f"\n{textwrap.indent(summary, ' ' * 6)}\n")


def add_examples(cli: click.Group) -> None:
    """Gives each command its summary, which the shells show too, and ends its help with its examples."""
    tables = [(cli, commands) for commands in JOBS.values()]
    tables += [(group, SUBCOMMANDS[name]) for name, group in cli.commands.items() if isinstance(group, click.Group)]
    for group, commands in tables:
        for name, (summary, *examples) in commands.items():
            command = group.commands[name]
            command.short_help = summary
            if examples:
                lines = (f"  vault-memory {example}" for example in examples)
                command.epilog = "\n".join(["\b", f"Example{'s' * (len(examples) > 1)}:", *lines])


def show_usage_error(error: click.UsageError) -> None:
    """Prints a usage error, with the likely cause of a missing or an extra word, and the command's examples."""
    message = error.format_message()
    if message.startswith("Got unexpected extra argument"):
        message += ". Put a value that has spaces in quotes, and give any other with its option."
    elif isinstance(error, click.MissingParameter) and error.param and error.param.name == "query":
        message += " A shell drops all that follows a #, so put a tag in quotes."
    (click.UsageError(message, error.ctx) if message != error.format_message() else error).show()
    if error.ctx and not isinstance(error.ctx.command, click.Group) and error.ctx.command.epilog:
        click.echo(error.ctx.command.epilog.removeprefix("\b"), err=True)


def _command_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    before = context.params.get("words")
    tables = [SUBCOMMANDS.get(" ".join(before), {})] if isinstance(before, tuple) and before else JOBS.values()
    return [name for commands in tables for name in commands if name.startswith(typed)]


@click.command("help")
@click.argument("words", metavar="[COMMAND]...", nargs=-1, shell_complete=_command_names)
@click.pass_context
def help_command(context: click.Context, words: tuple[str, ...]) -> None:
    """Show the options and examples of a command, or else list the commands."""
    context = context.find_root()
    for word in words:
        if isinstance(group := context.command, GuidedGroup):
            if not (command := group.get_command(context, word)):
                raise group.no_such_command(context, word)
            context = click.Context(command, context, command.name, **command.context_settings)
    click.echo(context.get_help())
