"""What an episode's note says, in short. It goes by the note as it is now, so a person's corrections count."""

import re

from vault_memory.memory.episodes.diffs import unsealed
from vault_memory.memory.episodes.episode_table import EpisodeRow
from vault_memory.memory.episodes.excerpts import cut
from vault_memory.memory.episodes.note import own_words
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless, lines_of
from vault_memory.model.times import iso
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.stated import Stated
from vault_memory.notes.secrets import redact
from vault_memory.notes.structure import scan
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.supersession import targets_in
from vault_memory.vault.disk import files
from vault_memory.vault.vault import Vault

_READ_CHARACTERS = 40_000
_SHARES = {"Task": 200, "Result": 400, "Errors": 300}
_OWN_WORDS = 500
_FILES = 6
_FENCE = re.compile(r"\s*`{3,}\w*\s*")


class Told(Stated):
    """An episode's properties, and its body."""

    def __init__(self, text: str) -> None:
        super().__init__((document := parse_document(text)).properties)
        self.body = document.body


def read_episode(vault: Vault, episode: EpisodeRow) -> Told:
    """Reads an episode's note. The result is empty if the note has only just gone."""
    with files.reported_for(episode.path.wire):
        found = files.snapshot(vault.root / episode.path)
    return Told(found.data.decode(errors="replace") if found else "")


def diff_path_of(vault: Vault, episode: EpisodeRow, told: Told) -> NotePath | None:
    """Returns the path of an episode's diff.

    Its `diff` property may have been edited, or come from a teammate, so only a `.diff` file counts.
    """
    with vault.view_lock:
        found = Linker(vault.catalog)(targets_in(told.text("diff"))[0], episode.path) if told.text("diff") else None
    return NotePath(found) if found and found.endswith(".diff") else None


def read_diff(vault: Vault, path: NotePath) -> str | None:
    with files.reported_for(path.wire):
        found = files.snapshot(vault.root / path)
    return unsealed(found.data.decode(errors="replace"))[0] if found else None


def task_of(episode: EpisodeRow, told: Told) -> str:
    """Returns what an episode was about: its captured task, or else its title and a person's notes."""
    captured, notes = own_words(told.body[:_READ_CHARACTERS])
    return _sections(captured).get("task") or f"{episode.entry.title}\n{notes}"


def brief_of(episode: EpisodeRow, told: Told) -> str:
    """Sums up an episode in a few lines for a prompt."""
    title = episode.entry.title
    facts = [iso(episode.entry.created)[:10], told.text("project"), f"outcome: {episode.outcome}"]
    lines = [f"{cut(title, 120)} ({cut(', '.join(filter(None, facts)), 160)})"]
    captured, notes = own_words(told.body[:_READ_CHARACTERS])
    sections = _sections(captured)
    for heading, most in _SHARES.items():
        if (text := sections.get(caseless(heading))) and text.rstrip(".") != title:
            lines.append(f"{heading}: {cut(text, most)}")
    if changed := told.texts("files_changed"):
        more = f" and {len(changed) - _FILES} more" if len(changed) > _FILES else ""
        lines.append(f"Changed: {cut(', '.join(changed[:_FILES]), 300)}{more}")
    if words := _flat(lines_of(notes)):
        lines.append(f"Notes: {cut(words, _OWN_WORDS)}")
    return redact("\n".join(lines))[0]


def _sections(body: str) -> dict[str, str]:
    lines, headings = lines_of(body), scan(body).headings
    ends = [heading.line for heading in headings[1:]] + [len(lines)]
    return {caseless(h.text): _flat(lines[h.end_line : end]) for h, end in zip(headings, ends, strict=False)}


def _flat(lines: list[str]) -> str:
    kept = " ".join(line for line in lines if not _FENCE.fullmatch(line))
    return redact(" ".join(kept.split()).removeprefix("- "))[0]
