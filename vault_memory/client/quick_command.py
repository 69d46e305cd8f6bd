"""Having a running owner carry out a command line, since loading the commands takes five times as long as Python does.

The owner parses it with the same commands and renders it with the same views; `cli.in_owner` is that side. Like
`quick_line`, this module imports next to nothing.
"""

import io
import os
import sys

from vault_memory.client.quick_line import FAREWELL, RESULT, QuickLine
from vault_memory.config.locating import vault_folder

DONE, DECLINED, WOULD_CHANGE, NEEDS_INPUT = "done", "declined", "would change", "needs input"
"""How the owner's answer begins. Only with the first has it done anything."""
FIRST_TRY, MAY_CHANGE, WITH_INPUT = "first try", "may change", "with input"
"""How a request begins. A first try changes nothing, so it can be made again if its line breaks."""
_ANSWER_SECONDS = 300
_ABOUT_THE_OWNER = ("mcp", "serve", "stop", "merge-driver")
"""The commands that must not wait for an owner, nor make it load the others only to decline them."""


class OutcomeUnknown(Exception):
    """The line broke while the owner may have been changing the vault."""


def packed(*fields: str) -> str:
    """Joins the fields in hexadecimal, so that the result is the text of a JSON string as it stands."""
    return " ".join(field.encode(errors="surrogatepass").hex() for field in fields)


def unpacked(text: str) -> list[str]:
    return [bytes.fromhex(field).decode(errors="surrogatepass") for field in text.split(" ")]


def run_in_owner(words: list[str]) -> int | None:
    """Gives the command's exit code, or None if nothing was done and the command is left to this process."""
    if not words or words[0] in _ABOUT_THE_OWNER or None in (sys.stdin, sys.stdout, sys.stderr):
        return None
    if not (named := _vault_named(words)) and os.environ.get("VAULT_MEMORY_URL"):
        return None
    try:
        if not os.path.isdir(root := vault_folder(named)):
            return None
        terminals = "".join(str(int(stream.isatty())) for stream in (sys.stdin, sys.stdout, sys.stderr))
        command = [terminals, os.getcwd(), named, *words]
    except (OSError, ValueError):
        return None
    outcome, *rest = _ask(root, FIRST_TRY, "", command)
    if outcome == WOULD_CHANGE:
        outcome, *rest = _ask(root, MAY_CHANGE, "", command)
    elif outcome == NEEDS_INPUT and not sys.stdin.isatty():
        data = sys.stdin.buffer.read(int(rest[0]))
        sys.stdin = io.TextIOWrapper(io.BytesIO(data))
        outcome, *rest = _ask(root, WITH_INPUT, data.decode(errors="surrogateescape"), command)
    return _finish(*rest) if outcome == DONE else None


def _vault_named(words: list[str]) -> str:
    """What seems to be the value of `--vault`. The owner declines the command if its parser finds another."""
    pairs = zip(words, [*words[1:], ""], strict=False)
    found = [after if word == "--vault" else word[8:] for word, after in pairs if word.partition("=")[0] == "--vault"]
    return found[-1] if found else ""


def _ask(root: str, stage: str, given_input: str, command: list[str]) -> list[str]:
    """Each request has a line of its own, since the owner may have gone while a slow pipe was read."""
    try:
        line = QuickLine(root, _ANSWER_SECONDS)
    except (OSError, ValueError):
        return [DECLINED]
    try:
        answer = line.exchange(b'{"kind":"command","fields":"%s"}' % packed(stage, given_input, *command).encode())
    except OSError:
        answer = b""
    finally:
        line.close()
    if answer.startswith(RESULT):
        return unpacked(answer[2:-1].decode())
    if stage == FIRST_TRY or answer == FAREWELL:
        return [DECLINED]
    raise OutcomeUnknown


def _finish(code: str, output: str, errors: str) -> int:
    try:
        for stream, text in ((sys.stdout, output), (sys.stderr, errors)):
            # With no buffer, nothing is left for Python to fail on as it exits.
            raw, data = getattr(stream.buffer, "raw", stream.buffer), memoryview(text.encode(errors="replace"))
            while data:
                data = data[raw.write(data) :]
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print(f"Error: {error}", file=sys.stderr)
        return 1
    return int(code)
