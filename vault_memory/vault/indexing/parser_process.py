"""A process that parses notes for the owner. It ends with its input, so also when the owner is killed."""

import gc
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple

from vault_memory.model.paths import NotePath
from vault_memory.notes.formats import FORMATS
from vault_memory.system.processes import start_apart
from vault_memory.vault.catalog.records import record_of
from vault_memory.vault.catalog.rows import Rows, rows_of

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Source(NamedTuple):
    """All that a file's record depends on."""

    path: NotePath
    digest: bytes
    listed: bool


Texts = dict[Source, bytes]
Records = dict[Source, Rows]


class ParserProcess:
    """The owner's end of one such process, for one thread at a time."""

    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", "vault_memory.vault.indexing.parser_process"]
        self._process = start_apart(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def parse(self, texts: Texts) -> Records:
        """A file that could not be parsed is left out. Raises OSError, EOFError or PickleError if the process died."""
        assert self._process.stdin and self._process.stdout
        pickle.dump([(*source, data) for source, data in texts.items()], self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        records = pickle.load(self._process.stdout)
        return {source: record for source, record in zip(texts, records, strict=True) if record}

    def kill(self) -> None:
        """Ends the process at once. Any thread may call this."""
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()


def _record(path: NotePath, digest: bytes, listed: bool, data: bytes) -> Rows | None:
    # The owner tries such a file itself, and says what is wrong with it.
    with suppress(Exception):
        return rows_of(path, record_of(path, FORMATS[path.kind].as_markdown(data.decode()), digest, listed=listed))
    return None


def _serve() -> None:
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(EOFError, OSError, pickle.UnpicklingError), sys.stdout.buffer as answers:
        while True:
            # The records are freed here before the owner makes its copies.
            answer = pickle.dumps([_record(*file) for file in pickle.load(sys.stdin.buffer)], pickle.HIGHEST_PROTOCOL)
            answers.write(answer)
            answers.flush()


if __name__ == "__main__":
    _serve()
