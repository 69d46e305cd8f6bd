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
from vault_memory.notes.secrets import redact_values
from vault_memory.notes.structure import scan
from vault_memory.vault.catalog.memory_notes import text_key

_OPENING = re.compile(r"^<!-- memory (?P<key>\w+) (?P<head>\{.*\}) -->[ \t]*\n", re.MULTILINE)
_OUR_HEADING = re.compile(r"^## .*+\s*+\Z", re.MULTILINE)
_HEADING_CHARACTERS = 70
_STATEMENT_WORDS = 3


def as_markdown(memories: list[Memory]) -> tuple[str, list[str]]:
    """Returns the memories as one file to share, and the kinds of the credentials that were redacted from it."""
    secrets: dict[str, None] = {}
    return "\n".join(["# Memory\n", *(_section(memory, secrets) for memory in memories)]), list(secrets)


def _section(memory: Memory, secrets: dict[str, None]) -> str:
    (values, text, title), kinds = redact_values(
        [packed(memory).model_dump(), memory.text, memory.properties.texts("title")]
    )
    secrets.update(dict.fromkeys(kinds))
    body = trimmed(values.pop("text"))
    head = json.dumps(values, ensure_ascii=False).replace(">", "\\u003e")
    words, key = " ".join(text[: 4 * _HEADING_CHARACTERS].split()).lstrip("# "), text_key(text)[:8]
    if len(words) > _HEADING_CHARACTERS:
        words = (words[:_HEADING_CHARACTERS].rpartition(" ")[0] or words[:_HEADING_CHARACTERS]) + "…"
    heading = f"{memory.card.label('kind').capitalize()}: {' '.join(' '.join(title).split()) or words}"
    return f"## {heading}\n\n<!-- memory {key} {head} -->\n{body}\n<!-- end {key} -->\n"


def from_markdown(text: str) -> list[Packed]:
    body, memories, at = with_newline(parse_document(text).body), list[Packed](), 0
    while opening := _OPENING.search(body, at):
        memories += _sections(_OUR_HEADING.sub("", body[at : opening.start()]))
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
    """What stands under each heading, up to the next of any level. A bare heading may be a statement itself."""
    lines, headings = lines_of(body), scan(body).headings
    for heading, following in zip([None, *headings], [*headings, None], strict=True):
        if text := trimmed("".join(lines[heading.end_line if heading else 0 : following.line if following else None])):
            yield Packed(text=text, properties={"title": heading.text} if heading and heading.text else {})
        elif heading and heading.level > 1 and len(heading.text.split()) >= _STATEMENT_WORDS:
            is_parent = following and following.level > heading.level
            yield from [] if is_parent else [Packed(text=heading.text)]
