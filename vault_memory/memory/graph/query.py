"""Answering a query within bounds."""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from vault_memory.errors import InvalidQuery, TooLarge, Unavailable
from vault_memory.index.postings import Mask
from vault_memory.memory.graph import engine
from vault_memory.memory.graph.dataset import visible_triples
from vault_memory.memory.graph.offline import OfflineQuery
from vault_memory.memory.graph.terms import PREFIXES
from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.vault.vault import Vault

SECONDS = 10.0
MOST_ROWS = 10_000
RESULT_BYTES = 4 * 2**20
MEMORY_BYTES = 2**30
"""The memory for the query's own work. The triples get room besides."""
_ROOM_PER_BYTE = 10
_GRACE = 2
"""The seconds after which the engine ends itself, if nobody has ended it."""
_REASON = 300
_NARROW = "Join its patterns on shared variables, or narrow it."

_engines = threading.Semaphore(2)


class Rows(NamedTuple):
    rows: list[engine.Row]
    cut: bool
    """Whether there were more rows than these."""


def rows_of(vault: Vault, query: str, visible: Mask, limit: int) -> Rows:
    """The first rows of a SPARQL query over the notes in `visible`. Call it without the view lock.

    SELECT gives its bound variables; ASK `result`; CONSTRUCT and DESCRIBE `subject`, `predicate` and `object`.
    Raises InvalidQuery for a query that is wrong or would write or use the network, TooLarge for one that passes a
    bound, and Unavailable if the engine cannot run.
    """
    if len(query) > QUERY_CHARACTERS:
        raise TooLarge(f"The query is over {QUERY_CHARACTERS} characters long. Shorten it.")
    if any("\ud800" <= character <= "\udfff" for character in query):
        raise InvalidQuery("The query is not valid Unicode. Send it as UTF-8.")
    offline = OfflineQuery(query)
    triples = visible_triples(vault, visible)
    job = {
        "query": offline.text,
        "prefixes": PREFIXES,
        "size": len(triples),
        "rows": min(max(limit, 0), MOST_ROWS),
        "bytes": RESULT_BYTES,
        "seconds": SECONDS + _GRACE,
        "memory": MEMORY_BYTES + _ROOM_PER_BYTE * len(triples),
    }
    if not _engines.acquire(timeout=SECONDS):
        raise Unavailable("Other graph queries are still running. Try again in a moment.")
    try:
        answer = _ask(json.dumps(job).encode() + b"\n", triples)
    finally:
        _engines.release()
    if "invalid" in answer:
        reason = " ".join(answer["invalid"].split())[:_REASON]
        raise InvalidQuery(
            f"The query is not valid ({reason}). Write a SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE, such as "
            "SELECT ?text WHERE { ?m a mem:Decision ; mem:content ?text }."
        )
    if answer["cut"] and not answer["rows"] and limit > 0:
        raise TooLarge(f"The first row is over {RESULT_BYTES // 2**20} MB. Select less, for instance with SUBSTR.")
    rows = [{offline.variable(name): value for name, value in row.items()} for row in answer["rows"]]
    return Rows(rows, answer["cut"])


def _ask(job: bytes, triples: bytes) -> Any:
    command = [sys.executable, "-P", engine.__file__]
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        raise Unavailable(f"The query engine cannot be started ({error}). Try again, or reinstall.") from error
    assert process.stdin and process.stdout
    deadline = time.monotonic() + SECONDS
    timer = threading.Timer(SECONDS, process.kill)
    try:
        timer.start()
        # If the engine has ended, its output says why.
        with suppress(OSError):
            process.stdin.writelines([job, triples])
            process.stdin.flush()
        output = process.stdout.read().decode(errors="replace").strip()
        process.wait()
    finally:
        timer.cancel()
        process.kill()
        process.wait()
        process.stdout.close()
        with suppress(OSError):
            process.stdin.close()
    last_line = output.rpartition("\n")[2]
    if process.returncode == 0:
        return json.loads(last_line)
    if time.monotonic() >= deadline:
        raise TooLarge(f"The query was stopped after {SECONDS:g} seconds. {_NARROW}")
    if "memory allocation" in output or "MemoryError" in output:
        raise TooLarge(f"The query needs over {MEMORY_BYTES // 2**20} MB of memory. {_NARROW}")
    reason = last_line[:_REASON] or f"exit status {process.returncode}"
    raise Unavailable(f"The query engine failed ({reason}). Simplify the query; if every query fails, reinstall.")
