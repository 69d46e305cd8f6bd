"""Every operation. MCP, REST, OpenAPI, the CLI and the Python client are all made from this table."""

from vault_memory.operations import (
    access,
    attaching,
    changes,
    contexts,
    filing,
    graphing,
    linking,
    listing,
    naming,
    overview,
    reading,
    searching,
    sessions,
    source,
    syncing,
    upkeep,
    versions,
    writing,
)
from vault_memory.operations.memories import exchanging, keeping, recalling, reviewing
from vault_memory.operations.operation import Operation, Route

_DOCUMENTS, _DOCUMENT = "/api/documents", "/api/documents/{path}"
_INCLUDES = {"snippets": "includeSnippets", "tags": "includeTags", "folders": "includeFolders"}

_ROWS = (
    Operation("memory_index", overview.index, "read", "notes", "index", Route("GET", "/api/index", _INCLUDES)),
    Operation(
        "memory_search", searching.search, "read", "notes", "search QUERY", Route("GET", "/api/search", {"q": "query"})
    ),
    Operation("memory_read", reading.read, "read", "notes", "read PATH", Route("GET", _DOCUMENT)),
    Operation("memory_write", writing.write, "write", "notes", "write PATH <CONTENT", Route("PUT", _DOCUMENT)),
    Operation(
        "memory_list",
        listing.list_notes,
        "read",
        "notes",
        "list",
        Route("GET", _DOCUMENTS, defaults={"recursive": True}),
    ),
    Operation("memory_delete", filing.delete, "write", "notes", "delete PATH", Route("DELETE", _DOCUMENT)),
    Operation("memory_restore", filing.restore, "write", "notes", "restore PATH"),
    Operation("memory_history", versions.history, "read", "notes", "history PATH"),
    Operation("memory_edit", writing.edit, "write", "notes", "edit PATH"),
    Operation("memory_move", filing.move, "write", "notes", "move PATH TO"),
    Operation("memory_links", linking.links, "read", "notes", "links PATH"),
    Operation("memory_status", upkeep.status, "read", "notes", "status"),
    Operation("memory_sync", syncing.sync, "write", "notes"),
    Operation("memory_add", keeping.add, "write", "memory", "add TEXT"),
    Operation("memory_recall", recalling.recall, "read", "memory", "recall QUERY"),
    Operation("memory_update", keeping.update, "write", "memory", "update ID [TEXT]"),
    Operation("memory_forget", keeping.forget, "write", "memory", "forget ID"),
    Operation("memory_explain", reviewing.explain, "read", "memory", "explain ID"),
    Operation("memory_context", contexts.context, "read", "memory", "context QUERY"),
    Operation("memory_recent", reviewing.recent, "read", command="recent"),
    Operation("memory_export", exchanging.export_memories, "read"),
    Operation("memory_import", exchanging.import_memories, "write", command="import FILE", local=True),
    Operation("memory_extract", exchanging.extract, "read"),
    Operation("session_start", sessions.start, "write", "sessions", "session start"),
    Operation("session_add", sessions.add, "write", "sessions", "session add SESSION_ID CONTENT"),
    Operation("session_get", sessions.get, "read", "sessions", "session get SESSION_ID"),
    Operation("session_clear", sessions.clear, "write", "sessions", "session clear SESSION_ID"),
    Operation("kg_query", graphing.query_graph, "read", "graph", "kg query QUERY"),
    Operation("sync_setup", syncing.setup, "admin", local=True),
    Operation("sync_allow", syncing.allow, "admin"),
    Operation("memory_create", writing.create, "write", route=Route("POST", _DOCUMENTS, status=201)),
    Operation("memory_source", source.read_source, "read"),
    Operation("memory_save", source.save_source, "write"),
    Operation("memory_tick", source.tick, "write"),
    Operation("memory_attach", attaching.attach, "write"),
    Operation("memory_changes", changes.changes, "read"),
    Operation("memory_resolve", naming.resolve, "read"),
    Operation("memory_complete", naming.complete, "read"),
    Operation("memory_folders", overview.folder_tree, "read", route=Route("GET", "/api/folders")),
    Operation("memory_tags", overview.all_tags, "read", route=Route("GET", "/api/tags")),
    Operation("memory_health", upkeep.health, "read", route=Route("GET", "/api/health")),
    Operation("memory_doctor", upkeep.doctor, "read", command="doctor"),
    Operation("memory_reindex", upkeep.reindex, "admin", command="reindex"),
    Operation("token_create", access.create_token, "admin", command="token create NAME", local=True),
    Operation("token_list", access.list_tokens, "admin", command="token list", local=True),
    Operation("token_revoke", access.revoke_token, "admin", command="token revoke NAME", local=True),
)

OPERATIONS = {operation.name: operation for operation in _ROWS}
