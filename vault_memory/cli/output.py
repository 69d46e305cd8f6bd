"""Results for people to read."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import click

from vault_memory.errors import VaultError

Result = dict[str, Any]
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_MOST_LINK_FINDINGS = 50


def show(operation: str, result: Result, *, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(_harmless(json.dumps(result, ensure_ascii=False, indent=2)) + "\n")
        return
    if operation == "memory_read":
        # Piped, it is the note's text exactly.
        sys.stdout.write(_harmless(result["content"]))
    else:
        for line in _VIEWS.get(operation, _outcome)(_defused(result)):
            click.echo(line)
    for warning in result.get("warnings", ()):
        click.echo(f"Warning: {_defused(warning)}", err=True)
    if "nextOffset" in result:
        click.echo(f"There are more: add --offset {result['nextOffset']}", err=True)


def show_error(error: VaultError, *, as_json: bool) -> None:
    click.echo(json.dumps(error.to_wire()) if as_json else f"{error.code}: {_defused(error.message)}", err=True)


def _harmless(text: str) -> str:
    return _defused(text) if sys.stdout.isatty() else text


def _defused(value: Any) -> Any:
    """A note's text must not drive the terminal."""
    if isinstance(value, dict):
        return {key: _defused(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_defused(item) for item in value]
    return _CONTROL.sub("\ufffd", value) if isinstance(value, str) else value


def _bold(text: str) -> str:
    return click.style(text, bold=True)


def _dim(text: str) -> str:
    return click.style(text, dim=True)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _outcome(result: Result) -> Iterator[str]:
    version = f" (version {result['version']})" if "version" in result else ""
    yield f"{result['action'].capitalize()} {result.get('path') or result['name']}{version}"


def _search(result: Result) -> Iterator[str]:
    if "suggestion" in result:
        yield f"Did you mean: {result['suggestion']}\n"
    for hit in result["results"]:
        yield f"{_bold(hit['title'])}  {_dim(hit['path'] + ':' + str(hit['line']))}"
        yield f"  {hit['snippet']}"
        if why := hit.get("explanation"):
            signals = ", ".join(f"{name} {signal['contribution']:.2f}" for name, signal in why["signals"].items())
            matches = "; ".join(f"{match['term']} in {', '.join(match['fields'])}" for match in why["matches"])
            yield _dim(f"  score {hit['score']:.2f} = {signals}. {matches}")
        yield ""
    yield _dim(f"{_count(result['total'], 'note')} by {result['mode']} search")


def _documents(result: Result) -> Iterator[str]:
    for document in result["documents"]:
        snippet = f"  {_dim(document['snippet'])}" if document.get("snippet") else ""
        yield f"{_dim(document['updatedAt'][:10])}  {document['path']}{snippet}"


def _list(result: Result) -> Iterator[str]:
    for folder in result["folders"]:
        yield f"{'':10}  {_bold(folder + '/')}"
    yield from _documents(result)
    yield _dim(_count(result["total"], "note"))


def _index(result: Result) -> Iterator[str]:
    yield from _documents(result)
    for folder in sorted(result.get("folders", ()), key=lambda folder: folder["path"]):
        yield f"{folder['documentCount']:>10,}  {_bold(folder['path'] + '/')}"
    if result.get("tags"):
        yield " ".join(f"#{tag['name']} {_dim(str(tag['count']))}" for tag in result["tags"])
    stats = result["stats"]
    counts = [(stats["totalDocuments"], "note"), (stats["totalFolders"], "folder"), (stats["totalTags"], "tag")]
    yield ", ".join(_count(*count) for count in counts)


def _history(result: Result) -> Iterator[str]:
    if "diff" in result:
        yield result["diff"].rstrip("\n")
        return
    for change in sorted(result.get("events", []) + result["versions"], key=lambda change: change["at"], reverse=True):
        origin = f" from {change['previousPath']}" if "previousPath" in change else ""
        when = _dim(change["at"][:19] + "Z")
        yield f"{change['version']:>4}  {when}  {change['action']}{origin} by {change['source']}"


def _move(result: Result) -> Iterator[str]:
    yield f"Moved {result['previousPath']} to {result['path']}"
    yield from (f"  updated links in {path}" for path in result["updatedLinks"])


def _links(result: Result) -> Iterator[str]:
    sections = {
        "Links to": [f"{link['path']}  {_dim('line ' + str(link['line']))}" for link in result["outgoing"]],
        "Linked from": [f"{link['path']}:{link['line']}  {_dim(link['context'])}" for link in result["backlinks"]],
        "Unresolved": result["unresolved"],
        "Related": [f"{note['path']}  {_dim(format(note['score'], '.2f'))}" for note in result["related"]],
    }
    for title, lines in sections.items():
        yield _bold(title)
        yield from (f"  {line}" for line in lines or ["none"])


def _status(result: Result) -> Iterator[str]:
    yield f"{_bold(result['vault'])}: {_count(result['documentCount'], 'note')}"
    yield f"Owner: process {result['pid']} at {result['url']}"
    for name, index in result["index"].items():
        details = [index["state"], index["pending"] and f"{index['pending']:,} to go", index.get("reason")]
        yield f"{name.capitalize()}: {', '.join(filter(None, details))}"
    yield from (f"Problem: {problem['path']}: {problem['message']}" for problem in result["problems"])


def _doctor(result: Result) -> Iterator[str]:
    titles = {
        "index": "Index",
        "settings": "Settings",
        "store": "Stores",
        "file": "Files",
        "conflict": "Conflict copies",
    }
    titles |= {"name": "Names", "link": "Broken links"}
    findings = sorted(result["findings"], key=lambda finding: list(titles).index(finding["kind"]))
    for kind, group in groupby(findings, key=lambda finding: finding["kind"]):
        found = list(group)
        shown = found[:_MOST_LINK_FINDINGS] if kind == "link" else found
        yield _bold(f"{titles[kind]} ({len(found):,})")
        for finding in shown:
            yield f"  {finding['path']}{':' + str(finding['line']) if 'line' in finding else ''}: {finding['message']}"
        if len(shown) < len(found):
            yield _dim(f"  and {len(found) - len(shown):,} more; --json lists all")
    if result["ok"]:
        yield "Nothing needs mending"


def _new_token(result: Result) -> Iterator[str]:
    yield result["token"]


def _tokens(result: Result) -> Iterator[str]:
    yield from (f"{token['name']}  {token['role']}  {_dim(token['createdAt'][:10])}" for token in result["tokens"])


_VIEWS: dict[str, Callable[[Result], Iterator[str]]] = {
    "memory_search": _search,
    "memory_list": _list,
    "memory_index": _index,
    "memory_history": _history,
    "memory_move": _move,
    "memory_links": _links,
    "memory_status": _status,
    "memory_reindex": _status,
    "memory_doctor": _doctor,
    "token_create": _new_token,
    "token_list": _tokens,
}
