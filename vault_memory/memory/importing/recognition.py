"""Telling what an import was given, and handing it to the importer for that."""

import re
from pathlib import Path

from vault_memory.converters.archives import open_zip
from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.memory.importing.chats import NO_CHAT, ChatImport, chat_files, has_chats, is_of_export
from vault_memory.memory.importing.layouts import Layout, folder_layout, is_logseq, logseq_layout
from vault_memory.memory.importing.notes import NoteImport
from vault_memory.memory.importing.rules import import_rules, rule_files
from vault_memory.memory.importing.run import Run
from vault_memory.memory.importing.source import FileSource, FolderSource, Source, ZipSource
from vault_memory.memory.memories import exchange
from vault_memory.memory.memories.memory_file import from_markdown
from vault_memory.model.limits import CONTENT_BYTES, IMPORT_BYTES
from vault_memory.model.paths import DOCUMENTS, NOTE_EXTENSIONS, NotePath

_KNOWN = (
    "Import takes ChatGPT's and Claude's exports, agents' rules, Logseq, basic-memory and Markdown folders, HTML,"
    " .docx, and exports of memories."
)
_ADVICE = {
    ".pdf": "Copy it into the vault's folder, where its text is searched.",
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "Save it as .docx first."),
    **dict.fromkeys((".mht", ".mhtml", ".webarchive"), "Save the page as HTML first."),
    **dict.fromkeys((".tar", ".gz", ".tgz", ".7z", ".rar"), "Unpack it, and import the folder."),
    ".jsonl": "For a coding agent's transcript, use `episode import`.",
}
_WEB_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:(?:<\?xml[^>]*>|<!--[^>]*>)\s*)*<(?:!doctype\s+html|html|head|body)\b", re.I
)
_OUR_EXPORT = re.compile(rb'"format":\s*"vault-memory"|^\W*"memories"|\n<!-- memory \w+ \{')
_OF_CODE = re.compile(r"(?:package|composer)\.json|(?:pyproject|Cargo)\.toml|go\.mod|pom\.xml|Gemfile|Makefile")
_CODE = re.compile(r"\.(?:py|[jt]sx?|go|rs|java|kt|swift|rb|php|cs|c|cc|cpp|h|ex|dart|vue|scala)$")


def import_path(run: Run, path: Path) -> None:
    """Raises InvalidArgument or TooLarge, in words that start with "It", if nothing of it can be imported."""
    if path.is_dir():
        if path.is_relative_to(run.vault.root):
            raise InvalidArgument("It is in the vault already. Name a file in it, or a folder elsewhere.")
        _import_files(run, FolderSource(path, run.vault.root))
    elif path.suffix.lower() in (".zip", ".dms"):
        # A browser may give the second extension to a download of no stated type.
        with path.open("rb") as stream, open_zip(stream) as archive:
            _import_files(run, ZipSource(path, archive))
    else:
        _import_file(run, FileSource(path), NotePath(path.name))
    outcome = run.outcome
    if outcome.left_out and not (outcome.created or outcome.updated or outcome.memories or outcome.skipped):
        name, reason = next(iter(outcome.left_out.items()))
        if not path.is_dir() and name.startswith(path.name):
            raise InvalidArgument(reason)


def _import_files(run: Run, source: Source) -> None:
    rules = rule_files(source, in_any_case=True)
    if not (is_code := _is_code([name for name in source.sizes if name not in rules])):
        pages = ("pages/",) if is_logseq(source) else ()
        rules = [name for name in rule_files(source, in_any_case=False) if not name.startswith(pages)]
    others = [name for name in source.sizes if name not in rules]
    if rules and is_code:
        used = set[str]()
        reason = "Of a repository of code only the agents' rules are taken. Import a folder of its notes by itself."
    elif files := chat_files(source):
        used, reason = ChatImport(run).bring(source, files), NO_CHAT
        if any(name.is_note and not is_of_export(name) for name in others):
            used |= _import_notes(run, source, [name for name in others if not is_of_export(name)])
    else:
        used, reason = _import_notes(run, source, others), "It is no note, and no note links to it."
        if not (used or rules or run.outcome.left_out):
            raise InvalidArgument(f"It holds nothing that import knows. {_KNOWN}")
    if rules:
        import_rules(run, source, rules)
    run.leave_out(source, [name for name in others if name not in used], reason)


def _import_notes(run: Run, source: Source, files: list[NotePath]) -> set[str]:
    """Returns the files that it has dealt with. Pictures with no note among them are not imported."""
    layout = logseq_layout(run, source, files) if is_logseq(source) else folder_layout(source, files)
    has_notes = layout.documents or any(name.is_versioned for name in layout.names)
    return NoteImport(run, source, layout).bring() if has_notes else set()


def _is_code(files: list[NotePath]) -> bool:
    sources = sum(bool(_CODE.search(name)) for name in files)
    return any(map(_OF_CODE.fullmatch, files)) or sources > sum(name.is_note for name in files)


def _import_file(run: Run, source: FileSource, name: NotePath) -> None:
    head, is_text = source.head(name), name.extension in ("", ".txt", *NOTE_EXTENSIONS)
    is_ours, start = bool(_OUR_EXPORT.search(head)), head.removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
    if not is_ours and rule_files(source, in_any_case=run.into is None):
        import_rules(run, source, [name])
    elif DOCUMENTS.get(name.extension) in ("word", "html") or _WEB_PAGE.match(head):
        NoteImport(run, source, Layout("documents", {name: name}, {name}, source.text)).bring()
    elif name.extension == ".json" and not is_ours and (start == b"[" or has_chats(source, name)):
        ChatImport(run).bring(source, [name])
    elif name.extension == ".json" and name.lower().startswith("manifest-"):
        raise InvalidArgument("It only lists the zips of an export. Download them into a folder, and import that.")
    elif name.is_note and run.into is not None and not is_ours:
        NoteImport(run, source, Layout("Markdown", {name: name}, set(), source.text)).bring()
    elif (
        is_ours
        or name.extension == ".json"
        or (is_text and b"\0" not in head)
        or head[:2] in (b"\xff\xfe", b"\xfe\xff")
    ):
        _import_memories(run, source.text(name, IMPORT_BYTES).removeprefix("\ufeff"), name)
    else:
        what = f"a {name.extension} file" if name.extension and not is_text else "no text"
        raise InvalidArgument(f"It is {what}, which import does not know. {_ADVICE.get(name.extension, _KNOWN)}")


def _import_memories(run: Run, text: str, name: NotePath) -> None:
    is_json = name.extension == ".json" or text.lstrip().startswith("{")
    arriving = exchange.from_json(text) if is_json else from_markdown(text)
    if any(len(one.text.encode()) > CONTENT_BYTES for one in arriving):
        raise TooLarge(f"It holds a memory of over {CONTENT_BYTES // 2**20} MB. Split that.")
    done, outcome = exchange.import_memories(run.vault, run.caller, arriving, dry_run=run.dry_run), run.outcome
    outcome.formats, outcome.created, outcome.memories = ["memories"], done.paths, done.texts
    outcome.skipped, outcome.warnings = done.skipped, done.warnings
