"""A Logseq page in Obsidian's Markdown, with its tasks as the Tasks plugin writes them."""

import re
from collections.abc import Iterator
from typing import Any

from vault_memory.converters.logseq.graph import BLOCK_REFERENCE, Graph, names_in
from vault_memory.converters.logseq.outline import Block
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.properties.splice import new_note_text

_BOXES = dict.fromkeys(("TODO", "LATER", "WAIT", "WAITING"), " ") | {"DONE": "x", "CANCELED": "-", "CANCELLED": "-"}
_BOXES |= dict.fromkeys(("NOW", "DOING", "IN-PROGRESS", "STARTED"), "/")
_TASK = re.compile(rf"(?:#+ )?({'|'.join(_BOXES)})(?: +|$)(?:\[#([ABC])\] *)?")
_PRIORITIES = {"A": "⏫", "B": "🔼", "C": "🔽"}
_DATE = re.compile(
    r"(SCHEDULED|DEADLINE): <(\d{4}-\d\d-\d\d)(?: [^\d\s>.+]+\.?)?( [\d:]+)?(?: ([.+]?)\+(\d+)([dwmy]))?>"
)
_UNITS = {"d": "day", "w": "week", "m": "month", "y": "year"}
_SECTION = re.compile(r"\s*#\+(BEGIN|END)_(\w+) *(\w*).*", re.IGNORECASE)
_OF_THE_EDITOR = ("id", "collapsed", "heading", "logseq.order-list-type", "filters")
_PAGE, _BLOCK = r"\[\[([^][\n]+)\]\]", BLOCK_REFERENCE.pattern
_INLINE = re.compile(
    r"(?P<code>``[^\n]*?``|`[^`\n]*`)"
    rf"|(?P<embed>\{{\{{embed +)?(?:\[(?P<label>[^][\n]*)\]\()?#?(?:{_PAGE}|{_BLOCK})(?(label)\))(?(embed) *\}}\}})"
    r"|\{\{(?:video|youtube|vimeo|bilibili|tweet|twitter) +(?P<address>https?://[^\s}]+) *\}\}"
    r"|\^\^(?P<marked>[^^\n]+)\^\^"
    r"|(?P<picture>!?\[[^][\n]*\])\((?:\.\./|\./|/)*(?P<asset>assets/(?:[^()\n]|\([^()\n]*\))+)\)"
    r"|(?<=\))\{:(?:height|width)[^{}\n]*\}"
)
_NOT_IN_A_LABEL = re.compile(rf"^#+ |{_BLOCK}|\]\([^()]*\)|\{{\{{embed|[][|`*{{}}^]|%%")
_LABEL_CHARACTERS = 200


def page_text(graph: Graph, file: NotePath) -> str:
    writer = _Writer(graph, graph.paths[file])
    properties = writer.properties(graph.pages[file].properties, graph.titles[file])
    return new_note_text(properties, "".join(map(writer.block, graph.pages[file].blocks)).strip("\n") + "\n")


