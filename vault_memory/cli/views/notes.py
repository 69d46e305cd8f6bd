"""Finding and reading notes."""

import json
from collections.abc import Iterator

from vault_memory.cli.views.style import Result, Views, bold, dim
from vault_memory.model.text import counted
from vault_memory.model.timeline import interleaved


def _search(result: Result) -> Iterator[str]:
    if "suggestion" in result:
        yield f"Did you mean: {result['suggestion']}\n"
    for hit in result["results"]:
        yield f"{bold(hit['title'])}  {dim(hit['path'] + ':' + str(hit['line']))}"
        yield f"  {hit['snippet']}"
        yield from (f"  {dim(field)}" for field in _fields(hit))
        if why := hit.get("explanation"):
            signals = ", ".join(f"{name} {signal['contribution']:.2f}" for name, signal in why["signals"].items())
            matches = "; ".join(f"{match['term']} in {', '.join(match['fields'])}" for match in why["matches"])
            yield dim(f"  score {hit['score']:.2f} = {signals}. {matches}")
        yield ""
    yield dim(f"{counted(result['total'], 'note')} by {result['mode']} search")


def _fields(note: Result) -> list[str]:
    values = note.get("metadata", {}).items()
    return [f"{name}: {v if isinstance(v, str) else json.dumps(v, ensure_ascii=False)}" for name, v in values]


def _documents(result: Result) -> Iterator[str]:
    for document in result["documents"]:
        when, about = document["updatedAt"][:10], [document.get("snippet"), *_fields(document)]
        if "trashedAs" in document:
            version = f"version {document['version']}" if "version" in document else None
            when = document["updatedAt"][:19] + "Z"
            about = [f'as "{document["trashedAs"]}"', version, counted(document["size"], "byte"), *about]
        yield "  ".join([dim(when), document["path"], *(dim(part) for part in about if part)])


def _list(result: Result) -> Iterator[str]:
    for folder in result["folders"]:
        yield f"{'':10}  {bold(folder + '/')}"
    yield from _documents(result)
    yield dim(counted(result["total"], "note"))


def _index(result: Result) -> Iterator[str]:
    yield from _documents(result)
    for folder in sorted(result.get("folders", ()), key=lambda folder: folder["path"]):
        yield f"{folder['documentCount']:>10,}  {bold(folder['path'] + '/')}"
    if result.get("tags"):
        yield " ".join(f"#{tag['name']} {dim(str(tag['count']))}" for tag in result["tags"])
    if result.get("properties"):
        described = ((one["name"], f"({one['type']}, {one['count']:,})") for one in result["properties"])
        yield "Properties: " + ", ".join(f"{name} {dim(about)}" for name, about in described)
    if result.get("bases"):
        yield f"Bases: {', '.join(result['bases'])}"
    if daily := result.get("dailyNotes"):
        template = f", from {daily['template']}" if "template" in daily else ""
        yield f"Daily notes: {daily['folder'].rstrip('/')}/{daily['format']}{template}"
    if "leftOut" in result:
        yield dim("Left out: " + ", ".join(f"{count:,} of the {name}" for name, count in result["leftOut"].items()))
    stats = result["stats"]
    counts = [(stats["totalDocuments"], "note"), (stats["totalFolders"], "folder"), (stats["totalTags"], "tag")]
    yield ", ".join(counted(*count) for count in counts)


def _tags(result: Result) -> Iterator[str]:
    yield from (f"{tag['count']:>7,}  #{tag['name']}" for tag in result["tags"])
    yield dim(counted(len(result["tags"]), "tag"))


def _history(result: Result) -> Iterator[str]:
    if "diff" in result:
        yield result["diff"].rstrip("\n")
        return
    events = [event for event in result.get("events", []) if event not in result["versions"]]
    for change in interleaved(result["versions"], events):
        origin = f" from {change['previousPath']}" if "previousPath" in change else ""
        when = dim(change["at"][:19] + "Z")
        commit = dim(f"  commit {change['commit'][:7]} by {change['author']}") if "commit" in change else ""
        what = f"{change['action']}{origin} by {change['source']}"
        yield f"{change['version']:>4}  {when}  {what}{commit}{_id_of(change)}"
    for other in result.get("earlierNotes", ()):
        yield dim(f"An earlier note here ended with version {other['version']}, {other['action']} {other['at'][:10]}")


def _id_of(change: Result) -> str:
    return dim(f"  {change['changeId']}") if "changeId" in change else ""


def _move(result: Result) -> Iterator[str]:
    yield f"Moved {result['previousPath']} to {result['path']}"
    yield from (f"  updated links in {path}" for path in result["updatedLinks"])


def _links(result: Result) -> Iterator[str]:
    sections = {
        "Links to": [f"{link['path']}  {dim('line ' + str(link['line']))}" for link in result["outgoing"]],
        "Linked from": [f"{link['path']}:{link['line']}  {dim(link['context'])}" for link in result["backlinks"]],
        "Unresolved": result["unresolved"],
        "Related": [f"{note['path']}  {dim(format(note['score'], '.2f'))}" for note in result["related"]],
    }
    for title, lines in sections.items():
        yield bold(title)
        yield from (f"  {line}" for line in lines or ["none"])


VIEWS: Views = {
    "memory_search": _search,
    "memory_list": _list,
    "memory_index": _index,
    "memory_tags": _tags,
    "memory_history": _history,
    "memory_move": _move,
    "memory_links": _links,
}
