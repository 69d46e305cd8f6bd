"""What git leaves out."""

import re
from collections.abc import Iterable

from vault_memory.git.repository import Repository
from vault_memory.model.paths import folders_above


def ignored_places(repository: Repository) -> set[str]:
    """The files and whole folders, from the top, that are now on disk, ignored and not in the user's index."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
    return {item.rstrip("/") for item in repository.git.run("ls-files", *options, "--", repository.pathspec).items}


def is_within(places: set[str], path: str) -> bool:
    return path in places or not places.isdisjoint(folders_above(path))


def exclude(repository: Repository, folders: Iterable[str]) -> None:
    """Has git ignore these folders in this clone alone, also before they exist.

    They count from the repository's prefix.
    """
    file = repository.info_folder / "exclude"
    prefix = re.sub(r"[\\*?\[]", r"\\\g<0>", repository.prefix)
    present = file.read_bytes().splitlines() if file.exists() else []
    rules = (f"/{prefix}{folder}".encode(errors="surrogateescape") for folder in folders)
    if missing := [rule for rule in rules if rule not in present]:
        file.parent.mkdir(exist_ok=True)
        with file.open("ab") as output:
            output.write(b"\n".join([b"", *missing, b""]))
