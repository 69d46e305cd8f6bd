"""basic-memory's notes, which link to one another by title or permalink, and not by file name."""

import re
from collections.abc import Mapping

from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless, lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import aliases_of
from vault_memory.notes.links.relink import Edits, apply_edits, label_edit, links_in
from vault_memory.notes.links.spelling import fits_wikilink
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.properties.stated import Stated
from vault_memory.notes.structure import scan_blocks

_SCHEME = "memory://"
_OBSERVATION = re.compile(r"^- \[\w[\w -]+\] ", re.MULTILINE)
_ADDRESS = re.compile(
    r"`[^`]*`|"
    r"(?:\[(?P<label>[^][|\n]*)\]\(|(?<![\w\[(]))memory://(?P<target>[\w/.-]*\w)(?(label)\)|(?![\w/.-]*\*))"
)


def names_of(text: str) -> list[str]:
    """The permalink, if any, and the title of a note of basic-memory's. Those alone could be a web site's."""
    stated = Stated((document := parse_document(text)).properties)
    names = [stated.text("permalink"), stated.text("title")]
    return names if (all(names) and stated.text("type")) or (names[1] and _OBSERVATION.search(document.body)) else []


class BasicMemory:
    """One folder of notes."""

    def __init__(self, names: Mapping[NotePath, list[str]]) -> None:
        """`names` has the `names_of` each file."""
        self._files = {_key(file.rpartition(".")[0]): file for file in names}
        for which in (1, 0):
            self._files |= {_key(own[which]): file for file, own in reversed(list(names.items())) if own and own[which]}

    def converted(self, file: NotePath, text: str) -> str:
        """Its links name files, and keep their words. Its own permalink and title become aliases, for later links."""
        edits: Edits = {}
        for found in links_in(text):
            target = self._target(found.link.target) if found.link.style == "wiki" and not found.holder else None
            if target and caseless(found.link.target) not in (caseless(target), caseless(target.rpartition("/")[2])):
                edits[found.span] = target
                edits.update(filter(None, [label_edit(text, found, target, found.link.fragment)]))
        document = parse_document(text := apply_edits(text, edits))
        if _SCHEME in document.body:
            text = document.head + self._with_addresses_linked(document.body)
        aliases = aliases_of(document)
        new = [name for name in dict.fromkeys(names_of(text)) if name not in ("", file.name, *aliases)]
        return set_properties(text, {"aliases": [*aliases, *new]}) if new else text

    def _with_addresses_linked(self, body: str) -> str:
        blocks = (block for block in scan_blocks(body).blocks if block.kind == "code")
        code = {line for block in blocks for line in range(block.line, block.end_line)}

        def linked(found: re.Match[str]) -> str:
            target = found["target"] and self._target(found["target"])
            return f"[[{target}|{found['label'] or found['target']}]]" if target else found[0]

        return "".join(line if at in code else _ADDRESS.sub(linked, line) for at, line in enumerate(lines_of(body)))

    def _target(self, name: str) -> str | None:
        key = _key(name.removeprefix(_SCHEME).removesuffix(".md"))
        # An address may start with the project's name.
        file = self._files.get(key) or self._files.get(key.partition("/")[2])
        return file.removesuffix(".md") if file and fits_wikilink(file) else None


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", caseless(name.strip()))
