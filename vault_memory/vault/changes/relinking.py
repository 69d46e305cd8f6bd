"""Keeping links right while a draft moves files."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from vault_memory.errors import Forbidden, InvalidArgument, TooLarge, Unavailable, VaultError
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.model.text import caseless, counted
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import aliases_of, type_of
from vault_memory.notes.formats import FORMATS
from vault_memory.notes.links.relink import link_targets
from vault_memory.notes.links.resolve import Resolver, link_name, resolve
from vault_memory.vault.catalog.links import Directory, Linker
from vault_memory.vault.changes.change import link_cannot_be_mended
from vault_memory.vault.changes.draft import Draft, File
from vault_memory.vault.changes.protected import Protected, require_unprotected
from vault_memory.vault.disk.files import reported_for, text_snapshot
from vault_memory.vault.disk.folder import files_below
from vault_memory.vault.indexing.survey import IN_THE_CLOUD


def links_of(draft: Draft) -> "DraftLinks":
    """Gives the draft's link graph. It compares every file once, since a link typed a moment ago counts too."""
    (links := links_as_catalogued(draft)).compare_with_disk()
    return links


def links_as_catalogued(draft: Draft) -> "DraftLinks":
    """Gives the draft's link graph without comparing files, for a caller who knows that no link is missed."""
    if DraftLinks not in draft.helpers:
        draft.helpers[DraftLinks] = DraftLinks(draft)
    links: DraftLinks = draft.helpers[DraftLinks]
    return links


def targets_of(path: NotePath, data: bytes) -> list[str]:
    """The targets of the links in a note or a canvas, as they are written."""
    with suppress(ValueError, VaultError):
        text = FORMATS[path.kind].as_markdown(data.decode())
        return link_targets(text if path.is_note else f"\n{text}")
    return []


