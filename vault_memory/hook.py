"""Claude Code's hook: `python -m vault_memory.hook --vault PATH [VARIABLE=VALUE]...`, with the event as its input.

It runs before every prompt, so it imports little. It never exits with 2, which would erase the prompt.
"""

import os
import sys

from vault_memory.client.quick_command import packed, unpacked
from vault_memory.client.quick_line import RESULT, QuickLine

PATIENCE = 5.0
"""The seconds that a hook waits for the vault, well inside the timeouts that `hooks install` sets."""
_USAGE = "vault-memory: a hook takes --vault PATH, and Claude Code's event as JSON on its input.\n"


def _answer_in_owner(root: str, data: bytes) -> tuple[int, str] | None:
    """None unless a running owner takes the event as a prompt's. It reads the JSON, which spares us loading `json`."""
    if b"UserPromptSubmit" not in data:
        return None
    try:
        request = b'{"kind":"prompt hook","fields":"%s"}' % packed(os.getcwd(), data.decode("latin-1")).encode()
        line = QuickLine(root, PATIENCE)
    except (OSError, ValueError):
        return None
    try:
        answer = line.exchange(request)
    except OSError as error:
        return (0, "") if isinstance(error, TimeoutError) else None
    finally:
        line.close()
    return (0, unpacked(answer[2:-1].decode())[0]) if answer.startswith(RESULT + b'"') else None


def _answer(arguments: list[str]) -> tuple[int, str] | None:
    """The exit code and the output. None if the arguments or the input are not a hook's."""
    if len(arguments) < 2 or arguments[0] != "--vault":
        return None
    try:
        os.environ.update(dict(one.split("=", 1) for one in arguments[2:]))
    except ValueError:
        return None
    root, data = os.path.realpath(arguments[1]), sys.stdin.buffer.read()
    if answer := _answer_in_owner(root, data):
        return answer
    from vault_memory.client.hook_work import answer_event

    return answer_event(root, data, PATIENCE)


def main(arguments: list[str]) -> int:
    code, output = _answer(arguments) or (1, _USAGE)
    (sys.stderr if code else sys.stdout).write(output)
    return code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
