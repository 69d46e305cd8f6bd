"""Which note is which, as a person who watched every change would say."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Note:
    path: str
    texts: list = field(default_factory=list)

    @property
    def text(self):
        return self.texts[-1]


class Model:
    def __init__(self):
        self.present = {}
        self.departed = []
        """Trashed or removed, the latest last."""
        self.trash = []
        """Those of them that are in the trash."""

    def known(self, path):
        return self.present.get(path) or next((note for note in self.departed[::-1] if note.path == path), None)

    def text(self, path):
        return self.present[path].text if path in self.present else ""

    def place(self, note, path):
        self._forget(note)
        note.path, self.present[path] = path, note

    def write(self, path, text):
        self.place(note := self.present.get(path) or Note(path), path)
        if note.texts[-1:] != [text]:
            note.texts.append(text)

    def move(self, path, to):
        self.place(self.present.pop(path), to)

    def remove(self, path, *, to_trash):
        self.departed.append(note := self.present.pop(path))
        self.trash += [note] * to_trash

    def erase(self, path):
        self._forget(self.known(path))
        self.present.pop(path, None)

    def _forget(self, note):
        self.departed = [other for other in self.departed if other is not note]
        self.trash = [other for other in self.trash if other is not note]

    def snapshot(self):
        return {note: (path, note.text) for path, note in self.present.items()}

    def go_back_to(self, snapshot):
        """As an undo does: what is new goes to the trash, and the rest gets its old path and text."""
        for path in [path for path, note in self.present.items() if note not in snapshot]:
            self.remove(path, to_trash=True)
        self.present = {}
        for note, (path, text) in snapshot.items():
            self.place(note, path)
            self.write(path, text)
