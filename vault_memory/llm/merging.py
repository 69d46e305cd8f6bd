"""Asks the LLM to settle a passage that two people changed, and takes its answer only if nobody's words are lost."""

import re
from collections import Counter
from difflib import SequenceMatcher

from pydantic import BaseModel

from vault_memory.config.settings import LlmSettings
from vault_memory.errors import Unavailable
from vault_memory.llm.chat import ask

_INSTRUCTION = (
    "Two people changed the same passage of a Markdown note: `base` became `ours` and also `theirs`. "
    "Write one passage with the changes of both. Keep every word that either added, and the order, case and line "
    "breaks of each. Add no word of your own and no conflict markers. "
    "If the changes contradict each other, answer with an empty text."
)
_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})", re.MULTILINE)
_UNSPACED = r"\u0e00-\u0eff\u3040-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+(?:[.,][^\W{_UNSPACED}]+)*|\n[ \t]*|[^\s.,;。、，]")
"""Symbols, line breaks and indents count as words. The stops that joining two phrases may need do not."""


class _Settled(BaseModel):
    text: str


def settle(settings: LlmSettings, base: str, ours: str, theirs: str) -> str:
    """One passage with both sides' changes, in our line endings and the white space around our passage.

    Raises `Unavailable` if the LLM fails, or if its answer has a word that neither side has, or lacks a side's words
    in their order, other than those that the other side cleanly removed. The texts are sent as they are, so the
    caller keeps back any that holds a secret.
    """
    sides = {"base": _plain(base), "ours": _plain(ours), "theirs": _plain(theirs)}
    room = len((ours + theirs).encode(errors="replace")) + 64
    answer = _plain(ask(settings, _INSTRUCTION, sides, _Settled, max_tokens=room).text)
    if flaw := _flaw(answer, **sides):
        raise Unavailable(f"The LLM's merge was not used, because it {flaw}. Merge the passage by hand.")
    model = ours if ours.strip() else theirs
    before, after = model[: len(model) - len(model.lstrip())], model[len(model.rstrip()) :]
    return before + answer.replace("\n", "\r\n" if "\r\n" in model else "\n") + after


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


def _flaw(answer: str, base: str, ours: str, theirs: str) -> str | None:
    if not answer:
        return "is empty"
    if set(_MARKER.findall(answer)) - set(_MARKER.findall(f"{ours}\n{theirs}")):
        return "holds conflict markers"
    merged, old, mine, other = map(_WORD.findall, (answer, base, ours, theirs))
    if Counter(merged) - Counter([*mine, "\n", "\n", *other]):
        return "adds words that neither version has"
    for side, opposite in ((mine, other), (other, mine)):
        rest = iter(merged)
        if not all(word in rest for word in _owed(old, side, opposite)):
            return "drops or reorders words of one version"
    return None


def _owed(base: list[str], side: list[str], opposite: list[str]) -> list[str]:
    """The words of `side`, less each run that `opposite` removed and `side` left whole."""
    untouched = SequenceMatcher(None, base, side, autojunk=False).get_matching_blocks()
    removed: set[int] = set()
    for change, start, end, _, _ in SequenceMatcher(None, base, opposite, autojunk=False).get_opcodes():
        for in_base, in_side, size in untouched:
            if change != "equal" and in_base <= start and end <= in_base + size:
                removed.update(range(start - in_base + in_side, end - in_base + in_side))
    return [word for at, word in enumerate(side) if at not in removed]
