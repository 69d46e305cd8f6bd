"""Claude's export, in which each conversation has a list of `chat_messages`, and each project its documents."""

import re
from collections import defaultdict
from functools import partial
from typing import Any

from vault_memory.converters.chats.conversation import (
    USER,
    Conversation,
    Message,
    captioned,
    fenced,
    label,
    map_of,
    maps_in,
    newest,
    paragraphs,
    text_of,
    time_of,
    web_link,
)

SERVICE = "Claude"
_OLD_MARKUP = re.compile(r"<(antArtifact|antThinking)\b([^<>]*)>((?:(?!<\1).)*?)</\1>", re.DOTALL)
_WRITING_TOOLS = ("artifacts", "create_file", "str_replace", "repl")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_LANGUAGES = {"text/html": "html", "image/svg+xml": "svg", "application/vnd.ant.mermaid": "mermaid"}
_LANGUAGES["application/vnd.ant.react"] = "jsx"


def conversation_of(item: dict[str, Any]) -> Conversation:
    """Reads one of Claude's conversations. Earlier exports name no parents, and their messages follow one another."""
    messages, previous = dict[str, Message](), None
    for number, one in enumerate(maps_in(item["chat_messages"])):
        name, parent = text_of(one.get("uuid")) or str(number), text_of(one.get("parent_message_uuid")) or previous
        speaker = USER if one.get("sender") in ("human", "user") else SERVICE
        messages[name] = Message(name, parent, speaker, time_of(one.get("created_at")), partial(_markdown, one))
        previous = name
    shown = text_of(item.get("current_leaf_message_uuid"))
    return _with(item, "chat", messages, shown if shown in messages else newest(messages.values()))


def project_of(item: dict[str, Any]) -> Conversation:
    """Reads a project as a conversation of its instructions and documents, so that a later export adds the new ones."""
    about = paragraphs([text_of(item.get("description")), text_of(item.get("prompt_template"))])
    messages = {(previous := "about"): Message("about", None, "Instructions", None, lambda: about)}
    for one in sorted(maps_in(item.get("docs")), key=lambda one: time_of(one.get("created_at")) or 0):
        file, time = text_of(one.get("filename")), time_of(one.get("created_at"))
        if (name := text_of(one.get("uuid")) or file) not in messages:
            messages[name] = Message(name, previous, label(file), time, partial(fenced, text_of(one.get("content"))))
            previous = name
    return _with(item, "project", messages, previous)


def _with(item: dict[str, Any], kind: str, messages: dict[str, Message], last: str | None) -> Conversation:
    name, created = text_of(item.get("uuid")), time_of(item.get("created_at"))
    address = f"https://claude.ai/{kind}/{name}" * bool(name)
    return Conversation(SERVICE, name or str(created), text_of(item.get("name")), address, created, messages, last)


def _markdown(message: dict[str, Any]) -> str:
    files = {text_of(one.get("file_name")): "" for one in maps_in(message.get("files"))}
    pasted = [(text_of(one.get("file_name")), one) for one in maps_in(message.get("attachments"))]
    attached = [captioned(f"Attached: {name}", "") for name in files if name not in dict(pasted)]
    attached += [captioned(f"Attached: {name}", fenced(text_of(one.get("extracted_content")))) for name, one in pasted]
    blocks = list(maps_in(message.get("content"))) or [{"type": "text", "text": message.get("text")}]
    return paragraphs([*attached, *map(_block, blocks)])


def _block(block: dict[str, Any]) -> str:
    """Converts one block of a message.

    Thinking, searches and tools' results are left out, and what a tool wrote is kept.
    """
    if block.get("type") == "tool_use":
        return _artifact(map_of(block.get("input"))) if block.get("name") in _WRITING_TOOLS else ""
    if block.get("type") not in ("text", "voice_note"):
        return ""
    return _OLD_MARKUP.sub(_old_artifact, _with_citations(text_of(block.get("text")), block.get("citations")))


def _artifact(given: dict[str, Any]) -> str:
    title = text_of(given.get("title") or given.get("path") or given.get("id")).rpartition("/")[2]
    if change := text_of(given.get("new_str")):
        return captioned(f"Changed in {title}", fenced(change))
    text, kind = (
        text_of(given.get("content") or given.get("file_text") or given.get("code")),
        text_of(given.get("type")),
    )
    language = text_of(given.get("language")) or _LANGUAGES.get(kind) or title.partition(".")[2].rpartition(".")[2]
    return text and captioned(title or "Code", text if kind == "text/markdown" else fenced(text, language))


def _old_artifact(found: re.Match[str]) -> str:
    is_shown = found[1] == "antArtifact"
    return f"\n{_artifact(dict(_ATTRIBUTE.findall(found[2]), content=found[3]))}\n" if is_shown else ""


def _with_citations(text: str, citations: object) -> str:
    """Puts each link at the end of the line that it supports, where it cannot break a word or a span of code."""
    links: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for one in maps_in(citations):
        address, end = text_of(map_of(one.get("details")).get("url") or one.get("url")), one.get("end_index")
        if link := web_link("", address):
            at = text.find("\n", max(end - 1, 0)) if isinstance(end, int) else -1
            at = len(text) if at < 0 else at
            links[at - text.endswith("|", 0, at)][link] = None
    for at in sorted(links, reverse=True):
        gap = "\n\n" if text.endswith("```", 0, at) else " "
        text = f"{text[:at]}{gap}({', '.join(links[at])}){text[at:]}"
    return text
