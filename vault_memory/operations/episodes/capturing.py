"""Making episodes, from an agent's own report or from a session's transcript."""

import time
from dataclasses import replace
from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument
from vault_memory.memory.episodes import store
from vault_memory.memory.episodes.bounds import fit_to_keep
from vault_memory.memory.episodes.capture import Capture, capture_transcript
from vault_memory.memory.episodes.diffs import bounded
from vault_memory.memory.episodes.episode import Command, Episode, Outcome, Trouble, episode_id
from vault_memory.memory.episodes.excerpts import Scrubber
from vault_memory.memory.episodes.project import project_named
from vault_memory.memory.utility.service import end_task
from vault_memory.model.caller import Caller
from vault_memory.model.times import iso
from vault_memory.operations.notes.write.writing import require_small
from vault_memory.operations.outside import local_path
from vault_memory.operations.wire import Phrases, Request, Result, Shape, Texts
from vault_memory.vault.vault import Vault


class KeptEpisode(Shape):
    id: str
    path: str
    outcome: Outcome
    action: Literal["created", "updated", "unchanged", "skipped"]


class EpisodeCaptureResult(KeptEpisode, Result):
    earlier: list[KeptEpisode] | None = None
    """Of the session's earlier tasks."""


def _result(kept: list[store.Kept]) -> EpisodeCaptureResult:
    *earlier, last = (
        KeptEpisode(id=one.id, path=one.path.wire, outcome=one.outcome, action=one.action) for one in kept
    )
    warnings = list(dict.fromkeys(warning for one in kept for warning in one.warnings))
    return EpisodeCaptureResult(**last.model_dump(), earlier=earlier or None, warnings=warnings or None)


class CaptureRequest(Request):
    task: str = Field(description="What was asked")
    summary: str = Field("", description="What was done, and what the next agent should know")
    outcome: Outcome = Field("unknown", description="From evidence such as a test run")
    title: str = Field("", description="By default, the start of the task")
    project: str | None = Field(None, description="Its name or folder; by default, where a local client runs")
    files_read: Texts = Field([], description="Paths in the project")
    files_changed: Texts = Field([], description="Paths in the project")
    commands: Phrases = Field([], description="Those that mattered")
    resolved_errors: Phrases = Field([], description="Errors that were met and fixed")
    errors: Phrases = Field([], description="Errors that remain")
    tests_before: str = Field("", description="Such as 2 failed, 40 passed")
    tests_after: str = Field("", description="Such as 42 passed")
    commit: str = Field("", description="Its hash")
    pull_request: str = Field("", description="Its URL")
    diff: str = Field("", description="The change, as git diff gives it")
    recalled: Texts = Field([], description="Ids of the memories and episodes that you were given for it")
    session_id: str | None = Field(None, max_length=200, description="What was recalled with this id counts as given")


def capture(vault: Vault, caller: Caller, request: CaptureRequest) -> EpisodeCaptureResult:
    """Record a finished piece of work as an episode. Its outcome credits what was recalled for it."""
    if not request.task.strip():
        raise InvalidArgument("The task is empty. Say what was asked.")
    require_small(request.task, request.summary, request.diff)
    now, scrubber = time.time(), Scrubber()
    project = project_named(request.project or caller.directory or "", caller.directory)
    # Only the very same report is the same episode, so that a second attempt does not replace the first.
    occasion = f"{iso(now)[:10]} {caller.agent} {vault.checkout.id} {project.name} {request.model_dump_json()}"
    episode = Episode(
        **request.model_dump(include={"summary", "outcome", "title", "tests_before", "tests_after", "commit"}),
        id=episode_id(occasion),
        prompt=request.task,
        started=now,
        ended=now,
        project=project.name,
        repository=project.repository if caller.local else "",
        client=caller.agent,
        session=request.session_id or "",
        files_read=tuple(request.files_read),
        files_changed=tuple(request.files_changed),
        commands=tuple(map(Command, request.commands)),
        errors=(*(Trouble(text, resolved=True) for text in request.resolved_errors), *map(Trouble, request.errors)),
        evidence="" if request.outcome == "unknown" else "The outcome is as the agent reported it.",
        pull_request=request.pull_request,
    )
    made = Capture(fit_to_keep(episode, scrubber), bounded(request.diff, scrubber), recalled=tuple(request.recalled))
    kept = store.keep(vault, caller, replace(made, warnings=tuple(scrubber.warnings)))
    if request.session_id:
        end_task(vault, request.session_id)
    return _result(kept)


class IngestRequest(Request):
    transcript: str = Field(description="The .jsonl file of a Claude Code or Codex session")
    project: str | None = Field(None, description="The project's folder, if not the one in which the session began")
    past: bool = Field(False, description="Do not look at the working tree")
    skip_deleted: bool = Field(False, description="Do not bring back an episode that was deleted")
    reply: str | None = Field(None, description="The agent's last message, which the file may not hold yet")


def ingest(vault: Vault, caller: Caller, request: IngestRequest) -> EpisodeCaptureResult:
    """Make an episode of each task in a transcript, with its project's changes, or bring those up to date."""

    folder = local_path(caller, request.project) if request.project else None
    project = str(folder) if folder and folder.is_dir() else request.project
    made = capture_transcript(local_path(caller, request.transcript), project, past=request.past, reply=request.reply)
    return _result(store.keep(vault, caller, made, skip_deleted=request.skip_deleted))
