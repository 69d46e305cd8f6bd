"""ChatGPT's export, in which each conversation has a `mapping` of nodes that name their parents."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from vault_memory.converters.chats.conversation import (
    USER,
    Conversation,
    Message,
    PictureLink,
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

SERVICE = "ChatGPT"
_MARK = re.compile(r" ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】†\n]*†[^【】\n]*】)|[\ue200-\ue206]")
"""What stands in the text for a citation or a widget."""
_LONE_WIDGET = re.compile(r"(?<=\n\n)(\ue200(?!\w*entity)[^\ue200\ue201]*\ue201)\n\n")
_ENTITY = re.compile(r'\ue200\w*entity\ue202\["[^"]*", ?"([^"]*)"')
_CODE_OR_FORMULA = re.compile(
    r"(?s:^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z))|`[^`\n]*`"
    r"|\\\((?P<inline>(?:[^\\\n]|\\[^()\n])+)\\\)|\\\[(?P<displayed>\s(?:[^\\]|\\[^\[\]])+)\\\]",
    re.MULTILINE,
)


def conversation_of(item: dict[str, Any], picture: PictureLink) -> Conversation:
    messages = {}
    for name, node in map_of(item["mapping"]).items():
        message = map_of(map_of(node).get("message"))
        speaker = USER if map_of(message.get("author")).get("role") == "user" else SERVICE
        parent, time = text_of(map_of(node).get("parent")), time_of(message.get("create_time"))
        messages[name] = Message(name, parent, speaker, time, partial(_markdown, message, picture))
    last = shown if (shown := text_of(item.get("current_node"))) in messages else newest(messages.values())
    name = text_of(item.get("conversation_id") or item.get("id"))
    address, created = f"https://chatgpt.com/c/{name}" * bool(name), time_of(item.get("create_time"))
    name = name or f"{created}-{next(iter(messages), '')}"
    return Conversation(SERVICE, name, text_of(item.get("title")), address, created, messages, last)


def _markdown(message: dict[str, Any], picture: PictureLink) -> str:
    content, metadata = map_of(message.get("content")), map_of(message.get("metadata"))
    role, kind = map_of(message.get("author")).get("role"), content.get("content_type")
    parts = listed if isinstance(listed := content.get("parts"), list) else [content.get("text")]
    text = paragraphs(text_of(part) or text_of(map_of(part).get("text")) for part in parts)
    recipient = text_of(message.get("recipient")) or "all"
    if role == "system" or metadata.get("is_visually_hidden_from_conversation"):
        return ""
    if role == "tool":
        output = captioned("Output", fenced(text)) if kind == "execution_output" and text else ""
        return paragraphs([output, *_files(parts, {}, picture)])
    if role == "user":
        return paragraphs([*_files(parts, metadata, picture), text])
    if recipient.startswith("python"):
        return fenced(text, "python")
    if recipient.startswith("canmore."):
        return _canvas(text)
    if recipient != "all":
        return ""
    if kind == "code":
        return fenced(text, text_of(content.get("language")).replace("unknown", ""))
    return paragraphs([*_files(parts, metadata, picture), _with_dollars(_with_citations(text, metadata))])


def _files(parts: list[Any], metadata: dict[str, Any], picture: PictureLink) -> Iterator[str]:
    pointers = (part.get("asset_pointer") for part in maps_in(parts) if "image" in text_of(part.get("content_type")))
    names = {text_of(pointer).rpartition("/")[2]: "a picture" for pointer in pointers}
    names |= {text_of(one.get("id")): text_of(one.get("name")) for one in maps_in(metadata.get("attachments"))}
    return (picture(file) or f"*Attached: {label(name)}*" for file, name in names.items())


def _canvas(call: str) -> str:
    """A document that was written beside the chat, or the changes to it."""
    with suppress(ValueError, RecursionError):
        given = map_of(json.loads(call))
        kind, _, language = text_of(given.get("type")).partition("/")
        if text := text_of(given.get("content")):
            return captioned(
                f"Canvas: {text_of(given.get('name'))}", text if kind == "document" else fenced(text, language)
            )
        changes = paragraphs(fenced(text_of(one.get("replacement"))) for one in maps_in(given.get("updates")))
        return changes and captioned("Changed in the canvas", changes)
    return fenced(call)


def _with_citations(text: str, metadata: dict[str, Any]) -> str:
    shown: dict[str, str] = {}
    for one in maps_in(metadata.get("citations")):
        page, start, end = map_of(one.get("metadata")), one.get("start_ix"), one.get("end_ix")
        link = web_link(text_of(page.get("title") or page.get("name")), text_of(page.get("url")))
        if link and isinstance(start, int) and isinstance(end, int) and (mark := _MARK.search(text, start, end + 8)):
            shown[mark[0].strip()] = f"({link})"
    for one in maps_in(metadata.get("content_references")):
        pages = [*maps_in(one.get("items")), one]
        links = [web_link(text_of(page.get("title")), text_of(page["url"])) for page in pages if page.get("url")]
        if words := text_of(one.get("alt")) or f"({', '.join(links)})" * bool(links):
            shown[text_of(one.get("matched_text")).strip()] = words

    def replaced(mark: re.Match[str]) -> str:
        entity = _ENTITY.search(mark[0])
        words = shown.get(mark[0].strip()) or (entity[1] if entity else "")
        return words and " " * (mark[0][0] == " " or words.startswith("(")) + words

    return _MARK.sub(replaced, _LONE_WIDGET.sub(lambda found: found[0] * (found[1] in shown), text))


def _with_dollars(text: str) -> str:
    """Puts formulas between dollars. ChatGPT writes them between LaTeX's brackets, which Markdown takes for escapes."""

    def replaced(found: re.Match[str]) -> str:
        if found["inline"]:
            return f"${found['inline'].strip()}$"
        return f"$${found['displayed']}$$" if found["displayed"] else found[0]

    return _CODE_OR_FORMULA.sub(replaced, text) if "\\(" in text or "\\[" in text else text
