"""Finding a task again after its note has changed. Where there is doubt it is not found, so no other is ticked."""

from collections.abc import Hashable

from vault_memory.model.text import lines_of, nfc
from vault_memory.notes.document import Document
from vault_memory.notes.structure import Heading, Item, Structure
from vault_memory.notes.tasks.fields import closing_dates, without_fields


def same_task(task: Item, old: tuple[Document, Structure], new: tuple[Document, Structure]) -> Item | None:
    """The item of the `new` note that is `task` of the `old` one, ticked since or not.

    It has the same text, under the same headings and the same items. Tasks that are alike in all that are told apart
    by their order, but only if what lies from the first to the last is as it was.
    """
    renamed = _renamed(old[1].headings, new[1].headings)
    before = _identities(old[1], renamed, _wording(task))
    identity = before[task.line][1]
    twins = [item for item, other in before.values() if other == identity]
    found = [item for item, other in _identities(new[1], {}, _wording(task)).values() if other == identity]
    if len(found) != len(twins):
        return None
    match = found[twins.index(task)]
    if len(twins) == 1:
        return match
    changed = [now for then, now in zip(twins, found, strict=True) if _status(then) != _status(now)]
    may_be_reordered = len(changed) > 1 and match in changed
    return None if may_be_reordered or _stretch(*old, twins) != _stretch(*new, found) else match


def _status(item: Item) -> str | None:
    return item.box[0] if item.box else None


def _wording(item: Item) -> str:
    """The item's text without the dates that a tick adds."""
    return " ".join(nfc(without_fields(item.text, closing_dates(item.text))).split())


def _renamed(old: list[Heading], new: list[Heading]) -> dict[str, str]:
    """The new texts of the headings that have kept their places. A text that both notes have is no renaming."""
    if len(old) != len(new):
        return {}
    both = {heading.text for heading in old} & {heading.text for heading in new}
    return {a.text: b.text for a, b in zip(old, new, strict=True) if a.text not in both and b.text not in both}


def _identities(structure: Structure, renamed: dict[str, str], wording: str) -> dict[int, tuple[Item, Hashable]]:
    """By line, the tasks with this wording, each with its headings and the items that hold it."""
    found: dict[int, tuple[Item, Hashable]] = {}
    waiting, above, holders = structure.headings[::-1], list[Heading](), list[tuple[int, str]]()
    for item in structure.items:
        while waiting and waiting[-1].line < item.line:
            above = [*(heading for heading in above if heading.level < waiting[-1].level), waiting.pop()]
        while holders and holders[-1][0] != item.parent:
            holders.pop()
        holders.append((item.line, _wording(item)))
        if item.box and holders[-1][1] == wording:
            headings = tuple(renamed.get(heading.text, heading.text) for heading in above)
            found[item.line] = (item, (headings, tuple(text for _, text in holders)))
    return found


def _stretch(document: Document, structure: Structure, twins: list[Item]) -> list[str]:
    """The lines from the first of these items to the last, as they would be with no task ticked."""
    wordings = {item.line: _wording(item) for item in structure.items}
    lines = lines_of(document.body)
    return [wordings.get(at, lines[at].strip()) for at in range(twins[0].line, twins[-1].line + 1)]
