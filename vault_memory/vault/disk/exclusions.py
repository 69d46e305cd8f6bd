"""Which files the vault leaves out."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import regex
from pathspec import GitIgnoreSpec

from vault_memory.config.settings import Settings
from vault_memory.model.paths import folders_above
from vault_memory.model.text import caseless, nfc
from vault_memory.vault.disk.packages import holds_packages

_PATTERN_SECONDS = 0.05


class Exclusions:
    def __init__(self, root: Path, settings: Settings, *, ignores_case: bool = False) -> None:
        """As in git, the patterns ignore case where the disk does."""
        self._root, self._spelled = str(root), (lambda text: nfc(text).lower()) if ignores_case else nfc
        self.faults: list[str] = []
        lines = list(filter(self._is_valid, map(self._spelled, settings.shared.exclude)))
        self._spec = GitIgnoreSpec.from_lines(lines)
        self._wanted = [pattern for pattern in self._spec.patterns if pattern.include is False]
        self._prefixes: list[str] = []
        self._patterns: list[regex.Pattern[str]] = []
        for entry in settings.obsidian_excluded:
            if len(entry) > 2 and entry[0] == entry[-1] == "/":
                # JavaScript allows a few expressions that Python does not; Obsidian skips faulty ones too.
                with suppress(regex.error):
                    self._patterns.append(regex.compile(entry[1:-1], regex.IGNORECASE))
            elif entry.strip():
                self._prefixes.append(caseless(entry.strip()))

    def _is_valid(self, line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            self.faults.append(f"The exclude pattern {line!r} is not gitignore syntax, so it is ignored. Mend it.")
            return False
        return True

    @property
    def has_patterns(self) -> bool:
        return bool(self._spec.patterns)

    @property
    def may_hide(self) -> bool:
        return bool(self._prefixes or self._patterns)

    def ignores(self, path: str, *, folder: bool = False) -> bool:
        """Whether `config.toml` excludes the path, or it is among installed packages. No link leads to such a file."""
        return self.matches(path, folder=folder) or bool(self.packages_around(path, folder=folder))

    def ignored_among(self, files: Collection[str]) -> set[str]:
        """Picks the files that `ignores` holds for. It asks the disk once for each folder, not for each file."""
        folders = {file.rpartition("/")[0] for file in files}
        packages = {folder for folder in folders if folder and self.packages_around(folder, folder=True)}
        return {file for file in files if file.rpartition("/")[0] in packages or self.matches(file)}

    def matches(self, path: str, *, folder: bool = False) -> bool:
        """Whether `config.toml` excludes the path. As in git, nothing comes back from an ignored folder."""
        if not self._spec.patterns:
            return False
        parent = path.rpartition("/")[0]
        return self._spec.match_file(self._spelled(path) + "/" * folder) or bool(
            parent and self.matches(parent, folder=True)
        )

    def packages_around(self, path: str, *, folder: bool = False) -> str | None:
        """The outermost folder of installed packages that holds or is this path, unless `config.toml` wants it."""
        for place in reversed(folders_above(f"{path}/" if folder else path)):
            if holds_packages(f"{self._root}/{place}"):
                return None if self._is_wanted(place) else place
        return None

    def is_packages(self, folder: str) -> bool:
        """Whether a walk skips this folder as installed packages. It has asked the same of the folders above."""
        return holds_packages(f"{self._root}/{folder}") and self.packages_around(folder, folder=True) == folder

    def _is_wanted(self, folder: str) -> bool:
        """Whether a `!` pattern singles the folder out. One that fits any name there, such as `!/docs`, does not."""
        own, other = f"{self._spelled(folder)}/", self._spelled(folder[: folder.rfind("/") + 1]) + "\0/"
        return any(pattern.match_file(own) and not pattern.match_file(other) for pattern in self._wanted)

    def hides(self, path: str) -> bool:
        """Whether Obsidian's settings exclude the path. A link can lead to it, but it is not searched or listed."""
        if self._prefixes and caseless(path).startswith(tuple(self._prefixes)):
            return True
        for pattern in list(self._patterns):
            try:
                if pattern.search(nfc(path), timeout=_PATTERN_SECONDS):
                    return True
            except TimeoutError:
                self._patterns = [other for other in self._patterns if other is not pattern]
        return False
