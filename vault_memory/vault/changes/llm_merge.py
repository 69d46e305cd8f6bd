"""A merge whose conflicts the user's LLM may settle. It is asked between attempts, while no lock is held."""

import time
from collections.abc import Callable
from typing import TypeVar

from vault_memory.config.settings import LlmSettings
from vault_memory.errors import Conflict, Unavailable
from vault_memory.llm.disclosure import may_send
from vault_memory.llm.merging import settle
from vault_memory.notes.document import parse_document
from vault_memory.notes.merge.conflicts import Disagreement, Settle
from vault_memory.notes.secrets import find_secrets
from vault_memory.vault.catalog.markings import privacy_of

T = TypeVar("T")

_MOST_PASSAGES = 5
"""The LLM is given so many passages for one write, however often the note changes meanwhile."""


class Settler:
    """Holds the conflicts of one write, and the LLM's answers to them."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._answers: dict[tuple[str, str, str], str] = {}
        self._path = ""
        self._texts: tuple[str, ...] = ()
        self._open: list[Disagreement] = []
        self.settled: list[Disagreement] = []

    def attempt(self, path: str, *texts: str) -> Settle:
        """Begins a merge of these whole texts of a note. What it returns knows the answers so far, and never waits."""
        self._path, self._texts, self._open, self.settled = path, texts, [], []
        return self._known

    def saving(self, save: Callable[[], T]) -> T:
        """Runs `save`, and again with the LLM's answers if it meets a conflict."""
        deadline = time.monotonic() + self._settings.timeout
        while True:
            try:
                return save()
            except Conflict as conflict:
                if not (self._open and self._settings.url and self._settings.merge):
                    raise
                try:
                    self._ask(deadline)
                except Unavailable as failure:
                    message = f"{conflict.message} The LLM did not settle it: {failure.message}"
                    raise Conflict(message, path=conflict.path, details=conflict.details) from None

    def _known(self, disagreement: Disagreement) -> str | None:
        answer = self._answers.get(disagreement[1:])
        (self._open if answer is None else self.settled).append(disagreement)
        return answer

    def _ask(self, deadline: float) -> None:
        questions, self._open = self._open, []
        if any(isinstance(question.where, str) for question in questions):
            raise Unavailable("It never chooses between two values of a property.")
        if len(self._answers) + len(questions) > _MOST_PASSAGES:
            raise Unavailable(f"It is given {_MOST_PASSAGES} passages at most.")
        # A passage alone may not show that it is part of a key.
        if any(map(find_secrets, self._texts)):
            raise Unavailable("The note holds a credential, so none of it was sent.")
        for text in self._texts:
            if not may_send(self._settings, privacy := privacy_of(self._path, parse_document(text))):
                raise Unavailable(f"The note is {privacy}, so none of it was sent.")
        for question in questions:
            if time.monotonic() > deadline:
                raise Unavailable("It took longer than llm.timeout.")
            self._answers[question[1:]] = settle(self._settings, *question[1:])

    @property
    def warnings(self) -> list[str]:
        """Tells the caller which lines the LLM settled in the last attempt."""
        lines = ", ".join(str(disagreement.where) for disagreement in self.settled)
        warning = f"Both versions changed the same words, and the LLM settled it. Check the note near line {lines}."
        return [warning] * bool(lines)
