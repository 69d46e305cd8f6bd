"""The text of a PDF. It is extracted in a process of its own, which a damaged file cannot hang or exhaust."""

import io
import subprocess
import sys

from vault_memory.errors import InvalidArgument
from vault_memory.model.limits import FILE_BYTES

_SECONDS = 60
_MEMORY_BYTES = 2**30


def pdf_text(data: bytes) -> str:
    """Markdown with a heading for each page that has text. Raises InvalidArgument if there is no reading it."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__], input=data, capture_output=True, timeout=_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise InvalidArgument(f"Its text was not extracted within {_SECONDS} seconds. Split the PDF.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InvalidArgument(f"Its text cannot be extracted ({reason}). Export it in parts, or without a password.")
    return done.stdout.decode(errors="ignore")


def _extract() -> None:
    from pypdf import PdfReader

    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_DATA)[1]
        most = _MEMORY_BYTES if allowed == resource.RLIM_INFINITY else min(_MEMORY_BYTES, allowed)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    room = FILE_BYTES
    for number, page in enumerate(PdfReader(io.BytesIO(sys.stdin.buffer.read())).pages, 1):
        if text := page.extract_text().strip():
            room -= sys.stdout.buffer.write(f"## Page {number}\n\n{text}\n\n".encode(errors="replace")[:room])
        if not room:
            break


if __name__ == "__main__":
    _extract()
