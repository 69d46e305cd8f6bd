"""Keeping a query off the network.

The engine follows `SERVICE` with an HTTP request, cannot be told not to, and needs no space around a keyword. So it is
never given those seven letters. Where they are data or part of a name, they are respelled to mean the same, and a
query that still has them is refused. A mistake in reading the query can thus cost a syntax error, but not a request.
"""

import re

from vault_memory.errors import InvalidQuery
from vault_memory.memory.graph.terms import PREFIXES

_WORD = re.compile("(ser)(v)(ice)", re.IGNORECASE)
_IRI = r"<(?:[^<>\"{}|^`\\\x00-\x20]|\\[uU])*>"
_LETTER = r"[\w\u00b7\u0300-\u036f]"
_LOCAL = rf"(?:{_LETTER}|[:%-]|\\.)"
_LABEL = rf"(?:[^\W\d](?:\.*(?:{_LETTER}|-))*+)?"
_TOKEN = re.compile(
    rf"""(?P<comment>\#[^\r\n]*)
    |(?P<quoted>'''(?:[^\\]|\\.)*?'''|\"\"\"(?:[^\\]|\\.)*?\"\"\"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|{_IRI})
    |(?P<variable>[?$]{_LETTER}+)
    |(?P<declaration>(?i:PREFIX)\s*(?P<declared>{_LABEL}):\s*(?P<namespace>{_IRI}))
    |(?P<name>(?P<label>{_LABEL}):(?P<local>(?:{_LOCAL}(?:\.*{_LOCAL})*)?))
    |\w+""",
    re.VERBOSE | re.DOTALL,
)


class OfflineQuery:
    """A query whose `text` is safe to give the engine. Making one raises InvalidQuery if it uses `SERVICE`."""

    def __init__(self, query: str) -> None:
        self._namespaces = dict(PREFIXES)
        # Longer than any in the query, so that two names never become one.
        self._gap = "_" * (1 + max(map(len, re.findall("_+", query)), default=0))
        self.text = _TOKEN.sub(self._respelled, query) if _WORD.search(query) else query
        if _WORD.search(self.text):
            raise InvalidQuery("SERVICE is not allowed, because a query never uses the network. Remove that clause.")

    def variable(self, name: str) -> str:
        """Returns the name of one of the engine's variables as the user's query spelled it."""
        return re.sub(f"(?i)(?<=ser){self._gap}(?=vice)", "", name)

    def _respelled(self, token: re.Match[str]) -> str:
        match token.lastgroup:
            case "comment":
                return ""
            case "quoted":
                return _escaped(token[0])
            case "variable":
                return self._renamed(token[0])
            case "declaration":
                self._namespaces[token["declared"]] = token["namespace"][1:-1]
                return f"PREFIX {self._renamed(token['declared'])}: {_escaped(token['namespace'])}"
            case "name" if token["label"] == "_":
                return self._renamed(token[0])
            case "name" if token["label"] in self._namespaces:
                if not _WORD.search(token["local"]):
                    return self._renamed(token[0])
                local = token["local"].replace("\\", "")
                return _escaped(f"<{self._namespaces[token['label']]}{local}>")
        return token[0]

    def _renamed(self, name: str) -> str:
        return _WORD.sub(rf"\1{self._gap}\2\3", name)


def _escaped(text: str) -> str:
    """Hides the word `service` behind a Unicode escape, which the engine expands only in strings and IRIs."""
    return _WORD.sub(lambda word: f"{word[1]}\\u{ord(word[2]):04X}{word[3]}", text)
