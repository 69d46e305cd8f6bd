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
from vault_memory.memory.episodes.tally import Tally, is_code
from vault_memory.memory.episodes.tasks import tasks_in
from vault_memory.memory.episodes.transcripts.reading import events_of
from vault_memory.vault.sync.guard import is_local

_FRESH_SECONDS = 3600
_ASKS_FOR_CHANGE = re.compile(
    r"(?i)\W*(?:please\W+|(?:can|could) you\W+)*"
    r"(?:fix|mend|repair|make|add|implement|change|update|refactor|remove|get)\b"
)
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
    earlier: tuple["Capture", ...] = ()
    """The tasks that came before it in its session."""


def capture_transcript(
    transcript: Path, folder: str | None = None, *, past: bool = False, reply: str | None = None
) -> Capture:
    """The session's last task, with the earlier ones. `folder` is the project's, if not where the session began.

    Today's working tree counts only if the transcript was written within the hour, and is not said to be `past`.
    """
    tasks, written = _read(transcript)
    if not tasks[0].task:
        step = "Give the .jsonl transcript of a Claude Code or Codex session, in UTF-8 as they write it."
        raise InvalidArgument(f"{transcript} holds no prompt. {step}", details={"noTask": True})
    tasks[-1].reply = reply or tasks[-1].reply
    project, fresh = project_of(folder or tasks[0].first_folder), not past and time.time() - written < _FRESH_SECONDS
    session = tasks[-1].setting.session or f"{transcript.stem}\n{tasks[0].task[0]}"
    captures: list[Capture] = []
    for number, tally in enumerate(tasks, 1):
        tally.setting = replace(tally.setting, session=tasks[-1].setting.session)
        episode = _episode(tally, project, episode_id(session if number == 1 else f"{session}\n{number}"), written)
        others = [path for one in captures for path in one.episode.files_changed]
        captures.append(_capture(episode, tally, project, others, fresh=fresh and tally is tasks[-1]))
    return replace(captures[-1], earlier=tuple(captures[:-1]))


def _capture(episode: Episode, tally: Tally, project: Project, others: list[str], *, fresh: bool) -> Capture:
    """Captures one task with its diff. `others` are the files that earlier tasks of the session changed."""
    diff, warnings = Diff(scrubber := Scrubber()), []
    ignored, remark = set[str](), _FROM_TRANSCRIPT
    if project.root and (project.root / ".git").exists():
        try:
            episode = _ask_git(repository := ProjectRepository(project.root), episode, tally, diff, others, fresh=fresh)
            ignored = set() if diff.paths else repository.ignored(episode.files_changed)
            remark += " The working tree does not show them." * fresh
        except Unavailable as error:
            warnings.append(error.message)
    if not diff.paths:
        diff = _edits(tally, project, scrubber, remark, ignored)
    episode = replace(episode, files_changed=tuple(dict.fromkeys([*episode.files_changed, *diff.paths])))
    episode, text = fit_to_keep(_judged_by_its_work(episode, tally), scrubber), diff.text
    return Capture(episode, text, not fresh, tuple(tally.recalled), (*warnings, *scrubber.warnings), tally.worked)


def _judged_by_its_work(episode: Episode, tally: Tally) -> Episode:
    """Makes the outcome unknown if the task changed nothing.

    A task that asked for a change and whose tests are still red keeps its outcome.
    """
    has_worked = episode.files_changed or episode.commits or tally.has_mended
    is_undone = episode.outcome != "success" and _ASKS_FOR_CHANGE.match(episode.prompt)
    if has_worked or is_undone or episode.outcome == "unknown":
        return episode
    return replace(
        episode, outcome="unknown", evidence=f"Nothing was changed. The last test run: {episode.tests_after}."
    )


def _read(transcript: Path) -> tuple[list[Tally], float]:
    try:
        # Opening a named pipe would block.
        if not stat.S_ISREG((status := transcript.stat()).st_mode):
            raise InvalidArgument(
                f"{transcript} is not a file. Give one transcript, or give a folder of them to `episode import`."
            )
        return tasks_in(events_of(transcript)), status.st_mtime
    except (FileNotFoundError, NotADirectoryError):
        raise NotFound(f"There is no transcript at {transcript}. Check the path.") from None
    except OSError as error:
        kind = Forbidden if isinstance(error, PermissionError) else Unavailable
        raise kind(f"Cannot read {transcript}: {error.strerror}. Check the file and its permissions.") from error


def _episode(tally: Tally, project: Project, name: str, written: float) -> Episode:
    def local(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (within(project, tally.first_folder, path) for path in paths))))

    setting, evidence, (prompt, *follow_ups) = tally.setting, tally.evidence, tally.task
    untested = any(map(is_code, local(tally.untested)))
    outcome, reason = evidence.outcome(changed_since=untested)
    return Episode(
        id=name,
        prompt=prompt,
        started=written if tally.started is None else tally.started,
        ended=written if tally.ended is None else tally.ended,
        title=tally.title.text,
        project=project.name,
        repository=project.repository,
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


def _ask_git(
    repository: ProjectRepository, episode: Episode, tally: Tally, diff: Diff, others: list[str], *, fresh: bool
) -> Episode:
    commits = repository.commits([commit.id for commit in episode.commits])
    head = next(iter(repository.commits(["HEAD"])), None) if fresh else None
    if fresh:
        base = next(iter(repository.commits([tally.setting.commit])), None)
        work = Work(episode.started, episode.files_changed, commits, base, bool(episode.commands), others)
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
