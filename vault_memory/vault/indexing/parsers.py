"""Parsing a long backlog on every core, ahead of the reconciler.

This only saves the reconciler work. It still looks at each file itself, and uses a record only if it is of those bytes.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile

from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath
from vault_memory.system.processes import usable_cores
from vault_memory.vault.disk.files import snapshot
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.indexing.parser_process import ParserProcess, Records, Source, Texts

log = logging.getLogger(__name__)

LEAST_BACKLOG = 600
"""Fewer files than this are parsed before other processes would have made up for their start."""
_CORES = min(8, usable_cores())
"""With more processes than this, the owner could not store what they parse."""
_JOB_FILES, _JOB_BYTES = 50, 2**18
_JOBS = 4 * _CORES
LOOK_AHEAD = _JOBS * _JOB_FILES


class Parsers:
    """The parsing processes, which run only while there is a long backlog. Only the indexer's thread calls this."""

    def __init__(self, folder: VaultFolder, is_indexed: Callable[[Source], bool], on_done: Callable[[], None]) -> None:
        self._folder, self._is_indexed, self._on_done = folder, is_indexed, on_done
        self._threads: ThreadPoolExecutor | None = None
        self._processes: dict[int, ParserProcess] = {}
        """The processes, by the thread that talks to each."""
        self._jobs: dict[NotePath, Future[Records]] = {}
        self._is_failing = False

    def ready(self, upcoming: Sequence[NotePath], backlog: int) -> list[NotePath]:
        """Hands out work, and gives the first of the backlog's next paths, as far as none is still being parsed."""
        if self._threads is None and backlog >= LEAST_BACKLOG and _CORES > 1:
            self._threads = ThreadPoolExecutor(_CORES, "parsers")
        if self._threads and not self._is_failing:
            waiting = [path for path in reversed(upcoming) if path not in self._jobs]
            least = _JOB_FILES if backlog > len(upcoming) else 1
            while len(waiting) >= least and len(set(self._jobs.values())) < _JOBS:
                paths, texts = self._read(waiting)
                self._jobs |= dict.fromkeys(paths, job := self._threads.submit(self._parse, texts))
                job.add_done_callback(lambda _: self._on_done())
            return list(takewhile(lambda path: path in self._jobs and self._jobs[path].done(), upcoming))
        return list(upcoming)

    def records(self, paths: Iterable[NotePath]) -> Records:
        """The finished records of these paths, and of any others in the same jobs."""
        jobs = {job for path in paths if (job := self._jobs.get(path)) and job.done()}
        return {source: record for job in jobs for source, record in job.result().items()}

    def forget(self, paths: Iterable[NotePath]) -> None:
        for path in paths:
            self._jobs.pop(path, None)

    def _read(self, waiting: list[NotePath]) -> tuple[list[NotePath], Texts]:
        """Takes a job's worth off the end of the list."""
        folder, paths, texts, size = self._folder, list[NotePath](), Texts(), 0
        # On Windows, a file that is open cannot be replaced.
        with folder.disk_lock:
            while waiting and len(paths) < _JOB_FILES and size <= _JOB_BYTES:
                paths.append(path := waiting.pop())
                with suppress(OSError, VaultError):
                    if path.is_versioned and (found := snapshot(f"{folder.root}/{path}", with_id=False)):
                        texts[Source(path, found.digest, not folder.exclusions.hides(path))] = found.data
                        size += len(found.data)
        return paths, {source: data for source, data in texts.items() if not self._is_indexed(source)}

    def _parse(self, texts: Texts) -> Records:
        if not texts or self._is_failing:
            return {}
        try:
            if (thread := threading.get_ident()) not in self._processes:
                self._processes[thread] = ParserProcess()
            return self._processes[thread].parse(texts)
        except Exception as error:
            if not self._is_failing:
                log.warning("A process that parses notes failed, so the owner parses the rest: %r", error)
            self._is_failing = True
            return {}

    def close(self) -> None:
        """Ends the processes. The next long backlog starts others."""
        if self._threads:
            self._is_failing = True
            for process in list(self._processes.values()):
                process.kill()
            self._threads.shutdown()
            for process in self._processes.values():
                process.close()
            self._threads, self._processes, self._jobs, self._is_failing = None, {}, {}, False
