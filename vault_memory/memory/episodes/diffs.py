"""An episode's diff, put together a file at a time: without secrets, and of bounded size."""

import re

from vault_memory.memory.episodes.diff_parts import parts_of
from vault_memory.memory.episodes.excerpts import Scrubber, digest
from vault_memory.notes.editing.diff import unified_diff

MOST_BYTES = 200_000
_MOST_FILE_BYTES = 60_000
_MOST_REMARKS = 100
_CREDENTIALS = re.compile(
    r"(?i)(?:^|/)(?:\.env(?!\.(?:example|sample|template)$)(?:\.[^/]*)?|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|envrc)"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml|ini))?"
    r"|[^/]*\.(?:env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate))$"
)
_KEY_MARK = "PRIVATE KEY-----"
_LEFT_OUT = re.compile(r"(?m)^# Left out (.+): ([^:\n]+)\.\r?(?:\n|$)")
_SEAL = re.compile(r"# A new capture .* ([0-9a-f]{8})\r?\n")
_GENERATED = re.compile(r"(?:\.lock|-lock\.(?:json|yaml)|\.min\.(?:js|css)|\.map|(?:^|/)go\.sum)$")


class Diff:
    def __init__(self, scrubber: Scrubber, remark: str = "") -> None:
        self._scrubber, self._remark = scrubber, remark
        self._parts: list[str] = []
        self._left_out: dict[str, str] = {}
        self._room = MOST_BYTES
        self._last = ""
        self.paths: dict[str, None] = {}
        """Every file that differs, whether or not it is shown."""

    def add(self, path: str, before: str | None, after: str | None) -> None:
        """Adds one file's change.

        None stands for a file that is not there. Each side is redacted whole, since a hunk may begin inside a key.
        """
        if before != after and self._admits(path):
            name, old, new = (self._scrubber.whole(text or "") for text in (" ".join(path.split()), before, after))
            labels = ("/dev/null" if before is None else f"a/{name}", "/dev/null" if after is None else f"b/{name}")
            event = "new" if before is None else "deleted" if after is None else None
            header = f"diff --git a/{name} b/{name}\n" + (f"{event} file mode 100644\n" if event else "")
            self._append(path, header, unified_diff(old, new, *labels))

    def add_made(self, path: str, part: str, previous_path: str | None = None) -> None:
        """Adds one file's part of a finished diff.

        The marks that start its lines would hide a private key from redaction.
        """
        if _KEY_MARK in part:
            self.leave_out(path, "it holds a private key")
        elif self._admits(previous_path or path) and self._admits(path):
            self._last = ""
            self._append(path, "", self._scrubber.whole(part).rstrip("\n") + "\n")

    def _admits(self, path: str) -> bool:
        if _CREDENTIALS.search(path):
            self.leave_out(path, "such files hold credentials")
        elif _GENERATED.search(path):
            self.leave_out(path, "it is generated")
        else:
            return True
        return False

    def leave_out(self, path: str, reason: str) -> None:
        self.paths[path] = None
        self._left_out.setdefault(path, reason)

    def _append(self, path: str, header: str, part: str) -> None:
        self.paths[path] = None
        if part:
            part = part.split("\n", 2)[2] if path == self._last else header + part
        if (size := len(part.encode())) > min(self._room, _MOST_FILE_BYTES):
            self.leave_out(path, "the change is too large")
        elif part:
            self._parts.append(part)
            self._room, self._last = self._room - size, path

    @property
    def text(self) -> str:
        """The whole diff. Remarks come first, where `git apply` passes over them."""
        if not self._parts and not self._left_out:
            return ""
        listed = list(self._left_out.items())[:_MOST_REMARKS]
        remarks = [self._remark, *(f"Left out {self._scrubber.line(path, 200)}: {why}." for path, why in listed)]
        if more := len(self._left_out) - len(listed):
            remarks.append(f"Left out {more:,} more files.")
        return "".join([*(f"# {remark}\n" for remark in remarks if remark), *self._parts])


def bounded(given: str, scrubber: Scrubber) -> str:
    """Redacts and bounds a diff that an agent made itself, by the same rules as a captured one."""
    diff = Diff(scrubber)
    for part in parts_of(given):
        diff.add_made(part.path or "the change", part.text, part.previous_path)
    return diff.text


def left_out_in(remarks: str) -> tuple[list[tuple[str, str]], str]:
    """Gives each file that a diff's remarks say was left out, with the reason; and the other remarks."""
    return _LEFT_OUT.findall(remarks), re.sub(r"(?m)^# ", "", _LEFT_OUT.sub("", remarks)).strip()


def sealed(text: str) -> str:
    """Returns the diff with a first line from which `unsealed` can tell whether it has been edited since."""
    return f"# A new capture rewrites this file, unless you have edited it. {digest(text)}\n{text}"


def unsealed(text: str) -> tuple[str, bool]:
    """Returns the diff without its seal, and whether it is as it was captured."""
    if found := _SEAL.match(text):
        return text[found.end() :], found[1] == digest(text[found.end() :])
    return text, False
