"""From a path as a shell's user types it to a path from the vault's root."""

import os
import re
from pathlib import Path
from typing import Literal

from vault_memory.client.manifest import operations
from vault_memory.errors import InvalidPath

Kind = Literal["note", "folder", "either"]
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("path", "thisPath", "template"), "note"),
    **dict.fromkeys(("folder", "into"), "folder"),
    **dict.fromkeys(("to", "exclude"), "either"),
}
_RELATIVE = re.compile(r"\.\.?(/|$)")


def path_kind(operation: str, argument: str) -> Kind | None:
    """What an argument names in the vault. The `path` of an operation that is only for this machine is on its disk."""
    if argument == "path" and operation in ("memory_move", "journal_list"):
        return "either"
    return None if argument == "path" and operations()[operation]["local"] else _KINDS.get(argument)


def vault_path(text: str, *, kind: Kind, root: Path | None, directory: str, only_reads: bool) -> str:
    """Takes `./Books`, a file's path on disk and `[[Note]]`. `root` is None for a vault that is reached by a URL.

    A command that only reads also takes a plain name in the working folder, if the vault's root has no such name.
    """
    if not only_reads and (link := re.fullmatch(r"\[\[([^][|]+)(\|[^][]*)?\]\]", text)):
        return link[1]
    typed = text.replace(os.sep, "/")
    is_relative = bool(_RELATIVE.match(typed))
    if root is None or not text or "\0" in text:
        return typed[1:] or "/" if is_relative and not typed.startswith("..") else text
    on_disk = os.path.abspath(os.path.join(directory, text))
    if is_relative:
        inside = _inside(root, on_disk)
        if inside is None and (typed.startswith("..") or (not only_reads and _names_a_stranger(on_disk, kind))):
            raise InvalidPath(f"{on_disk} is outside the vault, {root}. Give a path in it, or choose one with --vault.")
        inside = typed[1:] or "/" if inside is None else inside
    elif os.path.isabs(text):
        # A vault at /notes may well be asked for its own folder /notes.
        is_on_disk = len(root.parts) > 2 or os.path.lexists(on_disk)
        inside = _inside(root, on_disk) if is_on_disk and not os.path.isdir(root.joinpath(*root.parts[1:])) else None
    else:
        is_at_root = any(os.path.lexists(os.path.join(root, name)) for name in (text, f"{text}.md"))
        inside = _inside(root, on_disk) if only_reads and not is_at_root and _is_there(on_disk, kind) else None
    if inside is None:
        return text
    names_a_folder = typed.endswith("/") or (kind == "either" and os.path.isdir(on_disk))
    return inside.rstrip("/") + "/" if names_a_folder else inside


def _names_a_stranger(on_disk: str, kind: Kind) -> bool:
    """Whether a path outside the vault names something there, so that a change must not go to the vault's namesake."""
    return os.path.isfile(on_disk) or (kind != "folder" and any(map(os.path.exists, (on_disk, f"{on_disk}.md"))))


def _is_there(on_disk: str, kind: Kind) -> bool:
    return os.path.isdir(on_disk) if kind == "folder" else os.path.isfile(on_disk)


def _inside(root: Path, on_disk: str) -> str | None:
    """Symbolic links are followed on the way to the vault, and not within it."""
    path = Path(on_disk)
    for folder in (*reversed(path.parents), path):
        if (real := Path(os.path.realpath(folder))).is_relative_to(root):
            return "/" + "/".join((*real.relative_to(root).parts, *path.relative_to(folder).parts))
    return None
