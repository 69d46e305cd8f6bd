"""The merge driver, for people who run `git pull` themselves."""

import shlex
import sys
from pathlib import Path

from vault_memory.git.repository import Repository
from vault_memory.model.paths import NOTE_EXTENSIONS
from vault_memory.notes.merge.files import merge_files
from vault_memory.vault.changes.committer import commit_without_owner
from vault_memory.vault.changes.steps import Put
from vault_memory.vault.disk.conflict_copies import copy_names

CONFLICTED = 3
"""The exit code for a conflict that was dealt with. Python itself exits with 1 or 2 if it cannot start us."""
_NAME = "vault-memory"


def set_driver(repository: Repository, *, on: bool) -> None:
    """Turns the merge driver on or off in this clone alone, since its command names this computer's Python."""
    git = repository.git
    attributes = repository.info_folder / "attributes"
    pattern = "".join(f"\\\\{c}" if c in "*?[" else f"\\{c}" if c in '"\\' else c for c in repository.prefix)
    ours = [f'"/{pattern}**/*{extension}" merge={_NAME}' for extension in NOTE_EXTENSIONS]
    lines = attributes.read_text("utf-8").splitlines() if attributes.exists() else []
    if on:
        python = shlex.quote(Path(sys.executable).as_posix()).replace("%", "%%")
        # If we are gone, git would keep one side without a mark. Its own merge takes over then.
        fallback = f"{{ test $? != {CONFLICTED} && git merge-file %A %O %B; }}"
        git.run(
            "config", f"merge.{_NAME}.driver", f"{python} -P -m vault_memory merge-driver -- %O %A %B %P || {fallback}"
        )
    attributes.parent.mkdir(exist_ok=True)
    kept = [other for other in lines if other not in ours] + ours * on
    attributes.write_text("".join(f"{one}\n" for one in kept), "utf-8", newline="\n")
    if not any(one.endswith(f"merge={_NAME}") for one in kept):
        git.attempt("config", "--remove-section", f"merge.{_NAME}")


def drive(base: Path, current: Path, other: Path, path: str) -> str | None:
    """Writes the merge over `current`. Returns the conflict copy, if one was needed. Git runs it in the top folder."""
    kept, copy = merge_files(path, base.read_bytes(), current.read_bytes(), other.read_bytes())
    name = None
    if copy is not None:
        name = next(n for n in copy_names(path, "") if commit_without_owner(Path.cwd(), Put(path=n, data=copy)))
    current.write_bytes(kept)
    return name
