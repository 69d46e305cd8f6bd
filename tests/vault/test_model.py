"""Operations, outside edits and restarts in any order, against a model. `MODEL_EXAMPLES=300` makes it a long run."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.harness import OpenVault, eventually, files_in, paths, refused

EXAMPLES = int(os.environ.get("MODEL_EXAMPLES", "3"))
NAMES = ("a", "b", "d/a", "d/c")
"""So few that notes keep taking one another's places."""
WORDS = ("ash", "salt", "clay")
names, words = st.sampled_from(NAMES), st.sampled_from(WORDS)


@dataclass(eq=False)
class Note:
    path: str
    texts: list = field(default_factory=list)


class Model:
    def __init__(self):
        self.present = {}
        self.departed = []
        """Trashed or removed, the latest last."""
        self.trash = []
        """Each file's former path, text and note, the latest last."""

    def known(self, path):
        return self.present.get(path) or next((note for note in self.departed[::-1] if note.path == path), None)

    def text(self, path):
        return self.present[path].texts[-1] if path in self.present else ""

    def place(self, note, path):
        self.departed = [other for other in self.departed if other is not note]
        note.path, self.present[path] = path, note

    def write(self, path, text):
        self.place(note := self.known(path) or Note(path), path)
        if note.texts[-1:] != [text]:
            note.texts.append(text)
        return len(note.texts)

    def move(self, path, to):
        self.place(self.present.pop(path), to)

    def remove(self, path):
        self.departed.append(note := self.present.pop(path))
        return note

    def restore(self, item, to):
        self.trash.remove(item)
        _, text, note = item
        if note in self.departed and note.texts[-1] == text:
            self.place(note, to)
        return self.write(to, text)

    def erase(self, path):
        if own := self.present.pop(path, None):
            self.trash = [item for item in self.trash if not (item[0] == path and item[2] is own)]
        else:
            self.trash = [item for item in self.trash if item[0] != path]
            self.departed = [note for note in self.departed if note.path != path]


