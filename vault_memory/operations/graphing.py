"""SPARQL over the notes."""

from pydantic import Field

from vault_memory.memory.graph import MOST_ROWS, notes_in_graph, rows_of
from vault_memory.model.caller import Caller
from vault_memory.operations.fitting import Room, to_json
from vault_memory.operations.wire import Request, Result
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault


class GraphRequest(Request):
    query: str = Field(
        description="Such as SELECT ?text WHERE { ?m a mem:Decision ; mem:content ?text }. A note, such as"
        " <note:/team/plan>, has a class for its type and kind, mem:path, mem:title, mem:tag, mem:linksTo, and"
        " mem:NAME for each property, such as mem:supersedes"
    )
    limit: int = Field(1000, ge=1, le=MOST_ROWS, description="How many rows")


class GraphResult(Result):
    rows: list[dict[str, str | int | float | bool]]


def query_graph(vault: Vault, caller: Caller, request: GraphRequest) -> GraphResult:
    """Query all notes, superseded memories too, with read-only SPARQL."""
    warnings, room = unfinished_warning(vault), Room(caller)
    found = rows_of(vault, request.query, notes_in_graph(vault), request.limit)
    rows = found.rows[: len(room.take(map(to_json, found.rows)))]
    if cut := found.cut or room.cut:
        warnings.append(f"There are more rows. To go on, give the query an ORDER BY and skip {len(rows)} with OFFSET.")
    return GraphResult(rows=rows, truncated=cut or None, warnings=warnings or None)
