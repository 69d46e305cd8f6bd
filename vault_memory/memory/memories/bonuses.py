"""What raises one relevant memory above another."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from vault_memory.index.analysis import terms_of
from vault_memory.memory.memories.cards import Card
from vault_memory.model.text import caseless

WORTH = {"tag": 0.10, "ref": 0.08, "kind": 0.06, "branch": 0.03, "recent": 0.02, "importance": 0.10, "confidence": 0.10}
"""The most that each bonus adds to a relevance of at most 1."""
_DAY = 86_400
_OTHER_NAMES = {
    "decision": "decided",
    "constraint": "rule",
    "preference": "prefer",
    "lesson": "learned",
    "event": "happened",
}
_PATH = re.compile(r"[\w.@/\\-]+")


@lru_cache(4096)
def _terms(label: str) -> frozenset[str]:
    return frozenset(terms_of(label))


class Bonuses:
    """Works out the bonuses that memories get for one query."""

    def __init__(self, query: str, branch: str | None, moment: float) -> None:
        self._terms, self._branch, self._moment = set(terms_of(query)), caseless(branch or ""), moment
        self._paths = {
            path.replace("\\", "/").rstrip(".").removeprefix("./") for path in _PATH.findall(caseless(query))
        }

    def of(self, card: Card) -> dict[str, float]:
        """Returns the bonuses that apply to a memory, by name."""
        age = self._moment - card.entry.created
        shares = {
            "tag": any(self.names(tag) or self.names(tag.rpartition("/")[2]) for tag in card.entry.tags),
            "ref": any(map(self.names_file, card.labels.get("refs", ()))),
            "kind": self.names_kind(card.label("kind")),
            "branch": self._branch != "" and card.label("branch") == self._branch,
            "recent": 1 if age < 7 * _DAY else 0.5 if age < 30 * _DAY else 0,
            "importance": card.importance,
            "confidence": card.confidence,
        }
        return {name: WORTH[name] * share for name, share in shares.items() if share}

    def names(self, label: str) -> bool:
        return bool(terms := _terms(label)) and terms <= self._terms

    def names_kind(self, kind: str) -> bool:
        return self.names(kind) or self.names(_OTHER_NAMES.get(kind, ""))

    def names_file(self, ref: str) -> bool:
        ref = ref.removeprefix("./")
        return ref in self._paths or ("." in ref and posixpath.basename(ref) in self._paths)


def score_of(relevance: float, bonuses: Iterable[float]) -> float:
    """Combines a relevance and its bonuses into a score from 0 to 1."""
    return (relevance + sum(bonuses)) / (1 + sum(WORTH.values()))
