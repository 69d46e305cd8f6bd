"""Keeping links right while an undo moves files back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from vault_memory.model.paths import is_hidden
from vault_memory.notes.links.resolve import resolver_among
from vault_memory.vault.catalog.links import resolver_in
from vault_memory.vault.changes.draft import Draft, File
from vault_memory.vault.changes.relinking import links_of, targets_of
from vault_memory.vault.history.journal import Entry


def _by_former_path(files: Mapping[str, str]) -> Callable[[str, str], str | None]:
    """Resolves a link among paths that files once had, and gives where that file is now."""
    resolved = resolver_among(files)
    return lambda target, source: files.get(resolved(target, source) or "")


class UndoLinks:
    """Links that were typed after a move follow the file back, and those to a file that stays are not taken back."""

    def __init__(self, draft: Draft, entries: Sequence[Entry], staying: Mapping[int, str]) -> None:
        """The draft has the moves. `staying` gives the path of each file, by its id, that the undo leaves alone."""
        self._draft, self._links, self._history = draft, links_of(draft), draft.vault.whole.history
        files = (file for file in dict.fromkeys(draft.touched) if file.origin and not file.is_gone)
        # Installed packages go along with their folder, unread.
        files = (file for file in files if file.head or not draft.vault.exclusions.packages_around(file.origin or ""))
        self._moving = [file for file in files if file.origin != file.path and not is_hidden(file.origin or "")]
        self._moved = {str(file.origin): str(file.path) for file in self._moving}
        moves = [entry for entry in entries if entry.action == "moved"]
        self._first_move = moves[0].number
        self._first_entries = {entry.note: entry.number for entry in reversed(entries)}
        self._now = resolver_in(draft.vault.whole.catalog)
        # A file that was moved twice may have been linked by its name in between.
        origins = {file.head.id: str(file.origin) for file in self._moving if file.head}
        self._in_between = _by_former_path({str(e.file): origins[e.note] for e in moves if e.note in origins})
        self._has_staying = any(entry.note in staying for entry in moves)
        self._staying = _by_former_path(
            {str(e.previous_file): staying[e.note or 0] for e in moves if e.note in staying}
        )

    def mended(
        self, texts: dict[File, bytes], is_left: Callable[[str], bool], warnings: list[str]
    ) -> dict[File, bytes]:
        """The notes whose links have to change, given the `texts` that the undo would otherwise write."""
        links, moved, mended = self._links, self._moved, {}
        after = resolver_in(links)
        for file in dict.fromkeys([*links.affected(self._moving, [*moved, *moved.values()]), *texts]):
            text = texts[file].decode() if file in texts else links.text_of(file, warnings)
            if text is None or is_left(file.path) or not (file.head and file.head.id):
                continue
            earlier = self._earlier_texts(file)
            if text.encode() in earlier and not self._has_staying:
                continue
            right = {target for data in earlier for target in targets_of(file.path, data)}
            targets = set(targets_of(file.path, text.encode()))
            returning = targets.difference(targets_of(file.path, file.data or b"")) if file in texts else set()
            source = str(file.origin if file.origin in moved else file.path)
            before = partial(self._meant, right, returning)
            if (new := links.mended(file, text, source, moved, before, after, warnings)) != text:
                mended[file] = new.encode()
        return mended

    def _meant(self, right: Collection[str], returning: Collection[str], target: str, source: str) -> str | None:
        """The file that a link means, by its path before the undo. None for a link that is to stay as it is."""
        if target in returning and (stays := self._staying(target, source)):
            return stays
        if target in right:
            return None
        # What the undo brings back was written when the files had other paths than now.
        return (None if target in returning else self._now(target, source)) or self._in_between(target, source)

    def _earlier_texts(self, file: File) -> set[bytes]:
        """Gives a note's texts from before the first move and its own first undone change, whose links are right."""
        assert file.head
        moments = {self._first_move, min(self._first_move, self._first_entries.get(file.head.id, self._first_move))}
        changes = self._history.changes_of(file.head)
        versions = (
            next((one for one in changes if one.digest and (one.entry or 0) < moment), None) for moment in moments
        )
        return {self._history.content(one.digest) for one in versions if one}
