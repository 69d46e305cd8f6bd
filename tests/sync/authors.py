"""People who change a shared vault at random. Each edit leaves a marker, which must stay with its note."""

import os
import posixpath
import random
import re
from collections import Counter, defaultdict
from itertools import count

from tests.harness import save_whole
from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.conflict_copies import is_conflict_copy, is_detached, original_named_by

MARKER, NOTE = re.compile(r"zq\d+x"), re.compile(r"id\d+x")
_LINK = re.compile(r"\[\[(.*?)]] means (\d+)")
_FOLDERS = ("", "", "jobs/", "jobs/old/", "people/")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_WEIGHTS = {"reword": 12, "append": 20, "insert": 10, "tag": 5, "link": 6, "create": 10, "move": 9, "swap": 5}
_WEIGHTS |= {"move_over": 2, "replace": 2, "delete": 5, "restore": 3, "settle": 4, "move_folder": 0.3, "memory": 6}
_IN_AN_EDITOR = {"reword", "append", "insert", "tag", "create", "move", "swap", "move_over", "delete"}


def notes_in(root):
    """By path, without the memories."""
    notes = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != "memory" and not name.startswith(".")]
        for file in (f"{folder}/{name}" for name in names if name.endswith(".md")):
            with open(file, encoding="utf-8") as opened:
                notes[file[len(str(root)) + 1 :].replace(os.sep, "/")] = opened.read()
    return notes


def _is_copy(path):
    return is_conflict_copy(NotePath(path))


