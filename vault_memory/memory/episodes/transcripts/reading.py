"""A transcript of either client, as one stream of events."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

from vault_memory.memory.episodes.transcripts.claude import ClaudeReader
from vault_memory.memory.episodes.transcripts.codex import CodexReader
from vault_memory.memory.episodes.transcripts.events import Event
from vault_memory.memory.episodes.transcripts.lines import objects_in, string
from vault_memory.model.times import parse_time

Timed = tuple[float | None, Event]


def events_of(transcript: Path) -> Iterator[Timed]:
    """Yields each event with its time, if its line has one. What a subagent did comes in where it began."""
    waiting = sorted(_subagents(transcript), reverse=True)
    for at, event in _events(transcript):
        while waiting and at is not None and waiting[-1][0] < at:
            yield from _events(waiting.pop()[1])
        yield at, event
    while waiting:
        yield from _events(waiting.pop()[1])


def _subagents(transcript: Path) -> Iterator[tuple[float, Path]]:
    for path in (transcript.parent / transcript.stem / "subagents").glob("*.jsonl"):
        with suppress(OSError):
            if path.is_file():
                with closing(_events(path)) as found:
                    yield next((at for at, _ in found if at is not None), math.inf), path


def _events(path: Path) -> Generator[Timed, None, None]:
    # No line means something to both readers, so the file need not be recognised first.
    readers = (ClaudeReader(), CodexReader())
    with path.open("rb") as file:
        for line in objects_in(file):
            if found := [event for reader in readers for event in reader.events(line)]:
                at = _time(string(line.get("timestamp")))
                yield from ((at, event) for event in found)


def _time(text: str) -> float | None:
    try:
        return parse_time(text)
    except ValueError:
        return None
