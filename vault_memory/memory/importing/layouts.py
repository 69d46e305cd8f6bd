"""Which of a folder's files become notes and attachments, under what names and with what text."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from vault_memory.converters.basic_memory import BasicMemory, names_of
from vault_memory.converters.logseq.graph import Graph
from vault_memory.converters.logseq.outline import parse_page
from vault_memory.converters.logseq.writing import page_text
from vault_memory.errors import VaultError
from vault_memory.memory.importing.run import Run
from vault_memory.memory.importing.source import Source
from vault_memory.model.paths import NotePath, is_hidden
from vault_memory.notes.formats import FORMATS
from vault_memory.notes.links.relink import link_targets
from vault_memory.notes.links.resolve import link_name

PICTURES = (".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_MEDIA = (*PICTURES, ".pdf", ".flac", ".m4a", ".mp3", ".ogg", ".wav", ".mkv", ".mov", ".mp4", ".ogv", ".webm")
_LOGSEQ_CONFIG = "logseq/config.edn"


class Layout(NamedTuple):
    format: str
    names: dict[NotePath, NotePath]
    """By each file that is taken, the path by which the notes' links know it."""
    documents: set[NotePath]
    """The Word files and web pages that are to become notes."""
    text_of: Callable[[NotePath], str]
    """Gives the text that a note, canvas or base is to have."""


def is_logseq(source: Source) -> bool:
    """Folders called pages and journals are not enough, since a vault that came from Logseq may still have them."""
    if _LOGSEQ_CONFIG in source.sizes:
        return True
    pages = [name for name in source.sizes if name.folder in ("pages", "journals") and name.is_note]
    return len({name.folder for name in pages}) == 2 and ".obsidian/" not in source.passed_over


def logseq_layout(run: Run, source: Source, files: list[NotePath]) -> Layout:
    pages, config = {}, ""
    for name in files:
        if name.is_note and not name.startswith(("logseq/", "assets/", "draws/")):
            with run.leaving_out(name):
                pages[name] = parse_page(source.text(name))
        elif name.extension in (".org", ".edn", ".excalidraw") and not name.startswith(("logseq/", "assets/")):
            run.outcome.left_out[name] = "Only Logseq's Markdown pages are read, not its Org pages or its drawings."
        elif name.startswith("logseq/"):
            run.outcome.left_out[name] = "It is among Logseq's own settings and backups."
    with suppress(VaultError):
        config = source.text(_LOGSEQ_CONFIG) if _LOGSEQ_CONFIG in source.sizes else ""
    graph, assets = Graph(pages, config), {name: name for name in files if name.startswith("assets/")}
    return Layout(
        "Logseq",
        graph.paths | assets,
        set(),
        lambda name: page_text(graph, name) if name in pages else source.text(name),
    )


def folder_layout(source: Source, files: list[NotePath]) -> Layout:
    """A file that a note links to comes as it is, whatever its kind."""
    files = [name for name in files if not is_hidden(name)]
    # The pictures of a saved page come only if its text shows them.
    plain = {name for name in files if name.is_versioned or (name.extension in _MEDIA and "_files/" not in name)}
    linked, titled = set[str](), dict[NotePath, list[str]]()
    for name in filter(lambda name: name.is_versioned, files):
        with suppress(VaultError):
            text = source.text(name)
            if name.is_note:
                titled[name] = names_of(text)
            if len(plain) < len(files):
                linked.update(map(link_name, link_targets(FORMATS[name.kind].as_markdown(text))))
    plain.update(name for name in files if link_name(name) in linked)
    documents = {name for name in files if name.kind in ("word", "html")} - plain
    names = {name: name for name in files if name in plain or name in documents}
    if 2 * sum(map(bool, titled.values())) > len(titled):
        return Layout("basic-memory", names, documents, partial(_of_basic_memory, source, BasicMemory(titled)))
    return Layout("Markdown" if titled else "documents", names, documents, source.text)


def _of_basic_memory(source: Source, folder: BasicMemory, name: NotePath) -> str:
    return folder.converted(name, source.text(name)) if name.is_note else source.text(name)
