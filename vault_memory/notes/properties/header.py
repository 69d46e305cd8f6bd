"""Finding a note's frontmatter."""

import re
from dataclasses import dataclass
from functools import lru_cache

from frontmatter.default_handlers import YAMLHandler

from vault_memory.errors import InvalidArgument, TooLarge, VaultError
from vault_memory.model.limits import FRONTMATTER_BYTES
from vault_memory.model.text import lines_of
from vault_memory.notes.properties.yaml_reader import Node, NodeLoader, YamlProblem

BOM = "\ufeff"

# The library's own boundary also takes longer rules and swallows the blank lines after a fence.
_FENCE = re.compile(r"---(?<![^\r\n]---)[ \t]*(?:\r\n|\r|\n|\Z)")
_HANDLER = YAMLHandler(fm_boundary=_FENCE)
_PROPERTY_LINE = re.compile(r"""(?<![^\r\n])[ \t{]*+["']?\w[^:\r\n]{0,80}:(?:\s|(?<=":))""")


@dataclass(frozen=True)
class Header:
    """Frontmatter as written: `opening + source + closing`. `root` is None if it is empty or has an `error`."""

    opening: str
    source: str
    closing: str
    root: Node | None = None
    error: VaultError | None = None

    @property
    def text(self) -> str:
        return self.opening + self.source + self.closing


def find_header(text: str) -> Header | None:
    """The header that opens `text`, byte-order mark aside. Prose or a list between two rules is not one."""
    text = text.removeprefix(BOM)
    if not _HANDLER.detect(text):
        return None
    fences = _FENCE.finditer(text)
    opening, closing = next(fences), next(fences, None)
    if closing is None:
        return None
    source = text[opening.end() : closing.start()]
    try:
        root = read_yaml(source)
    except YamlProblem as problem:
        if not _PROPERTY_LINE.search(source):
            return None
        return Header(opening[0], source, closing[0], error=_error(source, problem))
    if root is not None and not isinstance(root.value, dict):
        return None
    return Header(opening[0], source, closing[0], root)


# One write reads the same header several times. Nothing may change what this returns.
@lru_cache(4)
def read_yaml(source: str) -> Node | None:
    """The value of a header's source, or None if it holds none. Raises `YamlProblem`."""
    if len(source) > FRONTMATTER_BYTES or len(source.encode()) > FRONTMATTER_BYTES:
        reason = f"it is larger than {FRONTMATTER_BYTES // 1024} KB"
        raise YamlProblem(0, reason, "Move long values into the body", too_large=True)
    if source.startswith(BOM):
        # The parser would skip it without counting it, and every span would be off by one.
        raise YamlProblem(0, "it holds a byte-order mark", "Delete that character")
    root: Node | None = _HANDLER.load(source, Loader=NodeLoader)
    return root


def _error(source: str, problem: YamlProblem) -> VaultError:
    line = 1 + max(1, len(lines_of(source[: problem.index + 1])))
    kind = TooLarge if problem.too_large else InvalidArgument
    message = f"The frontmatter cannot be read at line {line}: {problem.reason}. {problem.fix}."
    return kind(message, details={"line": line})
