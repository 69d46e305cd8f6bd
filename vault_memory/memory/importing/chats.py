"""Importing conversations. A note says which messages it has, so a later export only ever adds to its end."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from vault_memory.converters.chats.conversation import Conversation, time_of
from vault_memory.converters.chats.json_items import json_items
from vault_memory.converters.chats.transcript import Piece, cleaned, conversation_in, local_time, pieces_of
from vault_memory.converters.naming import name_for_title
from vault_memory.errors import InvalidArgument
from vault_memory.memory.importing.origins import origin_key
from vault_memory.memory.importing.run import Run, Write
from vault_memory.memory.importing.source import Source
from vault_memory.memory.importing.uploads import UPLOAD, Uploads
from vault_memory.memory.places import private_folder
from vault_memory.model.limits import CONTENT_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.text import caseless
from vault_memory.model.times import iso
from vault_memory.notes.document import newline_of, parse_document
from vault_memory.notes.endings import on_fresh_line, with_newline
from vault_memory.notes.properties.splice import new_note_text, set_properties
from vault_memory.notes.properties.stated import Stated
from vault_memory.vault.reading.current import current

_ID, _PART, _ENDS, _TIME = "conversation", "part", "last_messages", "last_message_at"
_NOTE_BYTES = CONTENT_BYTES - 2**16
"""A note stays within what one write can replace."""
_CHATS = re.compile(r"(?:[^/]+/){0,2}(?:conversations[^/]*|projects(?:/[^/]+)?)\.json", re.IGNORECASE)
_PARTS = re.compile(r"(?:[^/]+/)?(?:(?:conversations|projects)-\d{3}|conversations__[^/]*)\.zip", re.IGNORECASE)
NO_CHAT = "It is no conversation, and no picture in one."
_ANOTHER_BRANCH = "\n> [!note] From here it follows another branch, after a message was edited or answered again.\n"
_SIGNS = re.compile(rb'"(?:mapping|chat_messages|conversation_id|create_time|prompt_template)"\s*:|^\W*"uuid"')


@dataclass
class _Held:
    """What the vault has of one conversation."""

    ends: list[str] = field(default_factory=list)
    time: float | None = None
    path: NotePath | None = None
    """The path of the conversation's last part."""
    part: int = 0
    size: int = 0


def has_chats(source: Source, name: str) -> bool:
    with suppress(InvalidArgument):
        return bool(_SIGNS.search(source.head(name)))
    return False


def chat_files(source: Source) -> list[NotePath]:
    """The files of an export that hold conversations or projects, and the zips that a large one is split into."""
    files = [name for name in source.sizes if _CHATS.fullmatch(name)]
    parts = [name for name in source.sizes if _PARTS.fullmatch(name)]
    return files + parts if parts or any(has_chats(source, name) for name in files) else []


def is_of_export(name: NotePath) -> bool:
    """Whether it is a file that was uploaded to a chat, or the page that repeats all the chats."""
    return bool(UPLOAD.match(name.name)) or name.name == "chat.html"


