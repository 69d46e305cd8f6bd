"""The rules in a file of instructions for coding agents: `CLAUDE.md`, `AGENTS.md` or one of Cursor's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Literal, NamedTuple

from vault_memory.model.text import lines_of
from vault_memory.notes.endings import with_newline
from vault_memory.notes.structure import Structure, scan

_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", ".cursorrules")
_RULES_FOLDER = re.compile(r"(?:^|/)\.(?:cursor|claude)/rules/.+\.md$")
_HEADER = re.compile(r"\s*---[ \t]*\n((?:\w[\w-]*:.*\n|[ \t#-].*\n|\n)*?)---[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"^([\w-]+):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_KNOWN_SETTINGS = {"description", "globs", "paths", "alwaysapply"}
_GLOB = re.compile(r"""(?:\{[^{}]*\}|[^\s,"'])+""")
_BULLET = re.compile(r" {0,3}[-*+][ \t]+")
_NUMBER = re.compile(r" {0,3}\d+[.)][ \t]+")
_OF_RULES = re.compile(
    r"(?!.*\b(?:steps?|workflow|process|order|priority)\b)"
    r".*\b(?:rules|guidelines|principles|conventions|standards|constraints|practices|preferences)\b",
    re.IGNORECASE | re.DOTALL,
)
"""The words above a numbered list whose items each stand alone. Any other may be steps, which must stay together."""
_LEADS_IN = re.compile(r"(?:[:：][*_]*|\A\*\*[^*]+\*\*|\A[^.!?。\n]{1,80})\Z")
"""A text leads into what follows if it ends in a colon, or is a caption and no sentence."""
_SAYS_NOTHING = re.compile(
    r"\s*+(?:<!--(?:(?!-->).)*+-->|</?[\w-]+>|(?:@\S++\s*+)++|(?:[-*+] )?\[[^]]*\]\(#[^)]*\))?\s*", re.DOTALL
)
"""A comment, a lone tag, another file's inclusion, or a line of a table of contents."""


class Rule(NamedTuple):
    text: str
    headings: tuple[str, ...]


@dataclass(frozen=True)
class RuleFile:
    rules: list[Rule]
    description: str
    globs: list[str]
    always: bool


class _Part(NamedTuple):
    kind: Literal["prose", "bullet", "numbered", "support"]
    """Code, a table or numbered steps support what stands before them."""
    text: str


def is_rule_file(path: str, *, in_any_case: bool) -> bool:
    """Whether a file holds agents' rules.

    Among notes the case counts, since `Claude.md` is a note about that subject.
    """
    name, path = path.rpartition("/")[2], path.lower()
    is_named = name.lower() in map(str.lower, _NAMES) if in_any_case else name in _NAMES
    return is_named or path.endswith(".mdc") or bool(_RULES_FOLDER.search(path))


def rules_in(text: str) -> RuleFile:
    """Parses a file of rules.

    Cursor's header looks like YAML, but `globs: *.ts` is none, so it is read by its lines.
    """
    body, settings = with_newline(text.removeprefix("\ufeff")), dict[str, str]()
    # Cursor puts a second header above one that was pasted in.
    while (header := _HEADER.match(body)) and (stated := _SETTING.findall(header[1])):
        # A line that starts with `#` is a comment in a header, and a heading between two horizontal rules.
        if "\n#" in header[0] and _KNOWN_SETTINGS.isdisjoint(name.lower() for name, _ in stated):
            break
        settings = {name.lower(): value.strip() for name, value in stated} | {k: v for k, v in settings.items() if v}
        body = body[header.end() :]
    listed = re.sub(r"\s#.*|^[ \t]*- ", " ", settings.get("globs") or settings.get("paths", ""), flags=re.MULTILINE)
    globs = _GLOB.findall(listed.strip()[1:-1] if re.fullmatch(r"\[.*\]", listed.strip(), re.DOTALL) else listed)
    always = settings.get("alwaysapply", "").strip("\"'").lower().startswith("true")
    description = " ".join(settings.get("description", "").lstrip(">|-").split()).strip("\"'")
    return RuleFile(list(_rules(body)), description, globs, always)


def _rules(body: str) -> Iterator[Rule]:
    lines, structure = lines_of(body), scan(body)
    headings, above = structure.headings, dict[int, str]()
    parts = _parts(lines, structure)
    has_title = [heading.level for heading in headings].count(1) == 1 < len(headings) and headings[0].level == 1
    for heading, following in zip([None, *headings], [*headings, None], strict=True):
        if heading:
            above = {level: text for level, text in above.items() if level < heading.level}
        outer = tuple(above.values())
        if heading and heading.text and not (has_title and heading.level == 1):
            above[heading.level] = heading.text
        span = range(heading.end_line if heading else 0, following.line if following else len(lines))
        section = _with_numbers_decided(
            [parts[line] for line in span if line in parts], heading.text if heading else ""
        )
        texts = list(_joined(list(section)))
        yield from (Rule(text, tuple(above.values())) for text in texts)
        is_parent = heading and following and following.level > heading.level
        if heading and not (texts or is_parent) and len(heading.text.split()) > 3:
            yield Rule(heading.written or heading.text, outer)


def _parts(lines: list[str], structure: Structure) -> dict[int, _Part]:
    """The outermost blocks, by their first lines. An item takes in all that is nested in it."""
    kinds: dict[int, str] = {block.line: block.kind for block in structure.blocks}
    kinds |= {item.line: "outer item" for item in structure.items if item.parent is None}
    starts, item, previous = dict[int, str](), "", ""
    for line, kind in sorted(kinds.items()):
        is_nested = _hangs_from(item, lines[line]) if kind == "outer item" else item and lines[line][0] in " \t"
        if not is_nested and (kind, previous) != ("row", "row"):
            starts[line], item = kind, lines[line] if kind == "outer item" else ""
        previous = kind
    parts = {}
    for (line, kind), end in zip(starts.items(), [*list(starts)[1:], len(lines)], strict=False):
        text = "".join(lines[line:end]).rstrip()
        if kind in ("heading", "rule") or _SAYS_NOTHING.fullmatch(text):
            continue
        if kind == "outer item":
            parts[line] = _bullet(text) if _BULLET.match(text) else _Part("numbered", text)
        else:
            parts[line] = _Part("prose" if kind in ("paragraph", "html", "other") else "support", text)
    return parts


def _hangs_from(item: str, line: str) -> bool:
    """Whether the line is a bullet of this numbered item, though it is not indented as far as Markdown wants."""
    is_deeper = len(line) - len(line.lstrip()) > len(item) - len(item.lstrip())
    is_announced = item.rstrip("*_ \n").endswith((":", "："))
    return bool(_NUMBER.match(item) and _BULLET.match(line)) and (is_deeper or is_announced)


def _bullet(item: str) -> _Part:
    marker = _BULLET.match(item) or _NUMBER.match(item)
    first, _, rest = item[marker.end() if marker else 0 :].partition("\n")
    return _Part("bullet", f"{first}\n{dedent(rest)}".strip())


def _with_numbers_decided(parts: list[_Part], heading: str) -> Iterator[_Part]:
    """Makes each numbered item a rule or a step, by the paragraph before its list or else by the heading."""
    are_rules = bool(_OF_RULES.match(heading[-200:]))
    for part in parts:
        if part.kind == "prose":
            are_rules = bool(_LEADS_IN.search(part.text[-200:]) and _OF_RULES.match(part.text[-200:]))
        if part.kind == "numbered":
            yield _bullet(part.text) if are_rules else _Part("support", part.text)
        else:
            yield part


def _joined(parts: list[_Part]) -> Iterator[str]:
    """Yields each rule's text.

    The words that lead into a list stand before each of its items, which may mean the opposite without them.
    """
    rules, lead, is_open = list[list[str]](), "", False
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        leads_in = part.kind == "prose" and bool(_LEADS_IN.search(part.text[-200:]))
        opens_list = following is not None and following.kind == "bullet"
        if leads_in and opens_list:
            lead = part.text
        elif part.kind == "bullet":
            rules.append([f"{lead}\n- " + part.text.replace("\n", "\n  ") if lead else part.text])
        elif rules and (part.kind == "support" or is_open):
            rules[-1].append(part.text)
        else:
            rules.append([part.text])
        if part.kind == "prose" and not (leads_in and opens_list):
            lead = ""
        is_open = leads_in and not opens_list and part.text.endswith((":", "：", "*"))
    return ("\n\n".join(rule) for rule in rules)