class _Writer:
    def __init__(self, graph: Graph, path: NotePath) -> None:
        self._graph, self._path = graph, path

    def properties(self, stated: dict[str, Any], title: str) -> dict[str, Any]:
        """Returns a page's properties as Obsidian has them.

        A title is written only where the file's name cannot say it.
        """
        is_named = title == self._path.name or self._path.startswith("journals/")
        written: dict[str, Any] = {} if is_named else {"title": title}
        for name, value in stated.items():
            if name in ("alias", "aliases"):
                written["aliases"] = names_in(value)
            elif name == "tags":
                written["tags"] = [re.sub(r"[^\w/-]+", "-", tag).strip("-") for tag in names_in(value)]
            elif name not in ("title", *_OF_THE_EDITOR):
                written[name] = self._value(value) if isinstance(value, str) else value
        return written

    def _value(self, text: str) -> Any:
        if re.fullmatch(rf"(?:#?{_PAGE}[, ]*){{2,}}", text):
            return [self._inline(f"[[{name}]]") for name in names_in(text)]
        if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
            return int(text)
        return {"true": True, "false": False}.get(text, self._inline(text))

    def block(self, block: Block) -> str:
        lines, is_item = list(block.lines), block.depth is not None
        if is_item and lines and not lines[0][1] and (task := _TASK.match(lines[0][0])):
            lines = _as_task(task, lines)
        if (level := block.properties.get("heading", "")) in ("true", *"123456") and lines and lines[0][0][:1] != "#":
            lines[0] = (f"{'#' * int(level.replace('true', '2'))} {lines[0][0]}", lines[0][1])
        texts = list(self._lines(lines))
        while texts and not texts[-1].strip():
            texts.pop()
        stated = {name: value for name, value in block.properties.items() if name not in _OF_THE_EDITOR}
        # Fields and the block's id belong to its first paragraph.
        end = next(
            (at for at, text in enumerate(texts) if not text.strip() or text.lstrip()[0] in "`~>|-+*$"), len(texts)
        )
        end = min(1, len(texts)) if texts and re.match(r"#+ |[`*$]+[^\s`$]", texts[0]) else end
        fields = [f"[{name}:: {self._inline(value)}]" for name, value in stated.items()]
        texts[end:end] = fields
        if (name := block.properties.get("id")) in self._graph.referenced:
            last = 0 if end and re.match("#+ ", texts[0]) else end + len(fields) - 1
            texts[max(last, 0) : last + 1] = [f"{texts[last].rstrip()} ^{name}" if last >= 0 else f"^{name}"]
        if block.depth is None:
            return "\n" + "".join(f"{text}\n" for text in texts) + "\n"
        marker = "1." if block.properties.get("logseq.order-list-type") == "number" else "-"
        margin = "\t" * block.depth
        first, *rest = texts or [""]
        hanging = margin + " " * (len(marker) + 1)
        return f"{margin}{marker} {first}\n" + "".join(f"{hanging}{text}\n" if text else "\n" for text in rest)

    def _lines(self, lines: list[tuple[str, bool]]) -> Iterator[str]:
        margin = ""
        for line, is_code in lines:
            section = _SECTION.fullmatch(line)
            if section and is_code:
                language = "clojure" if section[2].upper() == "QUERY" else section[3]
                yield f"{margin}```{language}"[: None if section[1].upper() == "BEGIN" else len(margin) + 3]
            elif section:
                margin = "> " * (section[1].upper() == "BEGIN")
                yield from [f"> [!{section[2].lower()}]"] * (bool(margin) and section[2].upper() != "QUOTE")
            elif is_code:
                yield margin + line
            elif line.strip().startswith("CLOCK: ["):
                yield f"%%{line.strip()}%%"
            elif line.strip() not in (":LOGBOOK:", ":END:"):
                yield margin + _DATE.sub(_date_field, self._inline(line))

    def _inline(self, text: str) -> str:
        return _INLINE.sub(self._replaced, text)

    def _replaced(self, found: re.Match[str]) -> str:
        page, block = found[4], found[5]
        if page or block in self._graph.blocks:
            target, words = (self._graph.target_of(page), page) if page else self._graph.blocks[block]
            if found["embed"]:
                return f"![[{target}]]"
            words = words if page else _NOT_IN_A_LABEL.sub("", _TASK.sub("", words, 1) if _TASK.match(words) else words)
            words = (found["label"] or words).replace("|", " ").strip()[:_LABEL_CHARACTERS]
            bar = r"\|" if found.string.lstrip().startswith("|") else "|"
            is_plain = not words or (caseless(words) == caseless(target))
            return f"[[{words or target}]]" if is_plain else f"[[{target}{bar}{words}]]"
        if found["asset"]:
            return f"{found['picture']}({'../' * self._path.count('/')}{found['asset'].replace(' ', '%20')})"
        if found["marked"]:
            return f"=={self._inline(found['marked'])}=="
        return found[0] if found["code"] or block else found["address"] or ""


def _date_field(found: re.Match[str]) -> str:
    """Writes a scheduled date or a deadline as an inline field, for a block that is no task."""
    repeat = f" [repeat:: {_rule(*found.groups()[3:])}]" if found[6] else ""
    return f"[{'scheduled' if found[1] == 'SCHEDULED' else 'due'}:: {found[2]}]{found[3] or ''}{repeat}"


def _rule(from_done: str, number: str, unit: str) -> str:
    period = _UNITS[unit] if number == "1" else f"{number} {_UNITS[unit]}s"
    return f"every {period}{' when done' * (from_done == '.')}"


def _as_task(task: re.Match[str], lines: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Moves the dates from the lines below onto the task's own. A time of day has no field, and stays as text."""
    words, fields, rest = [f"[{_BOXES[task[1]]}]", lines[0][0][task.end() :].strip()], list[str](), []
    fields += [_PRIORITIES[task[2]]] if task[2] else []
    for line, is_code in lines[1:]:
        if is_code or not line.strip() or _DATE.sub("", line).strip():
            rest.append((line, is_code))
            continue
        for kind, day, time, from_done, number, unit in _DATE.findall(line):
            words += [f"at{time}"] * bool(time)
            fields += [f"🔁 {_rule(from_done, number, unit)}"] if unit else []
            fields.append(f"{'⏳' if kind == 'SCHEDULED' else '📅'} {day}")
    return [(" ".join(filter(None, words + fields)), False), *rest]
