"""The state of the vault."""

from collections.abc import Iterator
from itertools import groupby

from vault_memory.cli.views.style import Result, Views, bold, dim
from vault_memory.cli.views.syncing import sync_status
from vault_memory.model.text import counted

_MOST_LINK_FINDINGS = 50


def _status(result: Result) -> Iterator[str]:
    yield f"{bold(result['vault'])}: {counted(result['documentCount'], 'note')}"
    yield f"Owner: process {result['pid']} at {result['url']}"
    for name, index in result["index"].items():
        details = [index["state"], index["pending"] and f"{index['pending']:,} to go", index.get("reason")]
        yield f"{name.capitalize()}: {', '.join(filter(None, details))}"
    if counts := result.get("memories"):
        yield f"Memories: {', '.join(f'{kind} {count:,}' for kind, count in counts.items())}"
    yield from sync_status(result)
    yield from (f"Left out: {folder['path']}: {folder['message']}" for folder in result.get("leftOut", ()))
    yield from (f"Problem: {problem['path']}: {problem['message']}" for problem in result["problems"])


def _doctor(result: Result) -> Iterator[str]:
    titles = {
        "index": "Index",
        "settings": "Settings",
        "store": "Stores",
        "file": "Files",
        "conflict": "Conflict copies",
        "memory": "Memories",
    }
    titles |= {"name": "Names", "link": "Broken links", "sync": "Sync"}
    findings = sorted(result["findings"], key=lambda finding: list(titles).index(finding["kind"]))
    for kind, group in groupby(findings, key=lambda finding: finding["kind"]):
        found = list(group)
        shown = found[:_MOST_LINK_FINDINGS] if kind == "link" else found
        yield bold(f"{titles[kind]} ({len(found):,})")
        for finding in shown:
            yield f"  {finding['path']}{':' + str(finding['line']) if 'line' in finding else ''}: {finding['message']}"
        if len(shown) < len(found):
            yield dim(f"  and {len(found) - len(shown):,} more; --json lists all")
    if result["ok"]:
        yield "Nothing needs mending"


VIEWS: Views = {
    "memory_status": _status,
    "memory_reindex": _status,
    "memory_doctor": _doctor,
}
