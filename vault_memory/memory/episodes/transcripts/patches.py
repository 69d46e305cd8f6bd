"""The two ways in which Codex writes down a change to files."""

import re
from collections.abc import Iterator

from vault_memory.memory.episodes.transcripts.events import Changed
from vault_memory.memory.episodes.transcripts.lines import mapping, string

BEGIN = "*** Begin Patch"
_FILE = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*\n?", re.MULTILINE)
_MOST = 500


def requested_changes(patch: str) -> Iterator[Changed]:
    """Yields the changes in the text that `apply_patch` takes."""
    parts = _FILE.split(patch.partition(BEGIN)[2].partition("\n*** End Patch")[0], _MOST)
    for path, hunks in zip(parts[1::2], parts[2::2], strict=True):
        yield Changed(path.strip(), _edits(hunks))


def reported_changes(changes: object) -> Iterator[Changed]:
    """Yields the changes in the map from path to change that is logged once a patch is applied."""
    for path, given in list(mapping(changes).items())[:_MOST]:
        change = mapping(given)
        content, edits = string(change.get("content")), _edits(string(change.get("unified_diff")))
        whole = (content, "") if change.get("type") == "delete" else ("", content)
        yield Changed(path, (whole,) if content else edits)
        if moved := string(change.get("move_path")):
            yield Changed(moved)


def _edits(hunks: str) -> tuple[tuple[str, str], ...]:
    sides = ((_side(hunk, "-"), _side(hunk, "+")) for hunk in _HUNK.split(hunks, _MOST))
    return tuple((before, after) for before, after in sides if before != after)


def _side(hunk: str, mark: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.split("\n") if line.startswith((" ", mark)))