class Machine(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        self.root, self.model, self.numbers = Path(tempfile.mkdtemp(dir=folder)), Model(), count()
        self.vault = OpenVault(self.root).settled()

    def teardown(self):
        self.vault.close()

    def fresh(self, word):
        return f"{word} {next(self.numbers)}\n"

    @initialize()
    def begin(self):
        for path, word in zip(NAMES, WORDS, strict=False):
            self.write(path, word, append=False)

    @rule(path=names, word=words, append=st.booleans())
    def write(self, path, word, append):
        result = self.vault.write(
            f"/{path}", text := self.fresh(word), merge_strategy="append" if append else "replace"
        )
        assert result["version"] == self.model.write(path, self.model.text(path) * append + text)

    @rule(path=names, word=words, behind=st.booleans())
    def write_from_a_version(self, path, word, behind):
        base, text = len(self.model.present[path].texts) if path in self.model.present else 0, self.fresh(word)
        if behind and base:
            with refused("CONFLICT"):
                self.vault.write(f"/{path}", text, base_version=base - 1)
        else:
            assert self.vault.write(f"/{path}", text, base_version=base)["version"] == self.model.write(path, text)

    @rule(path=names, to=names)
    def move(self, path, to):
        if path in self.model.present and to not in self.model.present:
            self.vault.move(f"/{path}", f"/{to}")
            self.model.move(path, to)
        else:
            with refused("CONFLICT" if path in self.model.present else "NOT_FOUND"):
                self.vault.move(f"/{path}", f"/{to}")

    @rule(path=names)
    def delete(self, path):
        if path in self.model.present:
            self.vault.delete(f"/{path}")
            self.model.trash.append((path, self.model.text(path), self.model.remove(path)))
        else:
            with refused("NOT_FOUND"):
                self.vault.delete(f"/{path}")

    @rule(path=names)
    def erase(self, path):
        if self.model.known(path) or any(item[0] == path for item in self.model.trash):
            self.vault.delete(f"/{path}", permanent=True)
            self.model.erase(path)

    @rule(at=st.integers(0, 3), to=st.none() | names)
    def restore(self, at, to):
        if not (trash := self.model.trash):
            return
        path = trash[at % len(trash)][0]
        item, to = [item for item in trash if item[0] == path][-1], to or path
        if to in self.model.present:
            with refused("CONFLICT"):
                self.vault.restore(f"/{path}", to=f"/{to}")
        else:
            assert self.vault.restore(f"/{path}", to=f"/{to}")["version"] == self.model.restore(item, to)

    @rule(path=names, at=st.integers(0, 3))
    def revert(self, path, at):
        if note := self.model.known(path):
            at %= len(note.texts)
            assert self.vault.restore(f"/{path}", version=at + 1)["version"] == self.model.write(path, note.texts[at])

    @rule(path=names, change=st.sampled_from((*WORDS, *NAMES, None)), stopped=st.booleans())
    def change_outside(self, path, change, stopped):
        """To a text with this word, to this name, or to nothing."""
        file, model = self.root / f"{path}.md", self.model
        if stopped:
            self.vault.close()
        (self.root / "d").mkdir(exist_ok=True)
        if change in WORDS:
            (staged := self.root / ".staged").write_bytes((text := self.fresh(change)).encode())
            staged.replace(file)
            model.write(path, text)
        elif path in model.present and change is None:
            file.unlink()
            model.remove(path)
        elif path in model.present and change not in model.present and not self.is_ambiguous(path):
            file.rename(self.root / f"{change}.md")
            model.move(path, change)
        if stopped:
            self.vault = OpenVault(self.root).settled()
        eventually(lambda: self.is_indexed(path))

    def is_ambiguous(self, path):
        """A rename is known by the file's bytes alone."""
        return any(note.texts[-1] == self.model.text(path) for note in self.model.departed)

    def is_indexed(self, path):
        last = self.model.text(path).split()[-1:]
        is_found = not last or f"/{path}" in self.vault.find(last[0])
        return is_found and self.vault.everything() == [f"/{path}" for path in sorted(self.model.present)]

    @rule(cache=st.sampled_from(("kept", "deleted", "rebuilt")))
    def restart(self, cache):
        if cache == "rebuilt":
            self.vault.reindex()
        self.vault.close()
        if cache == "deleted":
            shutil.rmtree(self.vault.vault.checkout.cache)
        self.vault = OpenVault(self.root).settled()

    @invariant()
    def agrees(self):
        vault, model = self.vault, self.model
        texts = {path: model.text(path) for path in sorted(model.present)}
        assert files_in(self.root) == {f"{path}.md": text.encode() for path, text in texts.items()}
        assert vault.everything() == [f"/{path}" for path in texts]
        for word in WORDS:
            assert sorted(vault.find(word)) == [f"/{path}" for path, text in texts.items() if word in text]
        stored = sorted(file.read_bytes().decode() for file in self.root.glob(".trash/**/*.md"))
        assert stored == sorted(text for _, text, _ in model.trash)
        assert paths(vault.list(trash=True, recursive=True)) == [f"/{path}" for path, _, _ in model.trash[::-1]]
        for path in NAMES:
            self.history_agrees(f"/{path}", model.known(path))
        assert vault.journal_verify()["ok"]

    def history_agrees(self, path, note):
        if note is None:
            with refused("NOT_FOUND"):
                self.vault.history(path)
        else:
            numbers = [version["version"] for version in self.vault.history(path)["versions"]]
            assert [self.vault.read(path, version=number)["content"] for number in numbers[::-1]] == note.texts


def test_the_vault_follows_the_model(tmp_path):
    options = settings(
        max_examples=EXAMPLES,
        stateful_step_count=25 if "MODEL_EXAMPLES" not in os.environ else 50,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        # Shrinking would open thousands of vaults.
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Machine(tmp_path), settings=options)
