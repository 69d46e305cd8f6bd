"""Guessing the moves that no commit states, by the rules for any other program's renames."""

from functools import cache
from itertools import islice

from vault_memory.git.command import Git
from vault_memory.git.moves import Moves
from vault_memory.git.trees import Files, blob_sizes, entries, read_blobs
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.files import digest_of
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.identity import Arrival, Candidate, recognise

_OTHER_BYTES, _NEIGHBOURS = 200_000, 8
"""A file of more than `_OTHER_BYTES` that is no note is recognised only if its bytes are the same."""


def guessed_moves(git: Git, tree: str, before: Files, after: Files) -> Moves:
    """Guesses the moves since `tree`. `before` and `after` are the changed files, as they were and as they are."""
    if not (before and after) or len({*before, *after}) < 2:
        return {}
    files = [*before.items(), *after.items()]
    sizes = blob_sizes(git, {entry.blob for _, entry in files})
    kept = {entry.blob for entry in before.values()} & {entry.blob for entry in after.values()}
    texts = read_blobs(
        git,
        {
            entry.blob
            for path, entry in files
            if (entry.blob not in kept or (path in before and path in after))
            and sizes.get(entry.blob, 0) <= (FILE_BYTES if NotePath(path).is_versioned else _OTHER_BYTES)
        },
    )

    unchanged = cache(lambda: {path: entry for path, entry in entries(git, tree).items() if path not in before})
    templates = kept.intersection(entry.blob for entry in unchanged().values()) if kept else ()

    def digest(path: str, blob: str) -> bytes:
        """Bytes that an unchanged file has too tell nothing, unless the name is the same as well."""
        if blob in templates:
            return f"{blob}/{NotePath(path).name}/".encode(errors="replace")
        return digest_of(b"") if sizes.get(blob) == 0 else blob.encode()

    @cache
    def by_folder() -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path, entry in unchanged().items():
            if NotePath(path).is_note and entry.is_file:
                folders.setdefault(NotePath(path).folder, []).append(entry.blob)
        return folders

    @cache
    def others_in(folder: str) -> list[bytes]:
        return list(read_blobs(git, set(islice(by_folder().get(folder, ()), _NEIGHBOURS))).values())

    notes = recognise(
        {
            NotePath(path): Arrival(texts.get(entry.blob, b""), digest(path, entry.blob))
            for path, entry in after.items()
        },
        [
            Candidate(
                Head(number, path, "present", 0, digest(path, entry.blob), "", 0, 0),
                "replaced" if path in after else "missing",
            )
            for number, (path, entry) in enumerate(before.items(), 1)
        ],
        lambda head: texts.get(before[head.file].blob, b""),
        lambda head: others_in(NotePath(head.file).folder),
    )
    origins = {path: note.file if (note := notes.get(NotePath(path))) else None for path in after}
    return {path: origin for path, origin in origins.items() if origin != path and (origin or path in before)}
