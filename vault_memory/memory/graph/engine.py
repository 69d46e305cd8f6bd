"""One query, in a process of its own: the engine has no limits and cannot be interrupted.

Standard input brings a line of JSON and then the triples, and stays open for as long as the answer is wanted. The last
line of output is the answer. This runs as a script and imports little of the package, so that it starts quickly.
"""

import json
import math
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from vault_memory.system.limits import confine

Row = dict[str, str | int | float | bool]

_INTEGERS = ("integer", "int", "long", "short", "byte")
_FRACTIONS = ("decimal", "double", "float")


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _plain(term: Any, xsd: str) -> str | int | float | bool:
    if not hasattr(term, "datatype"):
        return str(term).removeprefix("<").removesuffix(">") if hasattr(term, "value") else str(term)
    text: str = term.value
    datatype = term.datatype.value.removeprefix(xsd)
    if datatype == "boolean" and text in ("true", "false"):
        return text == "true"
    with suppress(ValueError):
        if datatype in _INTEGERS:
            return int(text)
        if datatype in _FRACTIONS and math.isfinite(float(text)):
            return float(text)
    return text


def _rows(query: str, prefixes: dict[str, str], triples: bytes) -> Iterator[Row]:
    import pyoxigraph

    store = pyoxigraph.Store()
    store.bulk_load(triples, pyoxigraph.RdfFormat.N_TRIPLES, lenient=True)
    result = store.query(query, prefixes=prefixes)
    if isinstance(result, pyoxigraph.QueryBoolean):
        yield {"result": bool(result)}
        return
    names = ["subject", "predicate", "object"]
    if isinstance(result, pyoxigraph.QuerySolutions):
        names = [variable.value for variable in result.variables]
    for terms in result:
        yield {name: _plain(term, prefixes["xsd"]) for name, term in zip(names, terms, strict=True) if term is not None}


def _first(rows: Iterable[Row], most: int, room: int) -> dict[str, Any]:
    kept: list[Row] = []
    for row in rows:
        room -= len(json.dumps(row, ensure_ascii=False).encode())
        if len(kept) == most or room < 0:
            return {"rows": kept, "cut": True}
        kept.append(row)
    return {"rows": kept, "cut": False}


def _main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    triples = sys.stdin.buffer.read(job["size"])
    # On Windows a library can hang as it loads while another thread waits on standard input.
    import pyoxigraph  # noqa: F401

    threading.Thread(target=_end_with_parent, daemon=True).start()
    confine(job["seconds"], job["memory"])
    try:
        answer = _first(_rows(job["query"], job["prefixes"], triples), job["rows"], job["bytes"])
    except (SyntaxError, RuntimeError) as error:
        answer = {"invalid": str(error)}
    print(f"\n{json.dumps(answer)}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    _main()
