"""Dividing a session into its tasks. A prompt starts a new one unless its words or its work tie it to the last."""

import copy
import posixpath
import re
from collections.abc import Iterable

from vault_memory.memory.episodes.tally import Tally, is_code
from vault_memory.memory.episodes.transcripts import events
from vault_memory.memory.episodes.transcripts.reading import Timed
from vault_memory.memory.inference.topics import telling_terms

_MOST_TASKS = 100
_PROMPT_CHARACTERS, _REPLY_CHARACTERS = 2000, 4000
_TURNING = re.compile(
    r"(?i)\W*(?:(?:ok(?:ay)?|thanks|now|and)\W+)*(?:unrelated|separately|something else"
    r"|(?:an?\s+)?(?:new|next|different|separate|unrelated|another)\s+(?:task|topic|question))\b"
)
_GOING_ON = re.compile(
    r"(?i)\W*(?:no|nope|yes|but|actually|wait|still|instead|continue|go on|try|undo|revert|why|what about|commit|push"
    r"|(?:\w+\W+)?(?:it|that|those|them))\b|.*\b(?:still|again|instead|you (?:just|forgot|missed|broke))\b"
)
_ADDING = re.compile(r"(?i)\b(?:also|too|as well)\b")
_OF_THE_TASK, _OF_THE_REPLY = 1 / 3, 0.6
"""The share of a prompt's telling words that ties it to the task's prompts, files and errors; or to the last reply."""


def tasks_in(timed: Iterable[Timed]) -> list[Tally]:
    """Returns a session's tasks, at least one.

    Only a prompt's own turn decides on it, so the division stays as the session goes on.
    """
    tasks = [Tally()]
    joined: Tally | None = None
    """The last task but one with the latest turn added, while it is in doubt whether that turn is a task of its own."""

    def end_turn() -> None:
        if joined and not tasks[-2].changed.keys().isdisjoint(filter(is_code, tasks[-1].changed)):
            tasks[-2:] = [joined]

    for at, event in timed:
        if isinstance(event, events.Prompted):
            end_turn()
            joined, last, prompt = None, tasks[-1], event.text[:_PROMPT_CHARACTERS]
            if last.has_task and len(tasks) < _MOST_TASKS and _turns_away(prompt, last):
                # Further work on the files of an unfinished task is that task, in whatever words it is asked for.
                joined = None if _TURNING.match(prompt) or last.is_finished else copy.deepcopy(last)
                tasks.append(last.following())
        # A session's title comes from its first prompt.
        tasks[0 if isinstance(event, events.Titled) else -1].add(at, event)
        if joined and (len(tasks) == 2 or not isinstance(event, events.Titled)):
            joined.add(at, event)
    end_turn()
    return tasks


def _turns_away(prompt: str, task: Tally) -> bool:
    if _TURNING.match(prompt):
        return True
    asked, reply = telling_terms(prompt), task.reply[-_REPLY_CHARACTERS:].rstrip()
    is_answer = reply.endswith("?") and not task.changed
    if len(asked) < 2 or is_answer or prompt.startswith("/") or _GOING_ON.match(prompt):
        return False
    names = (posixpath.splitext(posixpath.basename(path))[0] for path in task.changed)
    told = telling_terms(" ".join([*task.prompts, *names, *(error.message for error in task.troubles.all())]))
    if asked & told and _ADDING.search(prompt):
        return False
    return len(asked & told) < _OF_THE_TASK * len(asked) and len(asked & telling_terms(reply)) < _OF_THE_REPLY * len(
        asked
    )
