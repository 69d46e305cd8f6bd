"""The branch that a folder is on. It is read from git's files, since starting git would cost more than a recall."""

from pathlib import Path

_BRANCH, _ELSEWHERE = "ref: refs/heads/", "gitdir: "
_NOT_IN_FILES = ".invalid"


def branch_at(folder: str) -> str | None:
    """None outside a repository, on no branch, or where git keeps its references in tables."""
    try:
        store = next(filter(Path.exists, (place / ".git" for place in (Path(folder), *Path(folder).parents))))
        if store.is_file():
            store = store.parent / store.read_text(encoding="utf-8").removeprefix(_ELSEWHERE).strip()
        head = (store / "HEAD").read_text(encoding="utf-8").strip()
    except (StopIteration, OSError, ValueError):
        return None
    branch = head.removeprefix(_BRANCH)
    return None if branch in (head, _NOT_IN_FILES) else branch
