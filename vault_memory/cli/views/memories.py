"""Memories, sessions and the graph."""

from collections.abc import Iterator
from textwrap import indent

from vault_memory.cli.views.imports import imported
from vault_memory.cli.views.style import Result, Views, bold, dim
from vault_memory.model.text import counted


def _memory(memory: Result) -> Iterator[str]:
    labels = (memory["kind"], memory.get("severity"), memory.get("vault"), memory.get("state"))
    yield f"{bold(', '.join(filter(None, labels)))}  {dim(memory['created'][:10])}  {dim(memory['id'])}"
    yield indent("\n".join(filter(None, (memory.get("title"), memory["text"]))), "  ")
    if "rationale" in memory:
        yield indent(f"Rationale: {memory['rationale']}", "  ")
    for other in memory.get("supporting", ()):
        yield f"  {dim(other['relation'].replace('_', ' ') + ':')} {' '.join(other['text'].split())}"
    if why := memory.get("explanation"):
        bonuses = "".join(f", {name} +{value:.2f}" for name, value in why["bonuses"].items())
        utility = f", utility {why['utility']:.2f}" if "utility" in why else ""
        yield dim(f"  score {memory['score']:.2f} from relevance {why['relevance']:.2f}{bonuses}{utility}")
    yield ""


def _added(result: Result) -> Iterator[str]:
    done = {"created": "Remembered", "duplicate": "Already known:", "superseded": "Superseded by"}[result["action"]]
    yield f"{done} {result['id']}"
    where = f", for {result['project']}" if "project" in result else " in the global vault" * ("vault" in result)
    yield dim(f"  {result['kind']} at {result['path']}{where}")
    yield from (f"Similar: {one['id']}: {' '.join(one['text'].split())}" for one in result.get("similar", ()))


def _recalled(result: Result) -> Iterator[str]:
    if "context" in result:
        yield result["context"]
        return
    for memory in result["memories"]:
        yield from _memory(memory)
    yield dim(f"{len(result['memories'])} of {result['total']:,}" if result["total"] else "No memory matches")


def _explained(result: Result) -> Iterator[str]:
    for memory in result["chain"]:
        yield from _memory(memory)
    for one in result["relations"]:
        ends = ("this", one["target"]) if one["direction"] == "outgoing" else (one["target"], "this")
        yield f"{ends[0]} {bold(one['kind'])} {ends[1]}{'' if 'path' in one else ', which is missing'}"


def _recent(result: Result) -> Iterator[str]:
    if "summary" in result:
        yield f"{result['summary']}\n"
    yield result["context"]


def _context(result: Result) -> Iterator[str]:
    for item in result["items"]:
        yield f"{bold(item['path'])}  {dim(counted(item['tokens'], 'token') + '; ' + item['why'])}"
        yield indent(item["content"], "  ") + "\n"
    used = f"{counted(result['totalTokens'], 'token')}, {result['budgetUsedPct']}% of the budget"
    yield dim(used) if result["items"] else "Nothing in the vault bears on that"


def _exported(result: Result) -> Iterator[str]:
    yield f"Exported {result['count']:,} to {result['file']}"


def _proposals(result: Result) -> Iterator[str]:
    for one in result["proposals"]:
        outcome = {"duplicate": "  already known", None: ""}.get(one.get("action"), "  saved")
        yield f"{bold(one['kind'])}: {one['text']}{dim(outcome)}"
    if not result["proposals"]:
        yield "Nothing in it seems worth remembering"


def _started(result: Result) -> Iterator[str]:
    yield result["sessionId"]


def _item_added(result: Result) -> Iterator[str]:
    evicted = f"; evicted {', '.join(result['evicted'])}" if result["evicted"] else ""
    yield f"Added {result['itemId']} ({counted(result['tokens'], 'token')}){evicted}"


def _items(result: Result) -> Iterator[str]:
    for item in result["items"]:
        yield f"{bold(item['contentType'] + ', pinned' * item['pinned'])}  {dim(item['itemId'])}"
        yield indent(item["content"], "  ") + "\n"
    yield dim(counted(result["totalTokens"], "token") + "; more did not fit" * result["truncated"])


def _cleared(result: Result) -> Iterator[str]:
    yield f"Cleared {counted(result['cleared'], 'item')}"
    yield from (f"  kept as {memory}" for memory in result["memories"])


def _rows(result: Result) -> Iterator[str]:
    names = list(dict.fromkeys(name for row in result["rows"] for name in row))
    yield bold("\t".join(names)) if names else dim("No rows")
    yield from ("\t".join(" ".join(str(row.get(name, "")).split()) for name in names) for row in result["rows"])


VIEWS: Views = {
    "memory_add": _added,
    "memory_update": _added,
    "memory_recall": _recalled,
    "memory_explain": _explained,
    "memory_recent": _recent,
    "memory_context": _context,
    "memory_import": imported,
    "export_file": _exported,
    "memory_extract": _proposals,
    "session_start": _started,
    "session_add": _item_added,
    "session_get": _items,
    "session_clear": _cleared,
    "kg_query": _rows,
}
