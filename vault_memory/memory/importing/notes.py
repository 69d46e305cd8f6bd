"""Importing notes, documents and their attachments, with the links between them kept right."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from vault_memory.converters.documents.converted import Converted
from vault_memory.converters.documents.extraction import Original, batches, convert_all
from vault_memory.converters.naming import name_for_file
from vault_memory.errors import InvalidArgument, InvalidPath, TooLarge
from vault_memory.memory.importing.layouts import PICTURES, Layout
from vault_memory.memory.importing.origins import origin_key
from vault_memory.memory.importing.run import Run, Write
from vault_memory.memory.importing.source import Source
from vault_memory.model.limits import FILE_BYTES, IMPORT_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE, is_private, may_be_private
from vault_memory.model.text import abridged
from vault_memory.notes.endings import with_newline
from vault_memory.notes.formats import FORMATS
from vault_memory.notes.links.relink import apply_edits, links_in
from vault_memory.notes.links.resolve import link_name, resolve
from vault_memory.notes.properties.splice import new_note_text
from vault_memory.notes.secrets import find_secrets
from vault_memory.notes.structure import scan
from vault_memory.vault.reading.current import current


class NoteImport:
    """First gives every file its place, so that each note's links can then be written for where the others are."""

    def __init__(self, run: Run, source: Source, layout: Layout) -> None:
        self._run, self._source, self._layout = run, source, layout
        self._folder = _default_folder(source.title) if run.into is None else run.into
        self._places: dict[str, NotePath] = {}
        """By the path that links know a file by, where it is or will be in the vault."""
        self._before: defaultdict[str, list[str]] = defaultdict(list)
        self._after: defaultdict[str, list[str]] = defaultdict(list)
        """The same paths, as they were and as they will be, by their names."""
        self._with_secrets: list[str] = []
        self._used: set[str] = set(layout.names)

    def bring(self) -> set[str]:
        """Returns the files that it has dealt with."""
        run, layout = self._run, self._layout
        run.outcome.formats += [layout.format]
        new: dict[NotePath, tuple[str, ...]] = {}
        for file in layout.names:
            with run.leaving_out(file):
                if (origins := self._placed(file)) is not None:
                    new[file] = origins
        run.total += sum(self._source.sizes[file] for file in new)
        for file in (file for file in new if file not in layout.documents):
            with run.leaving_out(file):
                if file.is_versioned:
                    self._write_note(file, layout.text_of(file), new[file])
                else:
                    run.write(Write(file, self._places[layout.names[file]], self._source.read(file), new[file]))
            self._count(file)
        for batch in batches(self._originals([file for file in new if file in layout.documents])):
            for (file, _), converted in zip(batch, convert_all(batch, pictures=True), strict=True):
                with run.leaving_out(file):
                    self._write_note(file, self._with_pictures(file, converted), new[file])
                self._count(file)
        run.commit()
        if self._with_secrets:
            run.outcome.warnings.append(
                f"A likely secret is in {abridged(self._with_secrets)}, as it was written. Sync holds it back."
            )
        return self._used

    def _count(self, file: NotePath) -> None:
        self._run.done += self._source.sizes[file]
        self._run.commit(only_if_full=True)

    def _originals(self, files: list[NotePath]) -> Iterator[Original]:
        for file in files:
            with self._run.leaving_out(file):
                yield Original(file, self._source.read(file, IMPORT_BYTES))

    def _placed(self, file: NotePath) -> tuple[str, ...] | None:
        """Gives a file its place. Returns the origins to remember it by, or None if it is not to be written."""
        run, name, is_document = self._run, self._layout.names[file], file in self._layout.documents
        data = self._source.read(file, IMPORT_BYTES if is_document else FILE_BYTES)
        if not (is_document or file.is_versioned):
            return self._place_attachment(name, data)
        wanted = self._wanted(f"{posixpath.splitext(name)[0]}.md" if is_document else name)
        # A document is the same under any name. Two notes with one text are two notes.
        by_content = origin_key("" if is_document else name, data)
        by_place = origin_key(str(self._source.place), file, wanted)
        if here := run.note_from(by_content) or self._copy_of(file, wanted, data):
            run.outcome.skipped += 1
        elif here := run.note_from(by_place):
            run.outcome.left_out[file] = (
                f"It has changed since it was imported as {here.wire}, which stays as it is. For the new text, delete"
                " that note and import again, or import into another folder."
            )
        self._place(name, here or run.paths.take(wanted))
        return None if here else (by_content, by_place)

    def _wanted(self, name: str) -> str:
        """Returns the path that a file should get. What was private where it comes from stays private."""
        if may_be_private(NotePath(name).folder) and not is_private(f"{self._folder}/"):
            return f"{PRIVATE}/{self._folder}/{name.partition('/')[2]}"
        return f"{self._folder}/{name}"

    def _copy_of(self, file: NotePath, wanted: str, data: bytes) -> NotePath | None:
        """Finds the note without history, as another clone must: by its bytes, or in its place but for its links."""
        run, there = self._run, NotePath("/".join(map(name_for_file, filter(None, wanted.split("/")))))
        if file not in self._layout.documents and (copy := run.copy_of(there, data)):
            return copy
        if not (run.vault.catalog.entry(there) and (note := current(run.vault, there))):
            return None
        if file not in self._layout.documents:
            text = self._layout.text_of(file)
        elif isinstance(converted := convert_all([Original(file, data)])[0], Converted):
            text = new_note_text(converted.properties, converted.markdown)
        else:
            return None
        return there if _without_targets(text) == _without_targets(note.text) else None

    def _place_attachment(self, name: str, data: bytes) -> tuple[str] | None:
        """Gives an attachment its place. Returns its origin if the vault lacks it."""
        origin = origin_key(file_name := name_for_file(posixpath.basename(name)), data)
        here = self._run.note_from(origin) or self._run.copy_of(file_name, data)
        self._place(name, here or self._run.paths.take(self._wanted(name)))
        return None if here else (origin,)

    def _place(self, name: str, path: NotePath) -> None:
        self._places[name] = path
        self._before[link_name(name)].append(name)
        self._after[link_name(path)].append(path)

    def _with_pictures(self, file: NotePath, converted: Converted | InvalidArgument) -> str:
        """Brings in the pictures that are in a document or beside it, and gives the text of its note."""
        if isinstance(converted, InvalidArgument):
            raise converted
        if not converted.markdown.strip():
            advice = " A page that a script draws must be saved from the browser, complete." * (file.kind != "word")
            raise InvalidArgument(f"It has no text.{advice}")
        if len(converted.markdown.encode()) > FILE_BYTES:
            raise TooLarge(f"Its text is over {FILE_BYTES // 2**20} MB. Split it.")
        run = self._run
        run.outcome.warnings += [f"The {loss} in {file} were left out." for loss in converted.losses]
        for link in (link for link in scan(converted.markdown).links if link.embed):
            name = NotePath(posixpath.normpath(posixpath.join(file.folder, link.target)))
            data = converted.pictures.get(link.target.removeprefix("./"))
            if name not in self._places and (data or (name.extension in PICTURES and self._source.has(name))):
                self._used.add(name)
                with run.leaving_out(name):
                    if origins := self._place_attachment(name, data := data or self._source.read(name)):
                        run.write(Write(name, self._places[name], data, origins))
        return new_note_text(converted.properties, converted.markdown)

    def _write_note(self, file: NotePath, text: str, origins: tuple[str, ...]) -> None:
        run, name = self._run, self._layout.names[file]
        path, catalog = self._places[name], run.vault.catalog

        def before(target: str, source: str) -> str | None:
            return resolve(target, source, lambda key: self._before.get(key, ()), lambda _: ())

        def after(target: str, source: str) -> str | None:
            return resolve(target, source, lambda key: [*self._after.get(key, ()), *catalog.named(key)], lambda _: ())

        try:
            text = FORMATS[path.kind].relink(text, name, path, self._places, before, after)
        except (InvalidPath, InvalidArgument) as error:
            run.outcome.warnings.append(f"The links in {path.wire} are as they were. {error.message}")
        self._with_secrets += [path.wire] * bool(find_secrets(text))
        run.write(Write(file, path, text.encode(), origins))


def _default_folder(title: str) -> str:
    if may_be_private(title):
        return f"{PRIVATE}/imported"
    return f"imported/{name_for_file(title) if title else ''}"


def _without_targets(text: str) -> str:
    return with_newline(apply_edits(text, {found.span: "" for found in links_in(text)}))
