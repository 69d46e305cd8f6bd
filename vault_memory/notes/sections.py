"""Finding the part of a note that a heading or block id names."""

import re

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.model.text import caseless, lines_of
from vault_memory.notes.document import Document
from vault_memory.notes.structure import Heading, Structure, scan

_LISTED = 30
_LEVEL = re.compile(r"(#{1,6})[ \t]+")


def find_section(document: Document, section: str) -> tuple[int, int]:
    """The first and last file line of a section, counted from 1, with its heading and subsections.

    `section` is a heading (`Vents`, `## Vents`, or `Kiln#Vents` for one under another) in any case, or `^block-id`.
    Raises `NotFound` for no match and `InvalidArgument` for several, listing the candidates.
    """
    start, end, _ = locate(document, scan(document.body), section)
    return document.body_line + start, document.body_line + end - 1


def locate(document: Document, structure: Structure, section: str) -> tuple[int, int, Heading | None]:
    """As `find_section`, but in the lines of `structure`, and with the heading unless a block was named."""
    lines = lines_of(document.body)
    paths = _paths(structure.headings)
    found = _matching(paths, lines, section.strip())
    if not found and section.strip().lstrip("#").startswith("^"):
        return (*structure.block_ids[block_name(structure, section)], None)
    if len(found) != 1:
        raise _refusal(document, section, found, paths)
    heading = found[0][-1]
    ends = (other.line for other in structure.headings if other.line > heading.line and other.level <= heading.level)
    return heading.line, next(ends, len(lines)), heading


def block_name(structure: Structure, section: str) -> str:
    """The block id that `section` names, spelled as in the note. Raises `NotFound`."""
    name = section.strip().lstrip("#^")
    if name in structure.block_ids:
        return name
    if spelled := next((known for known in structure.block_ids if caseless(known) == caseless(name)), None):
        return spelled
    ids = [f"^{known[:80]}" for known in structure.block_ids][:_LISTED]
    hint = f"Its block ids are: {', '.join(ids)}." if ids else "It has none; name a heading instead."
    candidates = [{"section": known} for known in ids]
    raise NotFound(f"The note has no block ^{name[:80]}. {hint}", details={"candidates": candidates})


def heading_key(text: str) -> str:
    return caseless(" ".join(text.split()))


def _paths(headings: list[Heading]) -> list[list[Heading]]:
    """Each heading, after those it lies under."""
    paths: list[list[Heading]] = []
    for heading in headings:
        paths.append([*(above for above in (paths[-1] if paths else []) if above.level < heading.level), heading])
    return paths


def _matching(paths: list[list[Heading]], lines: list[str], section: str) -> list[list[Heading]]:
    names = {
        heading: {heading_key(heading.text), heading_key(lines[heading.line].strip().lstrip("#"))}
        for *_, heading in paths
    }
    marks = _LEVEL.match(section)
    wanted = heading_key(section[marks.end() :] if marks else section)
    # The whole text is tried first, since a heading may hold a "#" of its own.
    found = [path for path in paths if wanted in names[path[-1]]]
    if not found and (steps := _steps(wanted)):
        forms = {heading: [form for name in names[heading] if (form := _steps(name))] for heading in names}
        found = [path for path in paths if _leads_to(steps, [forms[heading] for heading in path])]
    return [path for path in found if marks and path[-1].level == len(marks[1])] or found


def _steps(name: str) -> list[str]:
    return [step.strip() for step in name.split("#") if step.strip()]


def _leads_to(steps: list[str], path: list[list[list[str]]]) -> bool:
    """Whether `steps` name the last heading of `path` and some of those above it. Each has its names, as steps."""
    for depth, forms in enumerate(reversed(path)):
        form = next((form for form in forms if steps[-len(form) :] == form), None)
        if form:
            steps = steps[: -len(form)]
        elif depth == 0:
            return False
    return not steps


def _refusal(document: Document, section: str, found: list[list[Heading]], paths: list[list[Heading]]) -> Exception:
    candidates = [
        {"section": "#".join(heading.text[:80] for heading in path[-3:]), "line": document.body_line + path[-1].line}
        for path in (found or paths)[:_LISTED]
    ]
    listed = ", ".join(f"{candidate['section']!r} (line {candidate['line']})" for candidate in candidates)
    listed += ", …" if len(found or paths) > _LISTED else ""
    details = {"candidates": candidates}
    if found:
        advice = "Name it with its parent, as in 'Parent#Heading', or go by its lines or its text"
        return InvalidArgument(f"{len(found)} headings match {section[:80]!r}: {listed}. {advice}.", details=details)
    hint = f"Its headings are: {listed}." if paths else "It has no headings; leave the section out."
    return NotFound(f"The note has no heading {section[:80]!r}. {hint}", details=details)
