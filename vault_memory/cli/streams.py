"""The standard streams of the command in hand: those of this process, or of the client for which an owner runs it."""

import sys
from contextvars import ContextVar
from typing import NamedTuple, TextIO


class Streams(NamedTuple):
    stdin: TextIO
    stdout: TextIO
    stderr: TextIO


CLIENTS_STREAMS: ContextVar[Streams | None] = ContextVar("streams", default=None)


def streams() -> Streams:
    return CLIENTS_STREAMS.get() or Streams(sys.stdin, sys.stdout, sys.stderr)