class DraftLinks:
    """The catalog's link graph, with what a draft has changed and what the catalog leaves out."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._vault = draft, draft.vault.whole
        self._catalog = self._vault.catalog
        self._sequence = self._vault.history.last_sequence
        self._is_compared = False
        self._touched: set[File] = set()
        self._followed = 0
        self._scanned: dict[File, bytes | None] = {}
        self._named, self._aliased, self._using = (defaultdict[str, set[File]](set) for _ in range(3))
        self._aliases: dict[File, list[str]] = {}

    def compare_with_disk(self) -> None:
        if not (self._is_compared or self._vault.indexer.catch_up_with_disk()):
            failure = self._vault.indexer.worker.failure
            step = f"It has stalled ({failure}): check the disk and its free space." if failure else "Retry then."
            raise Unavailable(f"Not every link is known until indexing ends, so nothing was changed. {step}")
        self._is_compared = True

    def _follow(self) -> None:
        for file in self._draft.touched[self._followed :]:
            self._touched.add(file)
            self._named[link_name(file.path)].add(file)
            if not self._is_catalogued(file):
                self._scan(file)
        self._followed = len(self._draft.touched)

    def _is_catalogued(self, file: File) -> bool:
        return not (file.is_rewritten or file.origin is None or file.origin.startswith("."))

    def _scan(self, file: File) -> None:
        if file.data is not None and file.path.is_versioned and self._scanned.get(file) is not file.data:
            self._scanned[file] = file.data
            for target in targets_of(file.path, file.data):
                self._using[link_name(target)].add(file)
            text = file.data.decode(errors="replace") if file.path.is_note else ""
            self._aliases[file] = [caseless(alias) for alias in aliases_of(parse_document(text))]
            for alias in self._aliases[file]:
                self._aliased[alias].add(file)

    def named(self, name: str) -> Sequence[str]:
        self._follow()
        known = (file for file in self._catalog.named(name) if self._draft.followed(file) not in self._touched)
        return [*known, *(f.path for f in self._named[name] if not f.is_gone and link_name(f.path) == name)]

    def aliased(self, alias: str) -> Sequence[str]:
        self._follow()
        known = (self._draft.from_disk(NotePath(file)) for file in self._catalog.aliased(alias))
        files = {file for file in known if file not in self._aliases}
        files |= {file for file in self._aliased[alias] if alias in self._aliases[file]}
        return [file.path for file in files if not file.is_gone]

    def affected(self, moving: Iterable[File], paths: Iterable[str]) -> Iterator[File]:
        """The notes and canvases whose links may mean something else once these files have gone to or from `paths`."""
        self._follow()
        draft, linker, moving = self._draft, Linker(self._catalog), list(moving)
        names = {*map(link_name, paths), *linker.names_of(file.origin for file in moving if file.origin)}
        names.update(link_name(alias) for file in moving for alias in self._aliases.get(file, ()))
        # Asked before the catalog is, so that a file which is indexed in between is in one or the other.
        self._take_in(self._vault.indexer.unindexed)
        files = {*moving, *map(draft.from_disk, [*linker.using(names), *self._excluded_using(names)])}
        yield from self._in_order(files.union(*(self._using[name] for name in names)))
        # Others go on writing while a large move is worked out.
        later = self._vault.history.changes_after(self._sequence)
        self._sequence = later[-1].sequence if later else self._sequence
        fresh = self._take_in(dict.fromkeys(NotePath(change.file) for change in later))
        yield from self._in_order(file for file in fresh if any(file in self._using[name] for name in names))

    def unread_warnings(self) -> list[str]:
        """Warns of the notes whose present links are not known, since they are in the cloud only."""
        problems, sees = self._vault.indexer.problems, self._draft.vault.access.sees
        paths = (NotePath(path) for path, problem in problems.items() if problem == IN_THE_CLOUD)
        if not (unread := sorted(path for path in paths if path.is_versioned and sees(path))):
            return []
        notes = f"{counted(len(unread), 'note')} in the cloud, such as {unread[0].wire}"
        return [f"Links may have been left in {notes}. Download the vault, and `doctor` will name any that broke."]

    def _in_order(self, files: Iterable[File]) -> list[File]:
        return sorted((file for file in files if file.path.is_versioned and not file.is_gone), key=lambda f: f.path)

    def _take_in(self, paths: Iterable[NotePath]) -> list[File]:
        """Reads afresh the notes that the catalog may be behind on, and gives those that have changed."""
        fresh, draft = [], self._draft
        # The catalog is also behind on a path that has been freed, where the draft must not come to see a file.
        there = (path for path in paths if draft.followed(path) or os.path.lexists(self._vault.root / path))
        for file in [draft.from_disk(path) for path in there if path.is_versioned]:
            if file not in self._touched and not self._vault.exclusions.packages_around(file.path):
                earlier, file.is_read = file.data, False
                with suppress(VaultError):
                    self._scan(self._draft.read(file))
                fresh += [file] * (file.data != earlier)
        return fresh

    @cached_property
    def _excluded(self) -> dict[str, list[NotePath]]:
        """The files that `config.toml` excludes, by the name that a link would use. Installed packages are not ours."""
        found, exclusions = defaultdict(list), self._vault.exclusions
        for path in files_below(self._vault.root, "", exclusions.is_packages) if exclusions.has_patterns else ():
            if exclusions.matches(path):
                found[link_name(path)].append(path)
        return found

    @cached_property
    def _excluded_texts(self) -> dict[NotePath, str]:
        texts = {}
        for path in (path for paths in self._excluded.values() for path in paths if path.is_versioned):
            with suppress(OSError):
                if found := text_snapshot(self._vault.root / path):
                    texts[path] = caseless(unquote(found.data.decode()))
        return texts

    def _excluded_using(self, names: set[str]) -> list[NotePath]:
        """Finds the excluded files that link to these names. Only those that hold a name are parsed."""
        if not (self._excluded_texts and names):
            return []
        anywhere = re.compile("|".join(map(re.escape, names)))
        return [
            path
            for path, text in self._excluded_texts.items()
            if anywhere.search(text)
            and (found := text_snapshot(self._vault.root / path))
            and not names.isdisjoint(map(link_name, targets_of(path, found.data)))
        ]

    def mended(
        self,
        file: File,
        text: str,
        source: str,
        moved: Mapping[str, str],
        before: Resolver,
        after: Resolver,
        warnings: list[str],
    ) -> str:
        """`text`, of the file that was at `source`, with its links following the `moved` files."""

        def rewrite(meant: Resolver, keep_text: bool) -> str:
            relinked = FORMATS[file.path.kind].relink
            return relinked(text, source, moved.get(source, source), moved, meant, after, keep_text)

        return self.rewritten(file, text, source, moved.values(), before, rewrite, warnings)

    def rewritten(
        self,
        file: File,
        text: str,
        source: str,
        targets: Iterable[str],
        before: Resolver,
        rewrite: Callable[[Resolver, bool], str],
        warnings: list[str],
    ) -> str:
        """What `rewrite` makes of a file's links to `targets`, or `text` if they are to be left.

        `rewrite` is told which file a link means, and whether links must go on showing the same words.

        Notes that the caller cannot see are mended too, unless that would tell their readers a private name. Their
        links go on showing the same words, since the caller has no right to choose those.
        """
        vault, is_seen = self._draft.vault, self._draft.vault.access.sees(source)
        if not is_seen and any(map(is_private, targets)):
            return text
        is_excluded = vault.exclusions.ignores(source)

        def meant(target: str, source: str) -> str | None:
            # A package's README that is excluded means the LICENSE beside it, and not a note of that name.
            if is_excluded and resolve(f"./{target}", source, lambda name: self._excluded.get(name, ()), lambda _: ()):
                return None
            # A note that the caller can read gets no link spelled out to one that the caller cannot.
            return found if (found := before(target, source)) and (not is_seen or vault.access.sees(found)) else None

        wire = NotePath(source).wire
        try:
            with reported_for(wire):
                if (new := rewrite(meant, not is_seen)) != text:
                    require_unprotected(vault, NotePath(source), type_of(parse_document(text)))
                    self._draft.require_writable(file)
            return new
        except VaultError as error:
            if isinstance(error, TooLarge | InvalidArgument | Protected) or (
                is_excluded and isinstance(error, Forbidden)
            ):
                warnings += [f"The links in {wire} were left. {error.message}"] * is_seen
                return text
            raise error if is_seen else link_cannot_be_mended() from None

    def text_of(self, file: File, warnings: list[str]) -> str | None:
        """Gives a file's text, or None with a warning if its links cannot be read."""
        is_seen = self._draft.vault.access.sees(file.path)
        try:
            self._draft.read(file)
        except VaultError as error:
            raise error if is_seen else link_cannot_be_mended() from None
        if file.fault:
            warnings += [f"The links in {file.path.wire} were left. {file.fault.message}"] * is_seen
        return None if file.data is None else file.data.decode()


class AfterMove:
    """A directory of files as it will be once some have moved."""

    def __init__(self, directory: Directory, moved: Mapping[str, str]) -> None:
        self._directory, self._moved = directory, moved
        self._arrivals: defaultdict[str, list[str]] = defaultdict(list)
        for new in moved.values():
            self._arrivals[link_name(new)].append(new)

    def named(self, name: str) -> Sequence[str]:
        return [file for file in self._directory.named(name) if file not in self._moved] + self._arrivals[name]

    def aliased(self, alias: str) -> Sequence[str]:
        return [self._moved.get(file, file) for file in self._directory.aliased(alias)]
