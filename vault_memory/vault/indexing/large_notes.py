"""Parsing large notes in a process of their own, so that no other note's indexing, write or search waits for them."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal

from vault_memory.model.paths import NotePath
from vault_memory.vault.indexing.parser_process import ParserProcess, Records, Source

log = logging.getLogger(__name__)

LARGE_BYTES = 2**19
"""A smaller note is parsed before a process would have started."""
_WAITING_BYTES = 2**26
CALLER: ContextVar[str | None] = ContextVar("caller", default=None)
"""The name of whoever made the request under way."""

Awaited = Literal["own", "saved", "all"]
"""The large notes that this caller has saved; those that any has; or also those that other programs have changed."""
Publish = Callable[[Records], Iterator[None]]


@dataclass(eq=False)
class _Job:
    source: Source
    data: bytes = b""
    publish: Publish = lambda _: iter(())
    publishing: tuple[Publish, Iterator[None]] | None = None
    """The `publish` that is under way, and its remaining steps."""
    savers: set[str | None] = field(default_factory=set)
    parsing: Future[Records] | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class LargeNotes:
    """Until a note is parsed, the indexes keep its earlier text. `paths` and `wait` are for any thread."""

    def __init__(self, on_parsed: Callable[[], None]) -> None:
        self._on_parsed = on_parsed
        self._jobs: list[_Job] = []
        """Only the first is being parsed. A note that changes meanwhile gets one more."""
        self._thread = ThreadPoolExecutor(1, "large notes")
        self._process: ParserProcess | None = None

    @property
    def paths(self) -> set[NotePath]:
        return {job.source.path for job in list(self._jobs)}

    @property
    def is_full(self) -> bool:
        """Whether so much text waits in memory to be parsed that no more of a backlog should be read."""
        return sum(len(job.data) for job in self._jobs) > _WAITING_BYTES

    def _jobs_of(self, path: NotePath) -> list[_Job]:
        return [job for job in self._jobs if job.source.path == path]

    def add(self, source: Source, data: bytes, publish: Publish) -> None:
        """`publish` is given the note's record, or none if it has to parse the note itself. It works in steps."""
        job = next(reversed(self._jobs_of(source.path)), None)
        if job is None or (job.parsing and job.source != source):
            self._jobs.append(job := _Job(source))
        job.source, job.data, job.publish = source, data, publish

    def saved_by(self, path: NotePath, savers: Iterable[str | None]) -> None:
        for job in self._jobs_of(path)[-1:]:
            job.savers = job.savers.union(savers)

    def drop(self, paths: Iterable[NotePath]) -> None:
        """Ends the jobs of these paths, whose text as it was read is out of date and must not reach the indexes."""
        for job in [job for path in paths for job in self._jobs_of(path)]:
            if job.parsing:
                self._end_process()
            self._end(job)

    def advance(self) -> bool:
        """Takes a step in publishing a parsed note, and gives whether there was one. Then it starts on the next."""
        job = self._jobs[0] if self._jobs else None
        if is_parsed := bool(job and job.parsing and job.parsing.done()):
            assert job
            # After a step that fails, publishing starts again. So it does if the file was looked at anew meanwhile.
            (publish, steps), job.publishing = job.publishing or (job.publish, job.publish(self._records(job))), None
            if next(steps, True) is None:
                job.publishing = publish, steps
            elif publish is job.publish:
                self._end(job)
        if not self._jobs:
            self._end_process()
        elif not (job := self._jobs[0]).parsing:
            job.parsing = self._start(job)
            job.parsing.add_done_callback(lambda _: self._on_parsed())
        return is_parsed

    def _records(self, job: _Job) -> Records:
        assert job.parsing
        if error := job.parsing.exception():
            log.warning("The process that parses large notes failed, so the owner parses this one: %r", error)
        if error or len(self._jobs) == 1:
            self._end_process()
        return {} if error else job.parsing.result()

    def _start(self, job: _Job) -> Future[Records]:
        try:
            self._process = self._process or ParserProcess()
        except OSError as error:
            (failed := Future[Records]()).set_exception(error)
            return failed
        return self._thread.submit(self._process.parse, {job.source: job.data})

    def _end(self, job: _Job) -> None:
        self._jobs.remove(job)
        job.ended.set()

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            self._thread.submit(process.close).result()

    def wait(self, awaited: Awaited, seconds: float) -> bool:
        """Gives whether those notes are indexed, as they were when this was called."""
        deadline, caller = time.monotonic() + seconds, CALLER.get()
        return all(
            job.ended.wait(max(0, deadline - time.monotonic()))
            for job in list(self._jobs)
            if awaited == "all" or (job.savers if awaited == "saved" else caller in job.savers)
        )

    def close(self) -> None:
        self.drop(self.paths)
        self._end_process()
        self._thread.shutdown()
