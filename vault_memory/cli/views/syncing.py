"""What a sync did, and where it stands."""

from collections.abc import Iterator

from vault_memory.cli.views.style import Result, Views, bold, dim
from vault_memory.model.text import counted

_MOST_CHANGES = 10


def sync_status(result: Result) -> Iterator[str]:
    if sync := result.get("sync"):
        where = "with the repository around it" if sync["embedded"] else f"with {sync.get('remote', 'no remote')}"
        when = f"last at {sync['lastSyncAt'][:19]}Z" if "lastSyncAt" in sync else "not yet run"
        yield f"Sync: {sync['state']}, {where}, {'automatic' if sync['auto'] else 'on request'}, {when}"
        yield from [f"Sync failed: {sync['error']}"] if "error" in sync else ()
        yield from _held(sync)


def _held(result: Result) -> Iterator[str]:
    yield from (f"Held back: {held['path']}: {held['message']}" for held in result["held"])


def _sync(result: Result) -> Iterator[str]:
    for key, title in (("committed", "Committed"), ("pulled", "Received")):
        if changes := result[key]:
            yield bold(f"{title} {counted(len(changes), 'change')}")
            yield from (f"  {change['action']} {change['path']}" for change in changes[:_MOST_CHANGES])
            yield from [dim(f"  and {len(changes) - _MOST_CHANGES:,} more")] * (len(changes) > _MOST_CHANGES)
    for conflict in result["conflicts"]:
        yield f"{bold('Conflict')} in {conflict['path']}: the other text is in {conflict['copyPath']}"
    yield from _held(result)
    if result["pushed"] or not (result["committed"] or result["pulled"]):
        yield "Pushed" if result["pushed"] else "Nothing to sync"


VIEWS: Views = {"memory_sync": _sync, "sync_setup": sync_status}
