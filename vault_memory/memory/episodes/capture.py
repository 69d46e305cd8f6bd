"""From a transcript and its project to an episode and its diff."""

import re
import stat
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from vault_memory.config.places import VAULT_FOLDER
from vault_memory.errors import Forbidden, InvalidArgument, NotFound, Unavailable
from vault_memory.memory.episodes.bounds import fit_to_keep
from vault_memory.memory.episodes.changes import Work, add_commits, add_working_tree
from vault_memory.memory.episodes.diffs import Diff
from vault_memory.memory.episodes.episode import Episode, episode_id
from vault_memory.memory.episodes.excerpts import Scrubber
from vault_memory.memory.episodes.project import Project, project_of, within
from vault_memory.memory.episodes.repository import ProjectRepository
from vault_memory.memory.episodes.tally import Tally
from vault_memory.memory.episodes.transcripts.reading import events_of
from vault_memory.vault.sync.guard import is_local

_FRESH_SECONDS = 3600
_PROSE = re.compile(r"(?i)\.(?:md|mdx|rst|adoc|log)$|(?:^|/)(?:license|changelog|readme|notes|\.gitignore)(?:\.txt)?$")
_FROM_TRANSCRIPT = "Rebuilt from the edits in the transcript, so line numbers count from the start of each edit."


@dataclass(frozen=True)
class Capture:
    episode: Episode
    diff: str = ""
    is_stale: bool = False
    """The session is too old for today's working tree to say anything of it."""
    recalled: tuple[str, ...] = ()
    """The ids and paths of the records that the agent was given."""
    warnings: tuple[str, ...] = ()
    worked: float | None = None
    """When the agent last changed a file or ran a command, if that is known."""


def capture_transcript(
    transcript: Path, folder: str | None = None, *, past: bool = False, reply: str | None = None
) -> Capture:
    """`folder` is the project's, if not the one in which the session began.

    Today's working tree counts only if the transcript was written within the hour, and is not said to be `past`.
    """
    tally, written = _read(transcript)
    if not tally.task:
        step = "Give the .jsonl transcript of a Claude Code or Codex session, in UTF-8 as they write it."
        raise InvalidArgument(f"{transcript} holds no prompt. {step}", details={"noTask": True})
    tally.reply = reply or tally.reply
    project, scrubber = project_of(folder or tally.first_folder), Scrubber()
    episode = _episode(tally, project, transcript.stem, written)
    diff, fresh, warnings = Diff(scrubber), not past and time.time() - written < _FRESH_SECONDS, []
    ignored, remark = set[str](), _FROM_TRANSCRIPT
    if project.root and (project.root / ".git").exists():
        try:
            episode = _ask_git(repository := ProjectRepository(project.root), episode, tally, diff, fresh=fresh)
            ignored = set() if diff.paths else repository.ignored(episode.files_changed)
            remark += " The working tree does not show them." * fresh
        except Unavailable as error:
            warnings.append(error.message)
    if not diff.paths:
        diff = _edits(tally, project, scrubber, remark, ignored)
    episode = replace(episode, files_changed=tuple(dict.fromkeys([*episode.files_changed, *diff.paths])))
    episode, text = fit_to_keep(episode, scrubber), diff.text
    return Capture(episode, text, not fresh, tuple(tally.recalled), (*warnings, *scrubber.warnings), tally.worked)


def _read(transcript: Path) -> tuple[Tally, float]:
    tally = Tally()
    try:
        # Opening a named pipe would block.
        if not stat.S_ISREG((status := transcript.stat()).st_mode):
            raise InvalidArgument(
                f"{transcript} is not a file. Give one transcript, or give a folder of them to `episode import`."
            )
        for at, event in events_of(transcript):
            tally.add(at, event)
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"There is no transcript at {transcript}. Check the path.") from None
    except OSError as error:
        kind = Forbidden if isinstance(error, PermissionError) else Unavailable
        raise kind(f"Cannot read {transcript}: {error.strerror}. Check the file and its permissions.") from error
    return tally, status.st_mtime


def _episode(tally: Tally, project: Project, file_name: str, written: float) -> Episode:
    def local(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (within(project, tally.first_folder, path) for path in paths))))

    setting, evidence, (prompt, *follow_ups) = tally.setting, tally.evidence, tally.task
    untested = any(not _PROSE.search(path) for path in local(tally.untested))
    outcome, reason = evidence.outcome(changed_since=untested)
    return Episode(
        id=episode_id(setting.session or f"{file_name}\n{prompt}"),
        prompt=prompt,
        started=written if tally.started is None else tally.started,
        ended=written if tally.ended is None else tally.ended,
        title=tally.title.text,
        project=project.name,
        client=setting.client,
        session=setting.session,
        branch=setting.branch,
        follow_ups=tuple(follow_ups),
        summary=tally.reply,
        files_read=local(tally.read),
        files_changed=local(tally.changed),
        commands=tuple(tally.commands.values()),
        errors=tuple(replace(error, changed=local(error.changed)) for error in tally.troubles.all()),
        tests_before=str(evidence.first)
        if evidence.first and (untested or evidence.first is not evidence.last)
        else "",
        tests_after=str(evidence.last) if evidence.last and not untested else "",
        outcome=outcome,
        evidence=reason,
        commits=tuple(tally.commits),
        commit=tally.commits[-1].id if tally.commits else setting.commit,
        pull_request=tally.pull_request,
    )


def _ask_git(repository: ProjectRepository, episode: Episode, tally: Tally, diff: Diff, *, fresh: bool) -> Episode:
    commits = repository.commits([commit.id for commit in episode.commits])
    head = next(iter(repository.commits(["HEAD"])), None) if fresh else None
    if fresh:
        base = next(iter(repository.commits([tally.setting.commit])), None)
        work = Work(episode.started, episode.files_changed, commits, base, bool(episode.commands))
        add_working_tree(diff, repository, work, head)
    if not diff.paths:
        add_commits(diff, repository, commits)
    last = commits[-1] if commits and commits[-1].startswith(episode.commit) else episode.commit
    return replace(episode, commit=last if episode.commits else head or last)


def _edits(tally: Tally, project: Project, scrubber: Scrubber, remark: str, ignored: set[str]) -> Diff:
    diff = Diff(scrubber, remark + " Some are left out for their size." * (not tally.edits_are_whole))
    is_vault = project.root is not None and (project.root / VAULT_FOLDER).is_dir()
    order = {path: number for number, path in enumerate(tally.changed)}
    for path, before, after in sorted(tally.edits, key=lambda edit: order.get(edit[0], len(order))):
        local = within(project, tally.first_folder, path)
        if local and local not in ignored and not (is_vault and is_local(local)):
            diff.add(local, _as_lines(before), _as_lines(after))
    return diff


def _as_lines(piece: str) -> str:
    return piece if not piece or piece.endswith("\n") else f"{piece}\n"
