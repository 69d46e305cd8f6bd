"""Paths inside a vault, and which names are allowed."""

import re

from vault_memory.errors import InvalidPath
from vault_memory.system.names import HAS_WINDOWS_NAMES

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_WINDOWS_CHARACTERS = re.compile(r'[<>:"\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[1-9¹²³]|lpt[1-9¹²³]) *(\.|$)", re.IGNORECASE)
_GENERATED = re.compile(r"(?:^|/)(?:_?site|_?build|dist|out|public|target|coverage|htmlcov|javadoc)/|_files/")
"""Where tools put the web pages that they make, and browsers the parts of a saved one."""
_NAME_BYTES = 255
_PATH_CHARACTERS = 1024

DOCUMENTS = {".pdf": "pdf", ".docx": "word", ".html": "html", ".htm": "html"}
"""The kinds of file whose text is extracted to be searched and read. Such a file is never written."""
KINDS = {".md": "note", ".markdown": "note", ".mdx": "note", ".canvas": "canvas", ".base": "base", **DOCUMENTS}
"""The kind of file that each extension stands for, in any case. A file with another extension is an attachment."""
NOTE_EXTENSIONS = tuple(extension for extension, kind in KINDS.items() if kind == "note")
_VERSIONED_KINDS = ("note", "canvas", "base")
"""The kinds of file whose text history keeps. Each has an entry in `notes/formats.py`."""
_WRITTEN_KINDS = ("note", "base")
"""The kinds of file that callers write. A path with such an extension names that very file, even a new one."""


class NotePath(str):
    """A file's path from the vault's root, spelled as on disk and with its extension: `team/plan.md`."""

    __slots__ = ()

    @property
    def extension(self) -> str:
        """The extension in lower case and with its dot, or an empty text if the name has none."""
        _, dot, last = self.rpartition(".")
        return dot + last.lower() if dot and "/" not in last else ""

    @property
    def kind(self) -> str:
        """One of `KINDS`, or `file` for an attachment, a generated web page or Word's lock on an open file."""
        kind = KINDS.get(self[self.rfind(".") :].lower(), "file")
        is_generated = (kind == "html" and _GENERATED.search(self)) or (kind == "word" and "/~$" in f"/{self}")
        return "file" if is_generated else kind

    @property
    def is_document(self) -> bool:
        """Whether it is a PDF, a Word file or a web page."""
        return self.kind in DOCUMENTS.values()

    @property
    def is_note(self) -> bool:
        return self.kind == "note"

    @property
    def is_full_name(self) -> bool:
        """Whether a client that gives this path means a file of just this name, with no `.md` left out."""
        return self.kind in _WRITTEN_KINDS

    @property
    def is_versioned(self) -> bool:
        """Whether history keeps its text, and a move rewrites its links."""
        return self.kind in _VERSIONED_KINDS

    @property
    def folder(self) -> str:
        """The folder that holds it; empty for the root."""
        return self.rpartition("/")[0]

    @property
    def name(self) -> str:
        """The last segment, less its extension if it is a note."""
        last = self.rpartition("/")[2]
        return last.rpartition(".")[0] if self.is_note else last

    @property
    def wire(self) -> str:
        """The path as clients see it: `/team/plan`. It keeps `.md` only where it would otherwise name another file."""
        droppable = self.endswith(".md") and not NotePath(self[:-3]).is_full_name
        return "/" + (self[:-3] if droppable else self)

    def renamed(self, to: str) -> str:
        """Returns `to` with this file's extension, unless it has that. A note may take any of a note's extensions."""
        return to if to.lower().endswith(NOTE_EXTENSIONS if self.is_note else self.extension) else to + self.extension


def note_file(wire: str) -> NotePath:
    """The file of the note that clients see at this path: the reverse of `NotePath.wire`."""
    path = NotePath(wire.lstrip("/"))
    return path if path.is_full_name else NotePath(f"{path}.md")


def folders_above(path: str) -> list[str]:
    """The folders that hold this path, the nearest first, without the root."""
    folders = []
    while path := path.rpartition("/")[0]:
        folders.append(path)
    return folders


def is_hidden(path: str) -> bool:
    """Whether it is a dot-file or lies in a dot-folder, and so is no note or attachment."""
    return path.startswith(".") or "/." in path


def segments_of(text: str) -> list[str]:
    """Returns the segments of a client's path, or none for the root. Raises InvalidPath for an unsafe path."""
    if len(text) > _PATH_CHARACTERS:
        raise InvalidPath(f"The path is over {_PATH_CHARACTERS} characters long. Use a shorter one.")
    if has_control_characters(text):
        raise InvalidPath(f"The path {text!a} holds a control character. Remove it.")
    segments = [segment for segment in text.split("/") if segment]
    if ".." in segments:
        raise InvalidPath(f"{text} holds '..'. Give the path from the vault's root.", path=text)
    if any(segment.startswith(".") for segment in segments):
        raise InvalidPath(f"{text} names a hidden file or folder. Start no name with a dot.", path=text)
    if HAS_WINDOWS_NAMES and any(windows_fault(segment) for segment in segments):
        require_portable(segments, segments)
    return segments


def with_needed_ending(text: str) -> str:
    """On Windows no file or folder can be named `Acme Inc.`, so that path can only mean the note `Acme Inc..md`."""
    return f"{text}.md" if HAS_WINDOWS_NAMES and text.endswith((".", " ")) and not text.endswith("/..") else text


def has_control_characters(text: str) -> bool:
    """Whether the text has a control character, or comes from a file name that is not UTF-8."""
    return _CONTROL.search(text) is not None


def windows_fault(name: str) -> str | None:
    """Why Windows refuses this file or folder name, if it does."""
    if found := _WINDOWS_CHARACTERS.search(name):
        return f"Windows does not allow {found[0]} in a name"
    if _WINDOWS_DEVICE.match(name):
        return "Windows reserves that name for a device"
    if name.endswith((".", " ")):
        return "Windows does not allow a name to end with a dot or a space"
    return None


def portable_name(name: str) -> str:
    """The nearest name that every system accepts."""
    stem = NotePath(name).name if NotePath(name).is_note else name
    extension = name[len(stem) :]
    stem = " ".join(_WINDOWS_CHARACTERS.sub(" ", stem).split()).strip(". ") or "Untitled"
    if device := _WINDOWS_DEVICE.match(stem):
        stem = f"{device[1]}_{stem[device.end(1) :]}"
    return stem + extension


def require_portable(segments: list[str], new: list[str]) -> None:
    """Refuses a path whose `new` segments, the ones about to be created, would fail on a teammate's system."""
    wire = NotePath("/".join(segments)).wire
    for name in new:
        if len(name.encode()) > _NAME_BYTES:
            raise InvalidPath(f"A name in {wire} is over {_NAME_BYTES} bytes long. Use a shorter one.", path=wire)
        if fault := windows_fault(name):
            safe = NotePath("/".join(portable_name(s) if s in new and windows_fault(s) else s for s in segments)).wire
            raise InvalidPath(f"Cannot create {wire}: {fault}. Use {safe}.", path=wire, details={"suggestion": safe})
