"""The arguments that few calls need. MCP lists them only with the toolset `advanced`, and always takes them."""

_CLASSES = ("category", "subtype", "topic", "role", "severity", "concepts", "entities")
_OF_A_MEMORY = (*_CLASSES, "confidence", "alternatives", "eventTime", "relations", "sessionId", "metadata")

RARE_ARGUMENTS = {
    "memory_index": ("includeArchived",),
    "memory_search": ("explain", "highlight"),
    "memory_write": ("signature",),
    "memory_bulk_edit": ("previewId",),
    "memory_undo": ("until", "globalOnly", "previewId"),
    "memory_add": _OF_A_MEMORY,
    "memory_update": (*_OF_A_MEMORY, "sensitivity", "importance", "refs"),
    "memory_recall": (
        *_CLASSES,
        *("sensitivity", "branch", "agent", "always", "refs", "sessionId"),
        *("minImportance", "minConfidence", "minSimilarity", "bundles", "explain", "format"),
    ),
    "memory_context": ("intent", "focusEntities", "scope", "preview"),
}
