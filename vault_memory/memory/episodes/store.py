"""Keeping a capture as a note with its diff, and logging its outcome."""

import threading
from dataclasses import dataclass
from typing import Literal

from vault_memory.memory.episodes.capture import Capture
from vault_memory.memory.episodes.diffs import sealed, unsealed
from vault_memory.memory.episodes.episode import Episode, Outcome
from vault_memory.memory.episodes.episode_table import EpisodeRow, episode_named, episodes_at
from vault_memory.memory.episodes.note import file_name, note_text
from vault_memory.memory.episodes.telling import Told, diff_path_of, read_episode
from vault_memory.memory.places import private_folder
from vault_memory.memory.utility.feedback import log_outcome
from vault_memory.memory.utility.records import Record, records_among
from vault_memory.memory.utility.review import used_by
from vault_memory.memory.utility.service import given_to
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.times import iso
from vault_memory.vault.catalog.memory_notes import time_in
from vault_memory.vault.catalog.supersession import targets_in
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import Saved, save_attachment, save_note
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Kept:
    id: str
    path: NotePath
    outcome: Outcome
    action: Literal["created", "updated", "unchanged", "skipped"]
    warnings: list[str]


def keep(vault: Vault, caller: Caller, capture: Capture, *, skip_deleted: bool = False) -> list[Kept]:
    """Stores an episode for each task, in order. What the session was given counts for the task that it came in."""
    kept = [_keep(vault, caller, one, [], skip_deleted=skip_deleted) for one in capture.earlier]
    spent = {key for one in kept for key in used_by(vault, one.id)}
    given = given_to(vault, capture.episode.session) if capture.episode.session else []
    return [*kept, _keep(vault, caller, capture, [key for key in given if key not in spent], skip_deleted=skip_deleted)]


def _keep(vault: Vault, caller: Caller, capture: Capture, given: list[str], *, skip_deleted: bool) -> Kept:
    episode = capture.episode
    # Two hooks may capture one session at once.
    with vault.kept(Kept, threading.Lock):
        known = episode_named(vault, episode.id)
        path = known.path if known else _new_path(vault, caller, episode)
        if skip_deleted and not known and vault.history.head(path) and not vault.names.exactly(path):
            return Kept(episode.id, path, episode.outcome, "skipped", [])
        if known and capture.is_stale and read_episode(vault, known).text("ended") == iso(episode.ended):
            # The earlier capture saw the working tree, which has moved on since.
            return Kept(episode.id, path, known.outcome, "unchanged", [])
        names = [*given, *capture.recalled, *(used_by(vault, episode.id) if known else ())]
        used = [one for one in records_among(vault, names) if one.key != episode.id]
        action, warnings = _write(vault, caller, capture, path, known, used)
        vault.indexer.catch_up()
        outcome = next((one.outcome for one in episodes_at(vault, [path])), episode.outcome)
        log_outcome(vault, Record(episode.id, path, not is_private(path)), outcome, used)
    return Kept(episode.id, path, outcome, action, [*capture.warnings, *warnings])


def _new_path(vault: Vault, caller: Caller, episode: Episode) -> NotePath:
    folder = vault.settings.shared.folders.episodes
    home = folder if vault.settings.user.episodes.share else f"{private_folder(caller)}/{folder}"
    return vault.names.file(f"{home}/{file_name(episode)}.md")


def _write(
    vault: Vault, caller: Caller, capture: Capture, path: NotePath, known: EpisodeRow | None, used: list[Record]
) -> tuple[Literal["created", "updated", "unchanged"], list[str]]:
    told = read_episode(vault, known) if known else Told("")
    diff = diff_path_of(vault, known, told) if known else None
    # If the agent has only talked since the last capture, what has changed in the project is someone else's work.
    is_idle = (captured := time_in(told.text("ended"))) is not None and (capture.worked or 0) <= captured
    settled = ("files_changed", "domains", "commit") if is_idle else ()
    has_diff = bool(capture.diff and not is_idle and (diff or not told.text("diff")))
    diff = diff or (NotePath(f"{path.rpartition('.')[0]}.diff") if has_diff else None)
    link = diff or (targets_in(told.text("diff"))[0] or None)
    links = [one.path.wire[1:] for one in used if one.shared or is_private(path)]
    warnings: list[str] = []

    def compute(note: Current | None) -> str:
        text, is_whole = note_text(
            capture.episode, note.text if note else None, diff=link, recalled=links, settled=settled
        )
        warnings[:] = [] if is_whole else [f"{path.wire} was edited, so only its properties were brought up to date."]
        return text

    def fill(draft: Draft) -> Saved:
        if has_diff and diff and capture.diff:
            _write_diff(draft, diff, sealed(capture.diff).encode())
        return save_note(draft, path, compute, is_vouched=True)

    saved = change(vault, Writer(caller.agent), fill)
    return saved.action, warnings + saved.warnings


def _write_diff(draft: Draft, path: NotePath, data: bytes) -> None:
    """Drafts the episode's diff, unless a person has edited the one that is there."""
    before = draft.content(file) if (file := draft.file(path)) else None
    if before is None or (before != data and unsealed(before.decode(errors="replace"))[1]):
        save_attachment(draft, path, data)
