"""The branch that a folder is on. It is read from git's files, since starting git would cost more than a recall."""

from pathlib import Path

from vault_memory.git.identity import checkout_at

_BRANCH, _ELSEWHERE = "ref: refs/heads/", "gitdir: "
_NOT_IN_FILES = ".invalid"


def branch_at(folder: str | None) -> str | None:
    """Returns a folder's branch.

    It is None outside a repository, on no branch, or if git keeps references in tables.
    """
    if not (top := folder and checkout_at(Path(folder))):
        return None
    try:
        if (store := top / ".git").is_file():
            store = store.parent / store.read_text(encoding="utf-8").removeprefix(_ELSEWHERE).strip()
        head = (store / "HEAD").read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return None
    branch = head.removeprefix(_BRANCH)
    return None if branch in (head, _NOT_IN_FILES) else branch
