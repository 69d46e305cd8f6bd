"""A Chroma server, by the HTTP API that `chroma run` and distributed Chroma share.

Chroma's own client is not used, since it waits for ever on a server that hangs and has no setting for that.
"""

import base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from vault_memory.config.settings import VectorSettings
from vault_memory.errors import Unavailable
from vault_memory.index.embedder import Vectors
from vault_memory.index.vectors import CONFIGURATION
from vault_memory.llm.calling import begun, fits_header, http_client, quoted, web_address

T = TypeVar("T")

MOST_RECORDS = 300
"""The most records in one write or answer. Chroma's hosted service refuses more."""
_QUICK_SECONDS, _SLOW_SECONDS = 2.0, 30.0
_COLLECTIONS_AT_ONCE = 100
_API = "/api/v2"
_IS_IT_RUNNING = "Check that it is running, and vectors.url"


class ChromaServer:
    """One database of a Chroma server. Every failure is an `Unavailable` that names the cause, and never the key."""

    def __init__(self, settings: VectorSettings) -> None:
        self._key = (settings.key or "").strip()
        try:
            parts = web_address(url := (settings.url or "").strip())
            if "?" in url or "#" in url:
                raise ValueError
            httpx.URL(url)
        except (ValueError, httpx.InvalidURL):
            raise Unavailable(
                "vectors.url is not a plain http(s) address, such as http://localhost:8000. Correct it, and put any"
                " key in vectors.key"
            ) from None
        if not fits_header(self._key):
            raise Unavailable("vectors.key holds a character that no key has. Copy it again")
        self._shown = url.rstrip("/").removesuffix(_API)
        tenant, database = (quote(name, safe="") for name in (settings.tenant, settings.database))
        self._collections = f"{self._shown}{_API}/tenants/{tenant}/databases/{database}/collections"
        self._closed: Future[Any] = Future()
        # The first is what Chroma's hosted service reads, and the second what a proxy does.
        headers = {"X-Chroma-Token": self._key, "Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            self._http = http_client(parts, headers)
        except ValueError as error:
            advice = "Check the proxy and certificate variables, then run `vault-memory stop`"
            raise self._failure(f"cannot be reached ({self._quoted(error)})", advice) from None

    def collection(self, name: str) -> "Collection":
        """The collection with this name, which is made if there is none."""
        body = {"name": name, "get_or_create": True, "configuration": CONFIGURATION}
        return Collection(self, self.ask("POST", "", body, lambda reply: quote(reply["id"], safe="")))

    def drop_collections(self, prefix: str, *, keep: str | None = None) -> None:
        names: list[str] = []
        for offset in count(0, _COLLECTIONS_AT_ONCE):
            route = f"?limit={_COLLECTIONS_AT_ONCE}&offset={offset}"
            names += (page := self.ask("GET", route, None, lambda reply: [str(one["name"]) for one in reply]))
            if len(page) < _COLLECTIONS_AT_ONCE:
                break
        for name in names:
            if name.startswith(prefix) and name != keep:
                self.ask("DELETE", f"/{quote(name, safe='')}", None, bool, slow=True)

    def ask(self, method: str, route: str, body: object, read: Callable[[Any], T], *, slow: bool = False) -> T:
        """What `read` makes of the reply. Unless it is `slow`, it takes no longer than a search can wait."""
        reply = self._exchange(method, self._collections + route, body, _SLOW_SECONDS if slow else _QUICK_SECONDS)
        if not reply.is_success:
            raise self._refusal(reply, of_collection=route.startswith("/"))
        try:
            return read(reply.json())
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._failure("does not answer as Chroma does", "Check vectors.url") from None

    def close(self) -> None:
        """Requests under way fail at once."""
        self._closed.set_result(None)
        self._http.close()

    def _exchange(self, method: str, url: str, body: object, seconds: float) -> httpx.Response:
        outcome = begun("chroma request", lambda: self._http.request(method, url, json=body, timeout=seconds))
        wait([outcome, self._closed], seconds, FIRST_COMPLETED)
        if self._closed.done():
            raise self._failure("is no longer in use", "Try again")
        try:
            return outcome.result(0)
        except (TimeoutError, httpx.TimeoutException):
            raise self._failure("did not answer in time", "Check that it is running and not overloaded") from None
        except (httpx.HTTPError, OSError, UnicodeError) as error:
            raise self._failure(f"cannot be reached ({self._quoted(error)})", _IS_IT_RUNNING) from None

    def _refusal(self, reply: httpx.Response, *, of_collection: bool) -> Unavailable:
        status, reason = reply.status_code, ""
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            reason = f" ({self._quoted(reply.json()['message'])})"
        if status < 400:
            return self._failure(f"redirects (HTTP {status})", "Set vectors.url to the final address")
        if status in (401, 403):
            cause = "refused the key" if self._key else "wants a key"
            return self._failure(f"{cause} (HTTP {status})", "Check vectors.key, vectors.tenant and vectors.database")
        if status == 404 and reason and of_collection:
            return self._failure("has lost this vault's collection", "Wait for it to be filled again")
        if status in (400, 404) and reason:
            advice = "Check vectors.tenant and vectors.database, and the server's log"
        else:
            advice = "Check the server's log" if reason else _IS_IT_RUNNING
        return self._failure(f"answered HTTP {status}{reason}", advice)

    def _failure(self, cause: str, advice: str) -> Unavailable:
        return Unavailable(f"The Chroma server {self._shown} {cause}. {advice}")

    def _quoted(self, words: object) -> str:
        return quoted(words, self._key).rstrip(".")


@dataclass(frozen=True, eq=False)
class Collection:
    """A collection on the server, whose records are ids and vectors and nothing else."""

    server: ChromaServer
    id: str

    def count(self) -> int:
        return self.server.ask("GET", f"/{self.id}/count", None, int, slow=True)

    def ids(self, *, start: int = 0) -> Iterator[str]:
        """Oldest first. Each page takes the server longer than the one before, so `among` is the way to check many."""
        for offset in count(start, MOST_RECORDS):
            yield from (page := self._get(limit=MOST_RECORDS, offset=offset))
            if len(page) < MOST_RECORDS:
                return

    def among(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the collection has."""
        return {name for batch in _batches(ids) for name in self._get(ids=batch, limit=len(batch))}

    def add(self, records: Mapping[str, Vectors]) -> None:
        for ids in _batches(list(records)):
            packed = [base64.b64encode(records[name].astype("<f4").tobytes()).decode() for name in ids]
            self.server.ask("POST", f"/{self.id}/upsert", {"ids": ids, "embeddings": packed}, bool, slow=True)

    def remove(self, ids: Sequence[str]) -> None:
        for batch in _batches(ids):
            self.server.ask("POST", f"/{self.id}/delete", {"ids": batch}, bool, slow=True)

    def nearest(self, vector: Vectors) -> list[str]:
        """Up to `MOST_RECORDS` ids, nearest first."""
        body = {"query_embeddings": [vector.tolist()], "n_results": MOST_RECORDS, "include": []}
        return self.server.ask("POST", f"/{self.id}/query", body, lambda reply: list(map(str, reply["ids"][0])))

    def _get(self, **which: object) -> list[str]:
        body = {**which, "include": []}
        return self.server.ask("POST", f"/{self.id}/get", body, lambda reply: list(map(str, reply["ids"])), slow=True)


def _batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + MOST_RECORDS] for start in range(0, len(ids), MOST_RECORDS))
