"""The text of a PDF."""

import io

from pypdf import PdfReader

from vault_memory.converters.documents.converted import Converted
from vault_memory.model.limits import FILE_BYTES


def convert(data: bytes) -> Converted:
    """Gives a heading to each page that has text, and stops once there is more than a note could hold."""
    pages, room = list[str](), FILE_BYTES
    for number, page in enumerate(PdfReader(io.BytesIO(data)).pages, 1):
        if text := page.extract_text().strip():
            pages.append(f"## Page {number}\n\n{text}\n\n")
            room -= len(text)
        if room <= 0:
            break
    return Converted("".join(pages))
