"""What is kept of an episode, whether it comes from a transcript or from an agent."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from vault_memory.memory.episodes.episode import Command, Commit, Episode, Trouble
from vault_memory.memory.episodes.excerpts import Scrubber, cut

T = TypeVar("T")
_TITLE = 80
_SENTENCE = re.compile(r".{20,}?[.?!。](?=\s)")
_LINK_MARKS = re.compile(r"(?<=\[)(?=\[)|(?<=\])(?=\()")


def fit_to_keep(episode: Episode, scrubber: Scrubber) -> Episode:
    """Redacts every text of an episode and then cuts it, so that its note stays small however long the session was."""
    line = scrubber.line

    def names(paths: Sequence[str], most: int) -> tuple[str, ...]:
        return tuple(filter(None, (line(path, 200) for path in paths[:most])))

    prompt = scrubber.text(episode.prompt, 2000)
    return replace(
        episode,
        prompt=prompt,
        title=_unlinked(line(episode.title, _TITLE) or _headline(prompt)),
        project=_unlinked(line(episode.project, 100)),
        client=_unlinked(line(episode.client, 100)),
        session=_unlinked(line(episode.session, 200)),
        branch=_unlinked(line(episode.branch, 200)),
        follow_ups=tuple(line(text, 300) for text in episode.follow_ups[:10]),
        summary=scrubber.text(episode.summary, 2000),
        files_read=names(episode.files_read, 50),
        files_changed=names(episode.files_changed, 100),
        commands=tuple(Command(line(c.text, 200), c.runs, c.code) for c in _both_ends(episode.commands, 30)),
        errors=tuple(
            Trouble(line(error.message, 300), line(error.command, 120), error.resolved, names(error.changed, 5))
            for error in _both_ends(episode.errors, 20)
        ),
        tests_before=_unlinked(line(episode.tests_before, 100)),
        tests_after=_unlinked(line(episode.tests_after, 100)),
        commits=tuple(Commit(commit.id, line(commit.subject, 120)) for commit in episode.commits[-10:]),
        commit=_unlinked(line(episode.commit, 64)),
        pull_request=_unlinked(line(episode.pull_request, 500)),
    )


def _both_ends(items: Sequence[T], most: int) -> Sequence[T]:
    return items if len(items) <= most else [*items[: most // 2], *items[-most // 2 :]]


def _headline(prompt: str) -> str:
    first = " ".join(prompt.partition("\n")[0].lstrip("#> ").split())
    first = first if len(first) >= 20 else " ".join(prompt[: 4 * _TITLE].split())
    return cut(found[0].rstrip(".") if (found := _SENTENCE.match(first)) else first.rstrip("."), _TITLE) or "Untitled"


def _unlinked(text: str) -> str:
    """Breaks up what would be read as a link, since a property has no way to escape one."""
    return _LINK_MARKS.sub(" ", text)
