"""The union of two bodies that have no known ancestor."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from itertools import groupby

from vault_memory.errors import TooLarge
from vault_memory.notes.endings import on_fresh_line, with_newline
from vault_memory.notes.merge.outline import Outline, Piece, indent_of, outline

# A section's depth is its heading's level, and its blocks lie deeper than any.
_BLOCK_DEPTH = 7


def union(current: str, incoming: str, newline: str = "\n", *, strict: bool = False) -> str:
    """`current` plus whatever `incoming` has and it lacks, each part under its heading and beside its neighbours.

    Lines are only ever added, and doing it again changes nothing. Code, maths and HTML blocks are never split.
    If placing the parts would change how the rest reads (an unclosed fence, say), `incoming` is appended whole.
    So it may be if either is past the parser's limits, where `strict` raises `TooLarge` instead.
    """
    wanted, held = with_newline(incoming).strip("\n"), "\n" + with_newline(current).rstrip("\n")
    if not wanted.strip() or held.endswith("\n" + wanted):
        return current
    incoming = with_newline(incoming, newline)
    if not current.strip():
        return on_fresh_line(current, newline) + incoming
    ours, theirs = outline(current), outline(on_fresh_line(incoming, newline))
    if (at := held.find(f"\n{wanted}\n")) >= 0 and not _is_in_code(ours.root, held.count("\n", 0, at)):
        return current
    if strict and not (ours.is_whole and theirs.is_whole):
        raise TooLarge("There are too many lines or blocks to merge by heading. Append, or merge from a baseVersion.")
    if title := _missing_title(ours.root, theirs.root):
        current = "".join(theirs.lines[title.start : title.own_end]) + newline * bool(ours.lines[0].strip()) + current
        ours = outline(current)
    plan = _Plan(ours, theirs, newline)
    if not plan.insertions:
        return current
    merged = plan.apply()
    result = outline(merged)
    if _Plan(result, theirs, newline).insertions or _Plan(result, ours, newline).insertions:
        return on_fresh_line(current, newline) + newline + incoming
    return merged


class _Plan:
    """The lines of `theirs` to insert into `ours`, as (position, depth, lines)."""

    def __init__(self, ours: Outline, theirs: Outline, newline: str) -> None:
        self.insertions: list[tuple[int, int, list[str]]] = []
        self._ours, self._theirs, self._newline = ours.lines, theirs.lines, newline
        self._parents = {child: parent for parent in ours.root.sections() for child in parent.subsections}
        self._unused: defaultdict[str, list[Piece]] = defaultdict(list)
        for section in ours.root.sections():
            self._unused[section.key].append(section)
        if theirs.root.children:
            self._blocks(_home(ours.root, theirs.root), theirs.root, _BLOCK_DEPTH)
        self._sections(ours.root, theirs.root)

    def apply(self) -> str:
        parts, done = [], 0
        # At one position, what continues the innermost piece comes first.
        for position, _, lines in sorted(self.insertions, key=lambda insertion: (insertion[0], -insertion[1])):
            parts += [on_fresh_line("".join(self._ours[done:position]), self._newline), *lines]
            done = position
        return "".join([*parts, *self._ours[done:]])

    def _sections(self, ours: Piece, theirs: Piece) -> None:
        if not theirs.subsections:
            return
        matches = _pair(ours.subsections, theirs.subsections)
        for match in matches.values():
            self._claim(match.key, match.start, match.end)
        for section in theirs.subsections:
            if section not in matches and (deeper := self._claim(section.key, ours.own_end, ours.end)):
                matches[section] = deeper
        for previous, run, following in _runs(theirs.subsections, matches):
            lines = self._theirs[run[0].start : run[-1].end]
            if following and following.level == run[-1].level:
                self.insertions.append((following.start, -1, [*lines, self._newline]))
                continue
            parent = self._parents[previous] if previous and previous.level == run[0].level else ours
            self._insert(parent.end, parent.level, [self._newline, *lines], spaced=True)
        for section, match in matches.items():
            self._blocks(match, section, _BLOCK_DEPTH)
            self._sections(match, section)

    def _claim(self, key: str, start: int, end: int) -> Piece | None:
        """Take the first unmatched section with that heading that starts in the given lines."""
        unused = self._unused[key]
        index = bisect_left(unused, start, key=lambda section: section.start)
        return unused.pop(index) if index < len(unused) and unused[index].start < end else None

    def _blocks(self, ours: Piece, theirs: Piece, depth: int) -> None:
        siblings = ours.children
        if self._ours[ours.own_end : _own_blocks_end(ours)] == self._theirs[theirs.own_end : _own_blocks_end(theirs)]:
            return
        matches = _pair(siblings, theirs.children)
        _pair_fragments(siblings, theirs.children, matches)
        for piece, match in matches.items():
            if piece.children:
                self._blocks(match, piece, depth + 1)
        places = {piece: index for index, piece in enumerate(siblings)}
        matched = set(matches.values())
        for previous, run, following in _runs(theirs.children, matches):
            index = places[following] if following else len(siblings)
            items = next((count for count, piece in enumerate(run) if piece.kind != "item"), len(run))
            if items and (home := _list_end(siblings, places[previous] if previous else None, index, matched)):
                self._place(ours, home, run[:items], depth)
                del run[:items]
            if run and run[-1].kind != "item" and following and following.kind == "item":
                while index and siblings[index - 1].kind == "item" and siblings[index - 1] not in matched:
                    index -= 1
            if run:
                self._place(ours, index, run, depth)

    def _place(self, parent: Piece, index: int, run: list[Piece], depth: int) -> None:
        """Insert `run` before the child of `parent` at `index`."""
        siblings, blank = parent.children, [self._newline]
        before = siblings[index - 1] if index else None
        after = siblings[index] if index < len(siblings) else None
        lines = self._theirs[run[0].start : run[-1].end]
        neighbour = before or after
        if neighbour and all(piece.kind == "item" for piece in (neighbour, *run)):
            old, new = indent_of(lines[0]), indent_of(self._ours[neighbour.start])
            lines = [new + line[len(old) :] if line.strip() and line.startswith(old) else line for line in lines]
        if before is None and after is not None:
            self.insertions.append((after.start, depth, lines if _adjoin(run[-1], after) else lines + blank))
            return
        if before is None:
            gap = parent.own_end > 0 and (not self._theirs[run[0].start - 1].strip() if run[0].start else True)
        else:
            is_loose = index > 1 and siblings[index - 2].kind == "item" and siblings[index - 2].end < before.start
            gap = run[0].kind != "line" and (is_loose or not _adjoin(before, run[0]))
        spaced = not _adjoin(run[-1], after) if after else parent.kind == "section"
        self._insert(before.end if before else parent.own_end, depth, blank + lines if gap else lines, spaced=spaced)

    def _insert(self, position: int, depth: int, lines: list[str], *, spaced: bool) -> None:
        if spaced and position < len(self._ours) and self._ours[position].strip():
            lines = [*lines, self._newline]
        self.insertions.append((position, depth, lines))


def _own_blocks_end(piece: Piece) -> int:
    return piece.children[-1].end if piece.children else piece.own_end


def _is_in_code(root: Piece, line: int) -> bool:
    pieces = (piece for section in root.sections() for piece in section.children)
    return any(piece.kind == "whole" and piece.start < line < piece.end for piece in pieces)


def _missing_title(ours: Piece, theirs: Piece) -> Piece | None:
    """Their opening level-one heading, if we have none and it stands over some of what we have."""
    if theirs.children or not theirs.subsections or theirs.subsections[0].level != 1:
        return None
    title = theirs.subsections[0]
    keys = {piece.key for piece in (*ours.children, *ours.subsections)}
    is_shared = any(piece.key in keys for piece in (*title.children, *title.subsections))
    return title if is_shared and all(section.level > 1 for section in ours.subsections) else None


def _home(ours: Piece, theirs: Piece) -> Piece:
    """Where text above their first heading belongs: the section sharing most of it, else the top, below a title."""
    named = {section.key for section in theirs.sections()}
    homes = [ours, *(section for section in ours.sections() if section.key not in named)]
    if not ours.children and homes[1:2] == ours.subsections[:1] and homes[1:] and homes[1].level == 1:
        del homes[0]
    keys = {piece.key for piece in theirs.children}
    return max(homes, key=lambda section: len(keys & {piece.key for piece in section.children}))


def _pair(ours: list[Piece], theirs: list[Piece]) -> dict[Piece, Piece]:
    """Their pieces mapped to ours, one to one: identical ones first, then those that begin alike."""
    matches: dict[Piece, Piece] = {}
    identities: list[Callable[[Piece], Hashable]] = [Piece.signature, lambda piece: piece.key]
    for identity in identities:
        if len(matches) == min(len(ours), len(theirs)):
            break
        taken = set(matches.values())
        unused: defaultdict[Hashable, deque[Piece]] = defaultdict(deque)
        for piece in ours:
            if piece not in taken:
                unused[identity(piece)].append(piece)
        for piece in theirs:
            if piece not in matches and (candidates := unused.get(identity(piece))):
                matches[piece] = candidates.popleft()
    return matches


def _pair_fragments(ours: list[Piece], theirs: list[Piece], matches: dict[Piece, Piece]) -> None:
    """Also match text that starts in the middle of one of our paragraphs, and rows sent without their table's head."""
    taken = set(matches.values())
    free = [piece for piece in ours if piece.kind in ("text", "table") and piece not in taken]
    holders = {line.key: piece for piece in free for line in piece.children[piece.kind == "text" :]}
    last_table = next((piece for piece in reversed(free) if piece.kind == "table"), None)
    for piece in theirs:
        if piece.kind == "text" and piece not in matches:
            are_rows = all(line.key.startswith("|") for line in piece.children)
            holder = holders.get(piece.children[0].key) or (last_table if are_rows else None)
            if holder and holder not in taken:
                matches[piece] = holder
                taken.add(holder)


