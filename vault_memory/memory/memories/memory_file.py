"""One Markdown file with a section for each memory.

In a file that we wrote, comments around each text carry its properties and tell its own headings from ours.
"""

import json
import re
from collections.abc import Iterator

from vault_memory.memory.memories.exchange import Packed, from_json, packed
from vault_memory.memory.memories.note import Memory, trimmed
from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.structure import scan
from vault_memory.vault.memory_notes import text_key

_OPENING = re.compile(r"^<!-- memory (?P<key>\w+) (?P<head>\{.*\}) -->[ \t]*\n", re.MULTILINE)
_HEADING_CHARACTERS = 70


def as_markdown(memories: list[Memory]) -> str:
    return "\n".join(["# Memory\n", *map(_section, memories)])


def _section(memory: Memory) -> str:
    head = json.dumps(packed(memory).model_dump(exclude={"text"}), ensure_ascii=False).replace(">", "\\u003e")
    words, key = " ".join(memory.text[: 4 * _HEADING_CHARACTERS].split()).lstrip("# "), text_key(memory.text)[:8]
    if len(words) > _HEADING_CHARACTERS:
        words = (words[:_HEADING_CHARACTERS].rpartition(" ")[0] or words[:_HEADING_CHARACTERS]) + "…"
    heading = f"{memory.card.label('kind').capitalize()}: {' '.join(' '.join(memory.texts('title')).split()) or words}"
    return f"## {heading}\n\n<!-- memory {key} {head} -->\n{trimmed(memory.document.body)}\n<!-- end {key} -->\n"


def from_markdown(text: str) -> list[Packed]:
    body, memories, at = with_newline(parse_document(text).body), list[Packed](), 0
    while opening := _OPENING.search(body, at):
        memories += _sections(body[at : opening.start()])
        closing = f"<!-- end {opening['key']} -->"
        if (end := body.find(closing, opening.end())) < 0:
            following = _OPENING.search(body, opening.end())
            end = at = (
                max(body.rfind("\n## ", opening.end(), following.start()), opening.end()) if following else len(body)
            )
        else:
            at = end + len(closing)
        own = json.dumps(trimmed(body[opening.end() : end]) + "\n")
        memories += from_json(f'{{"memories": [{opening["head"][:-1]}, "text": {own}}}]}}')
    return memories + list(_sections(body[at:]))


def _sections(body: str) -> Iterator[Packed]:
    """What stands under each heading, up to the next of any level."""
    lines, headings = lines_of(body), scan(body).headings
    starts = [(None, 0), *((heading.text, heading.end_line) for heading in headings)]
    for (title, start), end in zip(starts, [*(heading.line for heading in headings), len(lines)], strict=True):
        if text := trimmed("".join(lines[start:end])):
            yield Packed(text=text, properties={"title": title} if title else {})
