"""Reading and checking the journal."""

from functools import partial
from itertools import islice
from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument, NotFound
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath, with_needed_ending
from vault_memory.model.times import iso
from vault_memory.operations.fitting import Room
from vault_memory.operations.wire import Count, Moment, Request, Result, Shape, period
from vault_memory.team.audit import faults_in
from vault_memory.team.signatures import encoded, key_id
from vault_memory.vault.catalog.catalog import under
from vault_memory.vault.health import lost_stores
from vault_memory.vault.history.change_sets import between
from vault_memory.vault.history.entry_texts import note_of
from vault_memory.vault.history.journal import ORIGIN, Entry
from vault_memory.vault.vault import Vault

_HASH = r"^[0-9a-fA-F]{64}$"
_MOST_FAULTS = 100


class JournalEntry(Shape):
    index: int
    at: str
    agent: str
    action: str
    hash: str
    previous_hash: str
    change_id: str | None = None
    path: str | None = None
    previous_path: str | None = None
    history_path: str | None = None
    """Where the note's history is now, after any later moves. An erased note has none."""
    version: int | None = None
    content_hash: str | None = None
    source: str | None = None
    subject: str | None = None
    key_id: str | None = None
    signed_hash: str | None = None
    signature: str | None = None


def _history_path(vault: Vault, entry: Entry) -> str | None:
    head = note_of(vault.history, entry)
    return NotePath(head.file).wire if head else None


def _shown(vault: Vault, entry: Entry) -> JournalEntry:
    return JournalEntry(
        index=entry.number,
        at=iso(entry.at / 1000),
        agent=entry.agent,
        action=entry.action,
        hash=entry.hash.hex(),
        previous_hash=entry.previous.hex(),
        change_id=entry.change,
        path=entry.file and NotePath(entry.file).wire,
        previous_path=entry.previous_file and NotePath(entry.previous_file).wire,
        history_path=_history_path(vault, entry),
        version=entry.version,
        content_hash=entry.digest.hex() if entry.digest else None,
        source=entry.source,
        subject=entry.subject,
        key_id=entry.key and key_id(entry.key),
        signed_hash=entry.signed.hex() if entry.signed else None,
        signature=encoded(entry.signature) if entry.signature else None,
    )


class JournalHeadResult(Result):
    index: int
    hash: str
    at: str | None = None


def head(vault: Vault, caller: Caller, request: Request) -> JournalHeadResult:
    """Get the journal's last entry that you may see. Keep its hash elsewhere, to verify against later."""
    vault.indexer.catch_up()
    for last in vault.history.journal.entries("1", limit=1, newest_first=True):
        return JournalHeadResult(index=last.number, hash=last.hash.hex(), at=iso(last.at / 1000))
    return JournalHeadResult(index=0, hash=ORIGIN.hex())


class JournalRequest(Request):
    from_index: Count | None = Field(None, description="Start at this entry; pass nextIndex")
    from_hash: str | None = Field(None, pattern=_HASH, description="Start at the entry with this hash")
    direction: Literal["forward", "backward"] = Field("forward", description="backward starts at the newest")
    agent: str | None = Field(None, description="Only by this agent")
    path: str | None = Field(None, description="Only of this note, or of what is in this folder")
    change_id: str | None = Field(None, description="Only of this change")
    action: str | None = Field(None, description="Only such as created, updated, moved, trashed or token.created")
    since: Moment | None = Field(None, description="Only at or after this ISO date or time, or such as 7d or today")
    until: Moment | None = Field(None, description="Only at or before this ISO date or time, or such as 7d or today")
    limit: int = Field(50, ge=1, le=1000, description="How many")


class JournalListResult(Result):
    entries: list[JournalEntry]
    next_index: int | None = None


def _start(vault: Vault, request: JournalRequest) -> int | None:
    if request.from_hash is None:
        return request.from_index
    if request.from_index is not None:
        raise InvalidArgument("Give fromIndex or fromHash, not both.")
    for entry in vault.history.journal.entries("hash = ?", bytes.fromhex(request.from_hash), limit=1):
        return entry.number
    raise NotFound("The journal has no entry with that hash. If it once had, verify it.")


def list_entries(vault: Vault, caller: Caller, request: JournalRequest) -> JournalListResult:
    """List who changed what, in order."""
    vault.indexer.catch_up()
    backward, room = request.direction == "backward", Room(caller)
    tests: dict[str, tuple[object, ...]] = {
        f"number {'<=' if backward else '>='} ?": (_start(vault, request),),
        "agent = ?": (request.agent,),
        "change = ?": (request.change_id,),
        "action = ?": (request.action,),
    }
    if request.since or request.until:
        times = between(*period(request.since, request.until))
        tests[times.sql] = tuple(times.values)
    if path := vault.names.folder(with_needed_ending(request.path or "")):
        either = (f"{name} IN (?, ?) OR {name} > ? AND {name} < ?" for name in ("file", "previous_file"))
        tests[f"({' OR '.join(either)})"] = 2 * (path, f"{path}.md", *under(path))
    tests = {sql: values for sql, values in tests.items() if values != (None,)}
    values = (value for values in tests.values() for value in values)
    found = vault.history.journal.entries(
        " AND ".join(tests) or "1", *values, limit=request.limit + 1, newest_first=backward
    )
    entries = room.take(map(partial(_shown, vault), found[: request.limit]))
    following = found[len(entries)].number if len(found) > len(entries) else None
    return JournalListResult(entries=entries, next_index=following, truncated=room.cut)


class VerifyRequest(Request):
    hash: str | None = Field(None, pattern=_HASH, description="An earlier head, which must still be in the chain")


class JournalFault(Shape):
    message: str
    index: int | None = None


class JournalVerifyResult(Result):
    ok: bool
    entry_count: int
    hash: str
    faults: list[JournalFault]


def verify(vault: Vault, caller: Caller, request: VerifyRequest) -> JournalVerifyResult:
    """Check that no entry of the journal was changed, removed or added, and that every signature holds."""
    history = vault.whole.history
    faults = [JournalFault(index=n, message=text) for n, text in islice(faults_in(history.journal), _MOST_FAULTS)]
    kept = bytes.fromhex(request.hash) if request.hash else ORIGIN
    if kept != ORIGIN and not history.journal.entries("hash = ?", kept, limit=1):
        faults.append(JournalFault(message="No entry has that hash: the journal was rewritten, cut back or replaced."))
    if history.database.set_aside:
        faults.append(JournalFault(message="An earlier journal was damaged and set aside. See the status."))
    # The stores are not named by their paths, which only admins learn.
    faults += [JournalFault(message=message) for _, message in lost_stores(vault)]
    count, last = history.journal.head
    return JournalVerifyResult(ok=not faults, entry_count=count, hash=last.hex(), faults=faults)
