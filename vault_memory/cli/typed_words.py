"""Options as people type them, and the names of options in the messages that they get back."""

import re
from collections.abc import Iterable

import click

from vault_memory.errors import InvalidArgument

_HABITS = {
    "-h": ["--help"],
    "-n": ["--limit"],
    "-r": ["--recursive"],
    "-R": ["--recursive"],
    "--append": ["--merge-strategy", "append"],
    "--property": ["--properties"],
    "--tag": ["--tags"],
    "--add-tag": ["--add-tags"],
    "--remove-tag": ["--remove-tags"],
}
"""What other programs have taught people to type, for a command that has the option on the right."""
_MAY_BE_OVERRIDDEN = ("--vault", "--url", "--token", "--cacert", "--format")
"""A shell alias may give one of these, and its user another."""
_LONG_OPTION = re.compile(r"--[A-Za-z][\w-]*")


def flag_of(argument: str) -> str:
    """The option for an argument of an operation: `--old-text` for `oldText`."""
    return "--" + re.sub(r"(?<=[a-z])[A-Z]", lambda capital: f"-{capital[0].lower()}", argument).replace("_", "-")


def usual_words(command: click.Command, words: list[str]) -> list[str]:
    """The words with each option under its own name. An option that would silently lose a value is refused."""
    options = {
        flag: one
        for one in command.params
        if isinstance(one, click.Option)
        for flag in (*one.opts, *one.secondary_opts)
    }
    known, rest, usual, values = [*options, "--help"], words[::-1], list[str](), dict[str, list[str]]()
    while rest and rest[-1] != "--":
        word = rest.pop()
        flag, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
        meant, *implied = _HABITS.get(flag) or [flag_of(flag[2:]) if _LONG_OPTION.fullmatch(flag) else flag]
        if flag in known:
            meant, implied = flag, []
        elif meant not in known or (implied and equals):
            if command.context_settings.get("ignore_unknown_options") and re.fullmatch(r"--[a-z][A-Za-z-]*", flag):
                raise InvalidArgument(
                    f"There is no option {flag}.{did_you_mean(flag, known)}"
                    " To search for that text, put it in '\"quotes\"'."
                )
            usual.append(word)
            continue
        if meant == "--help" or options[meant].is_flag:
            usual.append(meant + equals + value)
            continue
        given = [value] if equals else implied or [rest.pop() for _ in rest[:1]]
        if not (options[meant].multiple or meant in _MAY_BE_OVERRIDDEN) and values.setdefault(meant, given) != given:
            raise InvalidArgument(f"{meant} takes one value, and was given two. Give it once.")
        usual += [meant, *given]
    return usual + rest[::-1]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    near = get_close_matches(word, list(known), 1, 0.7)
    return f" Did you mean {near[0]}?" if near else ""


def with_flags(message: str, arguments: Iterable[str]) -> str:
    """An operation's message, in which an argument such as `oldText` has the name of its option."""
    names = set(arguments)
    return re.sub(
        r"(?<!\S)[a-z]+[A-Z][A-Za-z]+(?=[:,.]?(?:\s|$))",
        lambda word: flag_of(word[0]) if word[0] in names else word[0],
        message,
    )
