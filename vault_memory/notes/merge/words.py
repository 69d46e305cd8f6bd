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
    """Both sides' changes to LF text, or None if they changed the same words.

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
    return "".join(merged)


def _both(before: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    if ours[0] == theirs[0] == "\n" or not before or before[-1].endswith(_SENTENCE_END):
        return ours if contains(ours, theirs) else theirs if contains(theirs, ours) else ours + theirs
    if ours[-1].endswith(_SENTENCE_END) and theirs[-1].endswith(_SENTENCE_END):
        return ours + theirs
    return None
