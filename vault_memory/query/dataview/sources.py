"""Which notes `FROM` takes."""

from collections.abc import Iterable
from functools import cached_property

from vault_memory.model.text import caseless
from vault_memory.query import limits
from vault_memory.query.dataview.dialect import NO_THIS
from vault_memory.query.dataview.pages.notes import Pages, tags_with_parents
from vault_memory.query.dataview.query import Source
from vault_memory.query.files import File, Link


def notes_from(pages: Pages, source: Source | None) -> list[File]:
    """Returns the notes that the source takes, or with no source all of them, in the order of their paths."""
    notes = [file for file in pages.run.files.all() if file.is_note]
    if source is None:
        return notes
    taken = _Sources(pages, notes).paths(source, 0)
    return [note for note in notes if note.path in taken]


class _Sources:
    def __init__(self, pages: Pages, notes: list[File]) -> None:
        self._pages, self._notes, self._run = pages, notes, pages.run

    @cached_property
    def _all(self) -> set[str]:
        return _paths(self._notes)

    def paths(self, source: Source, depth: int) -> set[str]:
        if depth > limits.NESTING:
            raise limits.too_deep()
        self._pages.budget.check_time()
        parts = (self.paths(part, depth + 1) for part in source.parts)
        match source.kind:
            case "not":
                return self._all - next(parts)
            case "and" | "or":
                taken = next(parts)
                for part in parts:
                    taken = taken & part if source.kind == "and" else taken | part
                return taken
            case "tag":
                tag = caseless(f"#{source.text}")
                return {note.path for note in self._notes if tag in note.derived(_caseless_tags)}
            case "path":
                return self._at(source.text.strip("/"))
        return self._linked(Link(source.text, source=self._pages.origin), source.kind)

    def _at(self, path: str) -> set[str]:
        """Returns the notes of a folder, or else the one note at this path. The case as typed is tried first."""
        if not path:
            return self._all
        for spelled in (str, caseless):
            name = spelled(path)
            folder, files = f"{name}/", (name, f"{name}.md")
            if taken := {other for other in self._all if spelled(other).startswith(folder)} or {
                other for other in self._all if spelled(other) in files
            }:
                return taken
        self._run.advise(f'FROM "{path[:120]}" takes nothing: no note has that path or is in that folder.')
        return set()

    def _linked(self, link: Link, direction: str) -> set[str]:
        resolve = self._pages.resolve
        if file := resolve(link):
            return _paths(self._run.files.backlinks(file) if direction == "incoming" else map(resolve, file.links))
        if direction == "outgoing" or not link.target:
            nothing = f"outgoing([[{link.target[:120]}]]) takes nothing: there is no such note."
            self._run.advise(nothing if link.target else NO_THIS)
            return set()
        name = caseless(link.target)
        return {note.path for note in self._notes if any(caseless(other.target) == name for other in note.links)}


def _paths(files: Iterable[File | None]) -> set[str]:
    return {file.path for file in files if file}


def _caseless_tags(file: File) -> frozenset[str]:
    return frozenset(map(caseless, file.derived(tags_with_parents)))