class ChatImport:
    def __init__(self, run: Run) -> None:
        self._run, self._held = run, dict[str, _Held]()

    def bring(self, source: Source, files: list[NotePath], within: str = "") -> set[str]:
        """Returns the files that it has dealt with. `within` is the zip that holds them, for the report."""
        run, used = self._run, set[str](files)
        run.total += sum(source.sizes[name] for name in files if name.extension != ".zip")
        uploads = Uploads(run, source, self._folder("ChatGPT"))
        for name in files:
            with run.leaving_out(within + name):
                if name.extension == ".zip":
                    self._bring_part(source, name)
                    continue
                for number, item in enumerate(self._items(source, name), 1):
                    if not (chat := conversation_in(item, uploads.link_to)) and number == 1:
                        raise InvalidArgument("It is JSON, but no export of ChatGPT's, Claude's or vault-memory's.")
                    with run.leaving_out(label := f"{within}{name}, item {number}"):
                        self._conversation(chat, label)
                    run.commit(only_if_full=True)
        run.commit()
        return used | uploads.dealt_with()

    def _bring_part(self, source: Source, name: NotePath) -> None:
        with source.zip_at(name) as part:
            used = self.bring(part, [one for one in part.sizes if _CHATS.fullmatch(one)], f"{name}/")
            self._run.leave_out(part, [one for one in part.sizes if one not in used], NO_CHAT, f"{name}/")

    def _items(self, source: Source, name: NotePath) -> Iterator[Any]:
        start = self._run.done
        with source.opened(name) as stream:
            try:
                for item in json_items(text := io.TextIOWrapper(stream, "utf-8-sig", newline="")):
                    self._run.done = start + text.buffer.tell()
                    yield item
            except UnicodeDecodeError:
                raise InvalidArgument("It is not UTF-8. Import the export as it was downloaded.") from None

    def _conversation(self, chat: Conversation | None, label: str) -> None:
        if chat is None:
            raise InvalidArgument("It is no conversation of ChatGPT's or Claude's.")
        outcome, name = self._run.outcome, f"{chat.service.lower()}:{chat.id}"
        outcome.formats += [chat.service] * (chat.service not in outcome.formats)
        held = self._held[name] = self._held.get(name) or self._in_vault(name)
        new = chat.after(held.ends, held.time)
        if not (pieces := list(pieces_of(new, _NOTE_BYTES // 2, outcome.secrets))):
            if not held.path:
                raise InvalidArgument("It has no messages.")
            outcome.skipped += 1
            return
        if held.ends and held.ends[-1] in chat.messages and new[0].parent != held.ends[-1]:
            pieces.insert(0, Piece(_ANOTHER_BRANCH, pieces[0].message))
        title = " ".join(cleaned(chat.title, outcome.secrets).split())[:300] or _first_words(pieces)
        shown = {message.id for message in chat.branch(chat.last)}
        others = [end for end in held.ends if end not in shown]
        parts = _parts(pieces, _NOTE_BYTES - held.size if held.path else 0)
        paths = [held.path, *(self._new_path(chat, title, held.part + at) for at in range(1, len(parts)))]
        for at, (path, part) in enumerate(zip(paths, parts, strict=True)):
            text, following = "".join(piece.text for piece in part), paths[at + 1 : at + 2]
            text += "".join(f"\nContinued in [[{one.name}]].\n" for one in following if one)
            if part:
                held.ends = [*others, (part[-1].message if following else new[-1]).id]
                held.time = max(held.time or 0, *(piece.message.time or 0 for piece in part)) or None
            state = {_ENDS: held.ends, _TIME: iso(held.time) if held.time else None}
            if path and at:
                held.path, held.part, held.size = path, held.part + 1, 0
                text = new_note_text(_header(chat, name, title, held.part, state), text.lstrip("\n"))
            held.size += len(data := text.encode())
            if path:
                revise = None if at else partial(_appended, text, state)
                self._run.write(Write(label, path, data, (origin_key(name),), revise))

    def _in_vault(self, name: str) -> _Held:
        """Finds what the vault has of a conversation.

        History also knows a note that is excluded, or whose header is broken.
        """
        run, notes, original = self._run, [], self._run.note_from(origin_key(name))
        for path in {*run.vault.catalog.having(f":{_ID}", caseless(name)), original or ""}:
            if path and (note := current(run.vault, NotePath(path))):
                stated = Stated(parse_document(note.text).properties)
                part = number if isinstance(number := stated.get(_PART), int) else 1
                notes.append(
                    _Held(stated.texts(_ENDS), time_of(stated.get(_TIME)), note.path, part, len(note.file.data))
                )
        # A copy that the user made to share must not get what was said later.
        notes.sort(key=lambda note: (note.part, note.time or 0, *_precedence(note.path or "", original)))
        if notes and not notes[-1].ends:
            raise InvalidArgument(
                f"/{notes[-1].path} has it, but no longer says how far in `{_ENDS}`. Mend its header."
            )
        return notes[-1] if notes else _Held()

    def _folder(self, service: str) -> str:
        return f"{private_folder(self._run.caller)}/chats/{service}" if self._run.into is None else self._run.into

    def _new_path(self, chat: Conversation, title: str, part: int) -> NotePath:
        day = local_time(chat.created, "%Y-%m-%d ") if chat.created else ""
        name = name_for_title(day + title) + f" (part {part})" * (part > 1)
        return self._run.paths.take(f"{self._folder(chat.service)}/{name}.md")


def _precedence(path: str, original: str | None) -> tuple[bool, bool, int, str]:
    return path == original, is_private(path), -len(path), path


def _parts(pieces: list[Piece], room: int) -> list[list[Piece]]:
    """Divides pieces among notes. The first part is what fits in the `room` left in the last note, and may be empty."""
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        if (size := len(piece.text.encode())) > room:
            parts.append([])
            room = _NOTE_BYTES
        parts[-1].append(piece)
        room -= size
    return parts


def _first_words(pieces: list[Piece]) -> str:
    return " ".join(pieces[0].text[:400].partition("\n\n")[2].partition("\n")[0].split()[:8]) or "Untitled"


def _header(chat: Conversation, name: str, title: str, part: int, state: dict[str, Any]) -> dict[str, Any]:
    stated = {
        "title": title + f" (part {part})" * (part > 1),
        "type": "conversation",
        "created": iso(chat.created) if chat.created else None,
        "source": chat.address,
        _ID: name,
        _PART: part if part > 1 else None,
    }
    return {key: value for key, value in (stated | state).items() if value}


def _appended(addition: str, state: dict[str, Any], text: str) -> str:
    newline = newline_of(text)
    return on_fresh_line(set_properties(text, state), newline) + with_newline(addition, newline)
