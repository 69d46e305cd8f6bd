"""Preparing a vault for sync."""

from vault_memory.errors import Conflict, InvalidArgument
from vault_memory.git.command import Git, without_credentials
from vault_memory.git.ignoring import exclude
from vault_memory.git.remote import Remote, default_branch
from vault_memory.git.repository import Repository
from vault_memory.vault.disk.files import reported_for
from vault_memory.vault.sync.guard import LOCAL_FOLDERS


def connect_remote(git: Git, url: str) -> list[str]:
    """Makes the folder a repository that syncs with `url`. Nothing changes unless that answers. Returns notices."""
    if url.startswith("-") or not url.isprintable():
        raise InvalidArgument("That is no address of a git repository. Copy it again.")
    repository = Repository.around(git)
    if repository and repository.prefix and repository.git.run("ls-files", "--", repository.prefix).output:
        raise Conflict(
            f"The vault is part of the repository at {repository.git.folder}, and its notes travel with that. To give"
            " it a remote of its own, move it out first."
        )
    theirs = default_branch(git, url)
    if repository is None or repository.prefix:
        git.run("init", "--quiet")
        repository = Repository.around(git)
    assert repository
    branch = repository.require_at_rest()
    if repository.head() is None:
        git.run("symbolic-ref", "HEAD", f"refs/heads/{(branch := theirs or 'main')}")
    before = Remote.of(repository, branch)
    notices = [f"It synced with {without_credentials(before.url)} before."] if before and before.url != url else []
    repository.configure("remote", *(["set-url", "--", before.name] if before else ["add", "--", "origin"]), url)
    remote = Remote(repository, before.name if before else "origin", branch)
    if notices:
        remote.forget_branches()
    name, commit = remote.shared()
    remote.track(name if before and commit and not notices else theirs or name)
    hide_local_folders(repository)
    return notices


def hide_local_folders(repository: Repository) -> None:
    """Hides the folders that are never shared from the user's own `git add` too, whichever program makes them."""
    with reported_for("/.git/info/exclude"):
        exclude(repository, LOCAL_FOLDERS)
