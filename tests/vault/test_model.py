"""Our operations, other programs' changes and restarts in any order, against a model of which note is which.

`MODEL_SEEDS=100` makes it a long run.
"""

import os
import random
import shutil
from itertools import count, groupby

import pytest

from tests.harness import OpenVault, eventually, files_in, refused
from tests.skips import WINDOWS
from tests.vault.model import Model
from vault_memory.system.holds import patiently

SEEDS = range(int(os.environ.get("MODEL_SEEDS", "3")))
STEPS = 60
NAMES = ("a", "b", "d/a", "d/c", "e/a")
"""So few that notes keep taking one another's places."""
WORDS = ("ash", "salt", "clay")


class Machine:
    def __init__(self, root, seed):
        self.root, self.model, self.pick, self._numbers = root, Model(), random.Random(seed), count()
        self.vault, self.log = OpenVault(root).settled(), []
        self._handed_out = {}
        """The note and text of every version that a path has ever been seen with."""

    def line(self):
        return f"{self.pick.choice(WORDS)} {' '.join(f'w{next(self._numbers)}' for _ in range(3))}\n"

    def fresh(self):
        return "".join(self.line() for _ in range(3))

    def taken(self):
        return self.pick.choice(sorted(self.model.present))

    def free(self):
        return self.pick.choice([name for name in NAMES if name not in self.model.present])

    def step(self):
        kinds = [self.operate] * 4 + [self.change_outside] * 4 + [self.restore, self.revert, self.erase]
        kinds += [self.write_from_any_version, *[self.write_late] * (not WINDOWS), self.restart]
        if len(self.model.present) < 2 or len(self.model.present) == len(NAMES):
            kinds = [self.operate]
        self.log.append((kind := self.pick.choice(kinds)).__name__)
        kind()

    def operate(self):
        """One operation or a batch of them, perhaps undone, and that perhaps undone again."""
        states = [self.model.snapshot()]
        steps = [self._operation() for _ in range(self.pick.choice((1, 1, 2, 6)))]
        self.log.append(steps)
        if len(steps) == 1:
            result = self.vault.call(f"memory_{steps[0].pop('op')}", **steps[0])
            results = [result]
        else:
            results = (result := self.vault.batch(steps))["results"]
        if results[-1].get("version"):
            assert results[-1]["version"] == self.vault.read(results[-1]["path"])["version"]
        while self.pick.random() < 0.35 and "changeId" in result:
            self.log.append("undo")
            self.agrees()
            states.append(self.model.snapshot())
            result = self.vault.undo(change_id=result["changeId"])
            self.model.go_back_to(states[-2])

    def _operation(self):
        model = self.model
        kinds = ["create"] * (len(model.present) < len(NAMES)) * 2 + ["replace", "append", "delete"] * bool(
            model.present
        )
        kind = self.pick.choice(kinds + ["move"] * (0 < len(model.present) < len(NAMES)) * 2)
        path = self.free() if kind == "create" else self.taken()
        if kind == "move":
            model.move(path, to := self.free())
            return {"op": "move", "path": f"/{path}", "to": f"/{to}"}
        if kind == "delete":
            model.remove(path, to_trash=True)
            return {"op": "delete", "path": f"/{path}"}
        text = self.line() if kind == "append" else self.fresh()
        model.write(path, model.text(path) * (kind == "append") + text)
        return {"op": "write", "path": f"/{path}", "content": text, "mergeStrategy": kind.replace("create", "replace")}

    def write_from_any_version(self):
        """A version that was read at this path, however long ago, never leads into another note."""
        path = self.taken()
        version = self.pick.choice([number for place, number in self._handed_out if place == path])
        (note, text), more = self._handed_out[path, version], self.line()
        if note is not self.model.present[path]:
            with refused("CONFLICT", "Another note"):
                self.vault.write(f"/{path}", text + more, merge_strategy="merge", base_version=version)
        elif text == note.text:
            self.vault.write(f"/{path}", text + more, merge_strategy="merge", base_version=version)
            self.model.write(path, text + more)

    def write_late(self):
        path, ours, late = self.taken(), self.line(), self.line()
        with (self.root / f"{path}.md").open("a", newline="") as other:
            self.vault.write(f"/{path}", ours, merge_strategy="append")
            self.model.write(path, self.model.text(path) + ours)
            if self.pick.random() < 0.5:
                self.vault.move(f"/{path}", f"/{(to := self.free())}")
                self.model.move(path, path := to)
            other.write(late)
        self.model.write(path, self.model.text(path) + late)
        eventually(lambda: self.vault.read(f"/{path}")["content"] == self.model.text(path))

    def erase(self):
        if self.model.known(path := self.pick.choice(NAMES)):
            self.vault.delete(f"/{path}", permanent=True)
            self.model.erase(path)

    def restore(self):
        if not (items := self.vault.list(trash=True, limit=200)["documents"]):
            return
        item, to = self.pick.choice(items), self.free()
        is_named = self.pick.random() < 0.5
        item = item if is_named else next(other for other in items if other["path"] == item["path"])
        text = (self.root / ".trash" / item["trashedAs"]).read_text()
        self.vault.restore(item["path"], to=f"/{to}", trashed_as=item["trashedAs"] if is_named else None)
        self.model.place(next(note for note in self.model.trash if note.text == text), to)

    def revert(self):
        if note := self.model.known(path := self.pick.choice(NAMES)):
            version = self.pick.choice(self.vault.history(f"/{path}")["versions"])["version"]
            text = self.vault.read(f"/{path}", version=version)["content"]
            self.vault.restore(f"/{path}", version=version)
            self.model.place(note, path)
            self.model.write(path, text)

    def change_outside(self):
        if is_stopped := self.pick.random() < 0.4:
            self.vault.close()
        kinds = (self._edit, self._rewrite, self._create, self._unlink, self._trash, self._swap, *[self._rename] * 4)
        self.log.append(((kind := self.pick.choice(kinds)).__name__, path := self.taken(), is_stopped))
        kind(path)
        if is_stopped:
            self.vault = OpenVault(self.root).settled()

    def _file(self, path):
        (file := self.root / f"{path}.md").parent.mkdir(exist_ok=True)
        return file

    def _save(self, path, text):
        """As an editor that renames a new file over the old one."""
        (staged := self.root / ".staged").write_bytes(text.encode())
        patiently(lambda: staged.replace(self._file(path)))
        self.model.write(path, text)

    def _edit(self, path):
        if self.pick.random() < 0.5:
            self._save(path, self.model.text(path) + self.line())
            return
        with self._file(path).open("a", newline="") as file:
            file.write(more := self.line())
        self.model.write(path, self.model.text(path) + more)

    def _rewrite(self, path):
        self._save(path, self.fresh())

    def _create(self, _):
        self._save(self.free(), self.fresh())

    def _unlink(self, path):
        self._file(path).unlink()
        self.model.remove(path, to_trash=False)

    def _trash(self, path):
        """As Obsidian does."""
        (self.root / ".trash").mkdir(exist_ok=True)
        self._file(path).rename(self.root / f".trash/{path.rpartition('/')[2]} {next(self._numbers)}.md")
        self.model.remove(path, to_trash=True)

    def _rename(self, path):
        self._file(path).rename(self._file(to := self.free()))
        self.model.move(path, to)
        self.log.append((to, then := self.pick.choice(("", "edit", "new"))))
        if then:
            self._edit(to) if then == "edit" else self._save(path, self.fresh())

    def _swap(self, path):
        other = self.pick.choice(sorted(self.model.present.keys() - {path}))
        for old, new in ((path, "between"), (other, path), ("between", other)):
            self._file(old).rename(self._file(new))
            self.model.move(old, new)

    def restart(self):
        if (cache := self.pick.choice(("kept", "deleted", "rebuilt"))) == "rebuilt":
            self.vault.reindex()
        self.vault.close()
        if cache == "deleted":
            shutil.rmtree(self.vault.vault.checkout.cache)
        self.vault = OpenVault(self.root).settled()

    def agrees(self):
        vault, model = self.vault, self.model
        texts = {path: model.text(path) for path in sorted(model.present)}
        assert files_in(self.root) == {f"{path}.md": text.encode() for path, text in texts.items()}
        # Half of the time a reader comes upon another program's change before the watcher does.
        if self.pick.random() < 0.5:
            vault.doctor()
        for path in self.pick.sample(NAMES, len(NAMES)) if self.pick.random() < 0.5 else ():
            self._read(path)
        vault.doctor()
        assert vault.everything() == [f"/{path}" for path in texts]
        for word in WORDS:
            assert sorted(vault.find(word)) == [f"/{path}" for path, text in texts.items() if word in text]
        for path in NAMES:
            self._read(path)
            self._history_agrees(path, model.known(path))
        self._trash_agrees()
        assert vault.journal_verify()["ok"]

    def _read(self, path):
        if note := self.model.present.get(path):
            version = self.vault.read(f"/{path}")["version"]
            assert self._handed_out.setdefault((path, version), (note, note.text)) == (note, note.text)
        else:
            with refused("NOT_FOUND"):
                self.vault.read(f"/{path}")

    def _history_agrees(self, path, note):
        if note is None:
            with refused("NOT_FOUND"):
                self.vault.history(f"/{path}")
            return
        numbers = [version["version"] for version in self.vault.history(f"/{path}")["versions"]]
        texts = (self.vault.read(f"/{path}", version=number)["content"] for number in numbers[::-1])
        # A note that arrives where its number is taken gets the next, with the same text.
        assert [text for text, _ in groupby(texts)] == note.texts

    def _trash_agrees(self):
        items = self.vault.list(trash=True, limit=200)["documents"]
        found = [(item["path"][1:], (self.root / ".trash" / item["trashedAs"]).read_text()) for item in items]
        assert sorted(found) == sorted((note.path, note.text) for note in self.model.trash)
        for path in NAMES:
            in_order = [(note.path, note.text) for note in self.model.trash[::-1] if note.path == path]
            assert [one for one in found if one[0] == path] == in_order


@pytest.mark.parametrize("seed", SEEDS)
def test_every_version_and_trashed_copy_belongs_to_the_right_note(root, monkeypatch, seed):
    # The model has no clock, so a deletion that has been noticed is one, however soon the path is taken again.
    monkeypatch.setattr("vault_memory.vault.history.observer._SAVE_GAP", 0)
    machine = Machine(root, seed)
    try:
        for _ in range(STEPS):
            machine.step()
            machine.agrees()
    finally:
        machine.vault.close()
        print(*machine.log[-12:], sep="\n")
