"""An episode as a note. What came from the session is set as code, where it can be no link, tag or HTML."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from vault_memory.errors import Unavailable
from vault_memory.memory.episodes.episode import Command, Episode, Trouble
from vault_memory.memory.episodes.excerpts import digest
from vault_memory.memory.episodes.labels import domains_of, task_type_of
from vault_memory.memory.inference.intent import intent_of
from vault_memory.model.times import iso
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.fences import fence_for
from vault_memory.notes.properties.splice import set_properties

TYPE = "episode"
FORMAT = 1
_CORRECTABLE = (
    *("title", "outcome", "project", "branch", "intent", "task_type", "domains", "files_changed"),
    *("tests_before", "tests_after", "commit", "pull_request"),
)
"""The properties that a person may correct. New ones go at the end, since a note's mark lists them in this order."""
_MARK = "<!-- A new capture rewrites the text above, unless you have edited it. Your notes can go below. {} -->"
_MARKED = re.compile(r"^<!-- A new capture [^\n]{0,200} ([0-9a-f]{8}):([0-9a-f]{0,200}) -->", re.MULTILINE)
"""The mark holds a digest of the text and of each correctable property, as they were captured."""
_WORDS = re.compile(r"[^\W_]+")
_NAME_BYTES = 60


def file_name(episode: Episode) -> str:
    """Returns the note's path in the episodes' folder, without an extension. It is the same for every capture."""
    words = _WORDS.findall(unicodedata.normalize("NFC", episode.prompt[:300].lower()))[:8]
    slug = "-".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
    return f"{iso(episode.started)[:10]}/{slug or TYPE}-{episode.id[-6:]}"


def note_text(
    episode: Episode, current: str | None, *, diff: str | None, recalled: Sequence[str], settled: Collection[str] = ()
) -> tuple[str, bool]:
    """The note after this capture, and whether its text was brought up to date: what a person has edited stays.

    `diff` and `recalled` are the targets of links. The `settled` properties stay as they are.
    """
    properties, body = _properties(episode, diff, recalled), "\n\n".join(_sections(episode)) + "\n\n"
    digests = {name: _short(properties[name]) for name in _CORRECTABLE}
    if current is None:
        return set_properties(f"{body}{_mark(digest(body), digests)}\n", properties), True
    note = parse_document(current)
    if isinstance(found := note.properties.get("format"), int) and found > FORMAT:
        raise Unavailable("A newer vault-memory wrote this episode, so it is untouched. Upgrade.")
    marks = list(_MARKED.finditer(note.body))
    intact = next((mark for mark in marks if digest(note.body[: mark.start()]) == mark[1]), None)
    text = current
    if mark := intact or next(reversed(marks), None):
        for name, captured in _captured(mark).items():
            if name in settled or _short(note.properties.get(name)) != captured:
                del properties[name]
                digests[name] = captured
        above = with_newline(body, note.newline) if intact else note.body[: mark.start()]
        text = note.head + above + _mark(digest(body) if intact else mark[1], digests) + note.body[mark.end() :]
    return set_properties(text, properties), intact is not None


def is_corrected(text: str, name: str) -> bool:
    """Whether a person has changed this property of an episode's note since it was captured."""
    note = parse_document(text)
    marks = list(_MARKED.finditer(note.body))
    return bool(marks) and _captured(marks[-1]).get(name) != _short(note.properties.get(name))


def _captured(mark: re.Match[str]) -> dict[str, str]:
    """Returns the digest that each correctable property had when it was captured."""
    return dict(zip(_CORRECTABLE, re.findall("....", mark[2]), strict=False))


def _short(value: object) -> str:
    return digest(value)[:4]


def _mark(of_text: str, of_properties: dict[str, str]) -> str:
    return _MARK.format(f"{of_text}:{''.join(of_properties.values())}")


def own_words(body: str) -> tuple[str, str]:
    """Splits a body into what was captured and what a person wrote below it. A note with no mark is all a person's."""
    marks = list(_MARKED.finditer(body))
    return (body[: marks[-1].start()], body[marks[-1].end() :]) if marks else ("", body)


def without_mark(body: str) -> str:
    return _MARKED.sub("", body)


def _properties(episode: Episode, diff: str | None, recalled: Sequence[str]) -> dict[str, Any]:
    """Returns the note's properties. None removes a property that an earlier capture set."""
    values = {
        "type": TYPE,
        "title": episode.title,
        "outcome": episode.outcome,
        "project": episode.project,
        "repository": episode.repository,
        "branch": episode.branch,
        "created": iso(episode.started),
        "ended": iso(episode.ended),
        "intent": intent_of(episode.prompt),
        "task_type": task_type_of(episode),
        "domains": domains_of(episode),
        "files_changed": list(episode.files_changed),
        "tests_before": episode.tests_before,
        "tests_after": episode.tests_after,
        "commit": episode.commit,
        "pull_request": episode.pull_request,
        "diff": diff and f"[[{diff}]]",
        "recalled": [f"[[{target}]]" for target in recalled],
        "client": episode.client,
        "session": episode.session,
        "id": episode.id,
        "format": FORMAT,
    }
    return {name: value or None for name, value in values.items()}


def _sections(episode: Episode) -> Iterator[str]:
    yield from ("## Task", _block(episode.prompt))
    if episode.summary or episode.evidence:
        yield from filter(None, ("## Result", episode.summary and _block(episode.summary), episode.evidence))
    lists = {
        "Errors": map(_error, episode.errors),
        "Follow-ups": map(_code, episode.follow_ups),
        "Commits": (f"{_code(commit.id)} {_code(commit.subject)}".strip() for commit in episode.commits),
        "Commands": map(_command, episode.commands),
    }
    for heading, items in lists.items():
        if listed := "\n".join(f"- {item}" for item in items if item):
            yield from (f"## {heading}", listed)
    if episode.files_read:
        yield from ("## Files read", ", ".join(map(_code, episode.files_read)))


def _error(error: Trouble) -> str:
    source = f" from {_code(error.command)}" if error.command else ""
    cure = f", after changing {', '.join(map(_code, error.changed))}" if error.changed else ""
    return f"{'Resolved' if error.resolved else 'Unresolved'}: {_code(error.message)}{source}{cure}"


def _command(command: Command) -> str:
    remarks = [f"{command.runs} runs"] * (command.runs > 1) + [f"exit code {command.code}"] * bool(command.code)
    return _code(command.text) + (f" ({', '.join(remarks)})" if remarks else "")


def _block(text: str) -> str:
    return f"{fence_for(text)}text\n{text}\n{fence_for(text)}"


def _code(text: str) -> str:
    fence, gap = fence_for(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}" if text else ""
