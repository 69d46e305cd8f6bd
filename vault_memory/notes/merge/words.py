"""Three-way merging inside lines that both sides changed."""

import regex

from vault_memory.notes.merge.sequences import Clash, contains, merge_sequences

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}。！？，、；："
# A word takes the space before it, so spaces alone never make two sentences look alike. Punctuation inside a word
# stays there: merging the halves of "3.5" or of a URL would give a value that nobody wrote.
_WORD = regex.compile(
    rf"\n|[^\S\n]*+(?:[{_UNSPACED}]|[.,;:!?]++(?!\S)|(?:[^\s.,;:!?{_UNSPACED}]++|[.,;:!?]++(?=\S))++)|[^\S\n]++"
)
_SENTENCE_END = ("\n", ".", "!", "?", "。", "！", "？")


def merge_words(base: str, ours: str, theirs: str) -> str | None:
    """Both sides' changes to whole LF lines, or None if they changed the same words.

    Sentences added at one place are both kept. Different words put at one place inside a sentence are a conflict.
    """
    old, mine, other = (_WORD.findall(text) for text in (base, ours, theirs))
    merged: list[str] = []
    for part in merge_sequences(old, mine, other):
        if not isinstance(part, Clash):
            merged += part
        elif old[part.base] or (both := _both(merged, mine[part.ours], other[part.theirs])) is None:
            return None
        else:
            merged += both
    text = "".join(merged)
    # Words from the two sides can meet with no space between them, or lose the line ending after them, and fuse.
    return text if _WORD.findall(text) == merged and text[-1:] in ("", "\n") else None


def _both(before: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    previous = before[-1] if before else "\n"
    if not (previous.endswith(_SENTENCE_END) or ours[0] == theirs[0] == "\n"):
        return None
    if contains(ours, theirs):
        return ours
    if contains(theirs, ours):
        return theirs
    are_lines = previous == "\n" and "\n" not in (ours[-1], theirs[0])
    return [*ours, "\n", *theirs] if are_lines else ours + theirs
