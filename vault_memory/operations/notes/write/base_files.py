"""Writing and editing a `.base` file. It is changed only as text, so what the writer leaves alone keeps its bytes."""

from vault_memory.errors import Conflict, InvalidArgument, InvalidQuery
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import newline_of
from vault_memory.notes.editing.edit import replace_text
from vault_memory.notes.endings import keep_endings, on_fresh_line, with_newline
from vault_memory.notes.merge.files import merge_files
from vault_memory.notes.properties.header import BOM
from vault_memory.operations.wire import Request

_OF_NOTES = ("title", "tags", "add_tags", "type", "metadata", "template", "section", "heading")


def require_text_only(path: NotePath, request: Request) -> None:
    given = [name.removeprefix("add_") for name in _OF_NOTES if getattr(request, name, None)]
    if getattr(request, "position", "replace") != "replace":
        given.append("sections")
    if given:
        raise InvalidArgument(
            f"{path.wire} is a base, which has no {given[0]}. Write its YAML as content, or give oldText and newText."
        )


def composed_base(path: NotePath, old: str | None, content: str, strategy: str, ancestor: str | None = None) -> str:
    """Returns the file's text after a write. It keeps its line endings and its byte-order mark."""
    if old is None:
        return content
    newline, content = newline_of(old), content.removeprefix(BOM)
    if strategy == "append":
        return on_fresh_line(old, newline) + with_newline(content, newline)
    start = old if ancestor is None else ancestor
    new = BOM * start.startswith(BOM) + keep_endings(start.removeprefix(BOM), content, newline)
    if strategy == "replace":
        return new
    if ancestor is None:
        raise InvalidArgument(f"{path.wire} is a base, which has no headings to merge by. Give baseVersion.")
    merged = merge_files(path, ancestor.encode(), old.encode(), new.encode())
    if merged.copy is not None:
        raise Conflict(f"Your changes to {path.wire} clash with later ones. Read it again, and make them there.")
    return merged.kept.decode()


def edited_base(text: str, old: str | None, new: str | None, *, everywhere: bool) -> str:
    if old is None or new is None:
        raise InvalidArgument("A base is edited with oldText and newText.")
    return replace_text(text, old, new, everywhere=everywhere)


def checked_base(path: NotePath, text: str) -> list[str]:
    """Refuses a text that Obsidian could not open, and returns a warning for each view or formula with a mistake."""
    # The parser takes a while to load, which an owner that has no bases is spared.
    from vault_memory.query.bases.definition import Base

    try:
        return [f"It is saved, but has a mistake. {mistake}" for mistake in Base(text).mistakes()[:5]]
    except InvalidQuery as error:
        message = f"{path.wire} would be broken, so nothing was written. {error.message}"
        raise InvalidArgument(message, path=path.wire, details=error.details) from None
