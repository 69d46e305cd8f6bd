"""Seeded calls that change a vault in every way that it can be changed."""

import base64
import os
from itertools import count
from typing import NamedTuple

from tests.harness import git, write_files
from tests.steps import delete, edit, move, write


class Action(NamedTuple):
    kind: str
    operation: str | None
    """None opens the vault."""
    arguments: dict
    is_planned: bool = True
    """False if it writes single files. History takes those for another program's unless it was told at once."""


class Workload:
    """Each kind of change is a method that yields its actions. It may look at what the earlier ones have left."""

    def __init__(self, disk, random):
        self._disk, self._root, self._random, self._numbers = disk, disk.root, random, count()
        self.last_result = None
        names = [f"{folder}{self._word()}.md" for folder in ("", "", "a/", "a/", "a/b/", "c/", "c/", "d/")]
        write_files(self._root, {name: self._text(random.sample(names, 2)) for name in names})
        write_files(self._root, {"a/picture.png": random.randbytes(64)})

    def _word(self):
        return f"{self._random.choice(['kiln', 'glaze', 'slip', 'wheel', 'clay'])}{next(self._numbers)}"

    def _text(self, linked=()):
        words = (" ".join(self._word() for _ in range(3)) for _ in range(self._random.randint(2, 4)))
        return "\n\n".join([*words, *(f"[[{name.removesuffix('.md')}]]" for name in linked)]) + "\n"

    def _notes(self):
        found = (path.relative_to(self._root) for path in self._root.rglob("*.md") if not path.is_symlink())
        return sorted(
            f"/{path}" for path in found if not path.parts[0].startswith(".") and "sessions" not in path.parts
        )

    def _note(self):
        return self._random.choice(self._notes())

    def _folders(self):
        return sorted({os.path.dirname(note) for note in self._notes() if not note.startswith("/private/")} - {"/"})

    def _new_path(self, new_folders=None):
        depth = self._random.choice([0, 0, 1, 2]) if new_folders is None else new_folders
        return "/".join([self._random.choice(["", *self._folders()]), *(self._word() for _ in range(depth + 1))])

    def _write(self, kind, path, header=""):
        text = header + self._text([self._note()[1:]])
        return Action(kind, "memory_write", {"path": path, "content": text}, is_planned=False)

    def _undo(self):
        return Action("undo", "memory_undo", {"changeId": self.last_result["changeId"]})

    def new_note(self):
        yield self._write("new note", self._new_path(0))

    def new_folders(self):
        yield self._write("new folders", self._new_path(2))
        yield self._undo()

    def edit(self):
        yield self._write("edit", self._note())

    def private_note(self):
        yield self._write("private note", f"/private/{self._word()}/{self._word()}")

    def attachment(self):
        path, data = f"{self._new_path()}.png", base64.b64encode(self._random.randbytes(9000)).decode()
        yield Action("attachment", "memory_attach", {"path": path, "data": data}, is_planned=False)
        yield Action("move", "memory_move", {"path": path, "to": (to := f"{self._new_path()}.png")})
        yield Action("trash", "memory_delete", {"path": to})

    def move(self):
        yield Action("move", "memory_move", {"path": self._note(), "to": self._new_path()})

    def folder_move(self):
        arguments = {"path": f"{self._random.choice(self._folders())}/", "to": f"/{self._word()}/{self._word()}"}
        yield Action("folder move", "memory_move", arguments)
        yield self._undo()

    def private_folder(self):
        if not (self._root / "private").exists():
            yield Action("folder made private", "memory_move", {"path": f"{self._folders()[0]}/", "to": "/private"})
        yield Action("folder made public", "memory_move", {"path": "/private/", "to": f"/{self._word()}"})

    def trash_and_restore(self):
        yield Action("trash", "memory_delete", {"path": (path := self._note())})
        yield Action("restore", "memory_restore", {"path": path, "to": self._random.choice([path, self._new_path()])})

    def erase(self):
        for state in self._random.sample(["present", "trashed"], 2):
            yield self._write("new note", path := self._new_path(1))
            if state == "trashed":
                yield Action("trash", "memory_delete", {"path": path})
            yield Action("erase", "memory_delete", {"path": path, "permanent": True})

    def batch(self):
        first, second, third, fourth, fifth = self._random.sample(self._notes(), 5)
        spare, moved = self._new_path(0), self._new_path(1)
        word = (self._root / third[1:]).read_text().split("\n\n")[1]
        parts = [
            [write(self._new_path(), self._text())],
            [write(fifth, self._text())],
            [move(first, spare), move(second, first), move(spare, second)],
            [move(third, moved), edit(moved, word, self._word())],
            [delete(fourth), write(fourth, self._text())],
        ]
        steps = [step for part in self._random.sample(parts, len(parts)) for step in part]
        yield Action("batch", "memory_batch", {"steps": steps})
        yield self._undo()

    def independent_steps(self):
        first, second = self._random.sample(self._notes(), 2)
        steps = [write(self._new_path(0), self._text()), write(first, self._text()), delete(second)]
        yield Action("batch", "memory_batch", {"steps": self._random.sample(steps, 3)})

    def long_batch(self):
        """It has more steps than the committer takes at once."""
        steps = [write(self._new_path(0), self._word()) for _ in range(55)]
        yield Action("long batch", "memory_batch", {"steps": steps})

    def session(self):
        yield Action("session", "session_start", {"sessionId": (name := self._word())}, is_planned=False)
        yield Action("session", "session_add", {"sessionId": name, "content": self._word()}, is_planned=False)

    def feedback(self):
        for path in (self._new_path(0), f"/private/{self._word()}"):
            yield self._write("new note", path, "---\ntype: memory\n---\n")
            for _ in range(2):
                yield Action("feedback", "memory_feedback", {"ids": [path], "helpful": True}, is_planned=False)

    def share(self):
        """Makes the vault a clone that is behind its remote. It must not be open yet."""
        root, remote, other = self._root, self._disk.remote, self._disk.top.parent / "teammate"
        git(root, "init", "--template=", "--bare", "-b", "main", remote)
        git(root, "init", "--template=", "-b", "main")
        git(root, "config", "user.name", "Ana"), git(root, "config", "user.email", "ana@example.invalid")
        git(root, "add", "."), git(root, "commit", "-m", "Start")
        git(root, "remote", "add", "origin", remote), git(root, "push", "-u", "origin", "main")
        git(root, "clone", remote, other)
        edited, moved, deleted = (other / note[1:] for note in self._random.sample(self._notes(), 3))
        edited.write_text(edited.read_text() + self._text())
        write_files(other, {f"{self._new_path(1)[1:]}.md": self._text(), "run.sh": "true\n"})
        (other / "run.sh").chmod(0o755)
        (other / "moved").mkdir()
        moved.rename(other / "moved" / moved.name), deleted.unlink()
        git(other, "add", "."), git(other, "commit", "-m", "Work"), git(other, "push")

    def sync(self):
        yield Action("sync", "memory_sync", {}, is_planned=False)


KINDS = ["new_note", "new_folders", "edit", "private_note", "attachment", "move", "folder_move", "private_folder"]
KINDS += ["trash_and_restore", "erase", "batch", "independent_steps", "session", "feedback"]
"""All but `sync` and `long_batch`, which get a vault to themselves."""
