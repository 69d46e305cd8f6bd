"""A Word file as Markdown, by way of the HTML that mammoth makes of it."""

import io

import mammoth

from vault_memory.converters.archives import open_zip
from vault_memory.converters.documents.converted import Converted
from vault_memory.converters.documents.html import from_markup

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='Intense Quote'] => blockquote > p:fresh
p[style-name='Block Text'] => blockquote > p:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
r[style-name='Verbatim Char'] => code
r[style-name='HTML Code'] => code
"""
_LOSSES = {"oMath": "equations", "external image": "linked pictures"}
"""The kinds of content that are lost, by a word of the converter's message about them."""
_COMMENTS = "word/comments.xml"


def convert(data: bytes) -> Converted:
    """Converts a Word file. Tracked changes count as accepted, and no file that the document links to is opened."""
    names = (archive := open_zip(stream := io.BytesIO(data))).namelist()
    result = mammoth.convert_to_html(
        stream, style_map=_STYLES, include_embedded_style_map=False, external_file_access=False
    )
    converted = from_markup(result.value)
    converted.losses += [loss for word, loss in _LOSSES.items() if any(word in one.message for one in result.messages)]
    converted.losses += ["charts"] * any(name.startswith("word/charts/") for name in names)
    converted.losses += ["comments"] * (_COMMENTS in names and b"<w:comment " in archive.read(_COMMENTS))
    return converted