class Authors:
    """A note's text holds its id. Half of the changes are made as an editor would, and half by operations."""

    def __init__(self, seed):
        self.pick, self._numbers = random.Random(seed), count()
        self.made = Counter()
        self.markers = {}
        """The ids in the note that each was written to."""
        self.removed = set()
        """The markers that someone has seen, and replaced or deleted for good."""
        self._trashed = set()
        self._seen_in, self._paths, self._first_paths = (defaultdict(set) for _ in range(3))
        """By id: the clones that have had it, its paths, and those from before it was shared."""
        self._linked = set()
        """The notes that links are made to. Only operations move them, and they are never deleted."""

    def _marker(self, ids):
        self.markers[marker := f"zq{next(self._numbers)}x"] = set(ids)
        return marker

    def _line(self, ids):
        words = ("".join(self.pick.choices(_SYLLABLES, k=3)) for _ in range(6))
        return f"- {' '.join(words)} {self._marker(ids)}\n"

    def new_note(self, path):
        self._first_paths[note := f"id{next(self._numbers)}x"].add(path)
        self._paths[note].add(path)
        if self.pick.random() < 0.2:
            self._linked.add(note)
        return f"---\ntags: [{self._marker([note])}]\n---\n# {note}\n" + "".join(self._line([note]) for _ in range(4))

    def _new_path(self, member, notes, *, is_unique):
        """Several people may pick one that is not unique."""
        name = f"n{next(self._numbers)}" if is_unique else f"common{self.pick.randrange(12)}"
        path = f"{self.pick.choice(_FOLDERS)}{name}.md"
        (member.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self._new_path(member, notes, is_unique=True) if path in notes else path

    def change(self, member, *, in_editor=False):
        """An editor's save needs none of the vault's locks, so it can come at any moment."""
        pick, notes = self.pick, self._look(member)
        kinds = {kind: weight for kind, weight in _WEIGHTS.items() if kind in _IN_AN_EDITOR or not in_editor}
        plain = [path for path in sorted(notes) if not _is_copy(path)]
        free = [path for path in plain if self._linked.isdisjoint(NOTE.findall(notes[path]))]
        [kind] = pick.choices(list(kinds), list(kinds.values())) if len(free) > 4 else ["create"]
        in_editor = kind in _IN_AN_EDITOR and (in_editor or pick.random() < 0.5)
        takes_any = kind in ("reword", "append", "insert", "tag", "link") or (
            kind in ("move", "swap") and not in_editor
        )
        # Some notes are far busier than others, so that people do meet in them.
        options = sorted(
            plain if takes_any else free, key=lambda path: (len(notes[path]) < 400, NOTE.findall(notes[path]))
        )
        chosen = pick.sample(options[: pick.choice((15, len(options)))], 2) if kind != "create" else []
        self.made[kind] += 1
        getattr(self, f"_{kind}", self._edit)(member, notes, *chosen, kind=kind, in_editor=in_editor)
        if kind.startswith(("move", "swap", "restore")):
            self._look(member)

    def _look(self, member):
        notes = notes_in(member.root)
        for path, text in notes.items():
            for note in NOTE.findall(text):
                self._seen_in[note].add(member.root), self._paths[note].add(path)
                self._first_paths[note].update([path] * (len(self._seen_in[note]) == 1))
        return notes

    def _may_be_one(self, note, others):
        """A new note becomes one with another that its author had not got yet, if the two are given one path."""
        pairs = (pair for other in others for pair in ((note, other), (other, note)))
        return not others or any(self._first_paths[new] & self._paths[other] for new, other in pairs)

    def _create(self, member, notes, *, kind, in_editor):
        path = self._new_path(member, notes, is_unique=True)
        save_whole(member.root / path, self.new_note(path)) if in_editor else member.write(path, self.new_note(path))

    def _edit(self, member, notes, path, _, *, kind, in_editor):
        lines, ids = notes[path].splitlines(keepends=True), NOTE.findall(notes[path])
        at = self.pick.choice([number for number, line in enumerate(lines) if line.startswith("- ")])
        if kind == "append" and not in_editor:
            member.write(path, self._line(ids), merge_strategy="append")
            return
        if kind == "reword":
            self.removed.update(MARKER.findall(lines[at]))
            lines[at] = self._line(ids)
        elif kind == "tag":
            lines[1] = lines[1].replace("]", f", {self._marker(ids)}]")
        else:
            lines.insert(at if kind == "insert" else len(lines), self._line(ids))
        save_whole(member.root / path, "".join(lines))

    def _link(self, member, notes, path, _, **__):
        targets = [
            (name, note)
            for name, text in sorted(notes.items())
            for note in self._linked.intersection(NOTE.findall(text))
        ]
        if targets := [target for target in sorted(targets) if not _is_copy(target[0])]:
            name, note = self.pick.choice(targets)
            line = f"- [[/{name[:-3]}]] means {note[2:-1]} {self._marker(NOTE.findall(notes[path]))}\n"
            member.write(path, line, merge_strategy="append")

    def _rename(self, member, path, to, in_editor):
        (member.root / path).rename(member.root / to) if in_editor else member.move(path, to)

    def _move(self, member, notes, path, _, *, kind, in_editor):
        self._rename(member, path, self._new_path(member, notes, is_unique=self.pick.random() < 0.7), in_editor)

    def _swap(self, member, notes, first, second, *, kind, in_editor):
        for path, to in ((first, spare := f"n{next(self._numbers)}.md"), (second, first), (spare, second)):
            self._rename(member, path, to, in_editor)

    def _delete(self, member, notes, path, _=None, *, kind, in_editor):
        (self.removed if in_editor else self._trashed).update(MARKER.findall(notes[path]))
        (member.root / path).unlink() if in_editor else member.delete(path)

    def _move_over(self, member, notes, path, other, *, kind, in_editor):
        self._delete(member, notes, path, kind=kind, in_editor=in_editor)
        self._rename(member, other, path, in_editor)

    def _replace(self, member, notes, path, _, **how):
        self._delete(member, notes, path, **how)
        member.write(path, self.new_note(path))

    def _restore(self, member, notes, *_, **__):
        here = set(NOTE.findall("".join(notes.values())))
        for item in member.list(trash=True, limit=8)["documents"]:
            file = member.root / ".trash" / item["trashedAs"]
            if not _is_copy(file.name) and (ids := NOTE.findall(file.read_text())) and here.isdisjoint(ids):
                is_taken = f"{item['path'][1:]}.md" in notes
                to = self._new_path(member, notes, is_unique=True) if is_taken else None
                member.restore(item["path"], to=to, trashed_as=item["trashedAs"])
                return

    def _settle(self, member, notes, *_, **how):
        if copies := sorted(filter(_is_copy, notes)):
            self._delete(member, notes, self.pick.choice(copies), **how)

    def _move_folder(self, member, notes, *_, **__):
        if folders := sorted({posixpath.dirname(path) for path in notes} - {""}):
            member.move(f"{self.pick.choice(folders)}/", f"f{next(self._numbers)}")

    def _memory(self, member, *_, **__):
        text = f"The {''.join(self.pick.choices(_SYLLABLES, k=4))} service listens on port {next(self._numbers)}."
        if (held := member.recall("*", limit=5)["memories"]) and self.pick.random() < 0.8:
            member.update(self.pick.choice(held)["id"], text=text)
        else:
            member.add(text, kind="fact")

    def check(self, roots):
        """The clones have all synced. Gives what it counted."""
        final = notes_in(roots[0])
        trashed = [file.read_text() for root in roots for file in (root / ".trash").rglob("*.md")]
        for path, text in (*final.items(), *(("the trash", text) for text in trashed)):
            ids = set(NOTE.findall(text))
            assert all(self._may_be_one(note, ids - {note}) for note in ids), (
                f"Several notes are mixed in {path}: {text}"
            )
            strays = [marker for marker in MARKER.findall(text) if self.markers[marker].isdisjoint(ids)]
            assert not strays, f"{strays} went to the wrong note, in {path}: {text}"
            assert "<<<<" not in text
        in_notes = set(MARKER.findall("".join(text for path, text in final.items() if not _is_copy(path))))
        in_copies = set(MARKER.findall("".join(final.values()))) - in_notes
        in_trash = (set(MARKER.findall("".join(trashed))) & self._trashed) - in_notes - in_copies
        lost = self.markers.keys() - self.removed - in_notes - in_copies - in_trash
        assert not lost, f"These edits are lost: {sorted(lost)}"
        return self.check_places(final) | {
            "markers in their notes": len(in_notes),
            "lines doubled": sum(len(found := MARKER.findall(text)) - len(set(found)) for text in final.values()),
            "notes that were begun twice": sum(len(set(NOTE.findall(text))) > 1 for text in final.values()),
            "in conflict copies": len(in_copies),
            "in the trash": len(in_trash),
        }

    def check_places(self, final):
        """Of the notes in a clone that has just synced. Gives what it counted."""
        places, links = defaultdict(list), 0
        for path in (path for path in final if not _is_copy(path)):
            for note in NOTE.findall(final[path]):
                places[note].append(path)
        for path, text in final.items():
            originals = [place for note in NOTE.findall(text) for place in places.get(note, ())]
            if is_detached(NotePath(path)):
                names = {NotePath(former).name for note in NOTE.findall(text) for former in self._paths[note]}
                assert original_named_by(NotePath(path)).name in names, f"{path} has a name that was never its own"
            elif _is_copy(path) and originals:
                assert original_named_by(NotePath(path)) in originals, f"{path} is a copy of {originals}"
            for target, note in _LINK.findall(text) if not _is_copy(path) else ():
                links += 1
                found = final.get(f"{target.lstrip('/')}.md", "")
                assert f"id{note}x" in found, f"In {path}, [[{target}]] should lead to {places[f'id{note}x']}"
        return {
            "links that lead to their notes": links,
            "conflict copies": sum(map(_is_copy, final)),
            "notes doubled": sum(len(set(one)) > 1 for one in places.values()),
        }
