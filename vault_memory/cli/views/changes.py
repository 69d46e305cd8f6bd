"""Deleting, batches, bulk edits, undo, and what has changed."""

import shlex
from collections.abc import Iterator

from vault_memory.cli.views.style import Result, Views, dim
from vault_memory.errors import VaultError
from vault_memory.model.text import counted


def _erased(result: Result) -> str:
    """Says which of the notes that have had the path was erased."""
    path, version = result["path"], f" (version {result['version']})" if "version" in result else ""
    if result["erasedFrom"] == "trash":
        return f'"{result["trashedAs"]}" in the trash, deleted from {path}{version}'
    if result["erasedFrom"] == "history":
        return f"the history of a note that was deleted from {path}{version}"
    return f"the live {'note' if version else 'file'} {path}{version}"


def _done(step: Result) -> str:
    if "erasedFrom" in step:
        return f"Erased for good: {_erased(step)}"
    if "previousPath" in step:
        return f"Moved {step['previousPath']} to {step['path']}" + ", and edited it" * ("edited" in step)
    return f"{step['action'].capitalize()} {step['path']}"


def _delete(result: Result) -> Iterator[str]:
    yield _done(result)


def _restore(result: Result) -> Iterator[str]:
    done = "Unchanged" if result["action"] == "unchanged" else "Restored"
    yield f"{done} {result['path']} (version {result['version']})"


def _preview(result: Result, remarks: list[str]) -> Iterator[str]:
    yield from (one["diff"].rstrip("\n") for one in result["diffs"])
    yield from remarks
    # What is erased from the trash has no diff.
    unseen = sum(step.get("erasedFrom") in ("trash", "history") for step in result.get("results", ()))
    yield dim(f"{counted(len(result['diffs']) + unseen, 'file')} would change. Nothing was changed.")


def _batch(result: Result) -> Iterator[str]:
    if "diffs" in result:
        erasing = (step for step in result["results"] if "erasedFrom" in step)
        yield from _preview(result, [f"Would erase for good: {_erased(step)}" for step in erasing])
        return
    for step in result["results"]:
        yield _done(step)
        yield from (f"  {warning}" for warning in step.get("warnings", ()))
    yield from _way_back(result)


def _bulk_edit(result: Result) -> Iterator[str]:
    skipped = [f"Skipped {one['path']}: {one['reason']}" for one in result["skipped"]]
    if "diffs" in result:
        yield from _preview(result, skipped)
        return
    yield from (f"Updated {path}" for path in result["paths"])
    yield from skipped
    yield f"Changed {counted(result['total'], 'note')}" + f", skipped {len(skipped):,}" * bool(skipped)
    yield from _way_back(result)


def _changes(result: Result) -> Iterator[str]:
    for one in result["changes"]:
        origin = f" from {one['previousPath']}" if "previousPath" in one else ""
        lines = (
            f"  +{one['linesAdded']} -{one['linesRemoved']}" if one.get("linesAdded") or one.get("linesRemoved") else ""
        )
        who = ", ".join(one.get("sources", [one["source"]]))
        what = f"{one['path']}  {one['action']}{origin} by {who}{lines}"
        yield f"{dim(one['at'][:19] + 'Z')}  {what}" + (dim(f"  {one['changeId']}") if "changeId" in one else "")
    yield dim(counted(result.get("total", len(result["changes"])), "note"))


def _undo(result: Result) -> Iterator[str]:
    if "diffs" in result:
        yield from _preview(result, [f"Would be {file['action']}: {file['path']}" for file in result["files"]])
        return
    yield from map(_done, result["files"])
    if result["paths"]:
        yield f"Undid {counted(len(result['undone']), 'change')} in {counted(len(result['paths']), 'file')}"
    yield from _way_back(result)


def _way_back(result: Result) -> Iterator[str]:
    if change := result.get("changeId"):
        yield dim(
            f"This was change {change}" if "erased" in result else f"To take this back: vault-memory undo {change}"
        )


def way_past_conflicts(error: VaultError) -> str:
    """Gives a line with the options that let the rest of a refused undo go ahead, if there is any rest."""
    if not (details := error.details or {}).get("rest"):
        return ""
    return "\nAdd: " + " ".join(f"--exclude {shlex.quote(one['path'])}" for one in details["conflicts"])


VIEWS: Views = {"memory_delete": _delete, "memory_batch": _batch, "memory_undo": _undo}
VIEWS |= {"memory_bulk_edit": _bulk_edit, "memory_changes": _changes, "memory_restore": _restore}