def _runs(theirs: list[Piece], matches: dict[Piece, Piece]) -> list[tuple[Piece | None, list[Piece], Piece | None]]:
    """Each run of their unmatched pieces, between our matches for the pieces on either side of it."""
    groups = [list(group) for _, group in groupby(theirs, matches.__contains__)]
    return [
        (
            matches[groups[index - 1][-1]] if index else None,
            group,
            matches[groups[index + 1][0]] if index + 1 < len(groups) else None,
        )
        for index, group in enumerate(groups)
        if group[0] not in matches
    ]


def _list_end(siblings: list[Piece], previous: int | None, limit: int, matched: set[Piece]) -> int | None:
    """The index just past the list that new items continue: the one at `previous`, else the last before `limit`."""
    if previous is not None and siblings[previous].kind == "item":
        index = previous + 1
        while index < len(siblings) and siblings[index].kind == "item" and siblings[index] not in matched:
            index += 1
        return index
    if limit < len(siblings) and siblings[limit].kind == "item":
        return None
    while limit and siblings[limit - 1] not in matched:
        if siblings[limit - 1].kind == "item":
            return limit
        limit -= 1
    return None


def _adjoin(first: Piece, second: Piece) -> bool:
    """Whether two pieces follow each other without a blank line."""
    return first.kind == second.kind and first.kind in ("item", "line")
