"""Which files the vault leaves out."""

from contextlib import suppress

import regex
from pathspec import GitIgnoreSpec

from vault_memory.config.settings import Settings
from vault_memory.model.text import caseless, nfc

_PATTERN_SECONDS = 0.05


class Exclusions:
    def __init__(self, settings: Settings) -> None:
        self.faults: list[str] = []
        self._spec = GitIgnoreSpec.from_lines(filter(self._is_valid, map(nfc, settings.shared.exclude)))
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

    def ignores(self, path: str, *, folder: bool = False) -> bool:
        """Excluded by `config.toml`: not even a link's target. As in git, nothing comes back from an ignored folder."""
        if not self._spec.patterns:
            return False
        parent = path.rpartition("/")[0]
        return self._spec.match_file(nfc(path) + "/" * folder) or bool(parent and self.ignores(parent, folder=True))

    def hides(self, path: str) -> bool:
        """Among Obsidian's excluded files: a link's target still, but not searched or listed."""
        if self._prefixes and caseless(path).startswith(tuple(self._prefixes)):
            return True
        for pattern in list(self._patterns):
            try:
                if pattern.search(nfc(path), timeout=_PATTERN_SECONDS):
                    return True
            except TimeoutError:
                self._patterns = [other for other in self._patterns if other is not pattern]
        return False
