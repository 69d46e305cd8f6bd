"""Exports and documents, as other programs write them."""

import io
import zipfile

MAY_4 = 1_714_824_000
"""Noon in UTC, which is that day in nearly every time zone."""
PNG = b"\x89PNG\r\n\x1a\n not really"


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def said(role, *parts, **fields):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": list(parts)}} | fields


def chatgpt(name, title, *turns, parents=(), shown=None):
    """Texts are the user's and the answers by turns. `parents` has each message that does not follow the one before."""
    mapping = {"m-1": {"parent": None, "message": None}}
    for at, turn in enumerate(turns):
        message = said(("user", "assistant")[at % 2], turn) if isinstance(turn, str) else turn
        parent = f"m{dict(parents).get(at, at - 1)}"
        mapping[f"m{at}"] = {"parent": parent, "message": {"create_time": MAY_4 + at} | message}
    last = f"m{len(turns) - 1 if shown is None else shown}"
    return {"title": title, "create_time": MAY_4, "mapping": mapping, "current_node": last, "conversation_id": name}


def claude(name, title, *turns):
    messages = [
        {"uuid": f"m{at}", "sender": ("human", "assistant")[at % 2], "created_at": f"2024-05-04T12:00:{at:02}Z"}
        | ({"text": turn} if isinstance(turn, str) else turn)
        for at, turn in enumerate(turns)
    ]
    return {"uuid": name, "name": title, "created_at": "2024-05-04T12:00:00Z", "chat_messages": messages}


def docx(text, footnote=None):
    """A heading, and a paragraph that may have a footnote."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    heading = '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Report</w:t></w:r></w:p>'
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r>' * bool(footnote)
    note = f'<w:footnote w:id="2"><w:p><w:r><w:t>{footnote}</w:t></w:r></w:p></w:footnote>'
    body = f"<w:body>{heading}<w:p><w:r><w:t>{text}</w:t></w:r>{mark}</w:p></w:body>"
    return zipped(
        {
            "word/document.xml": f"<w:document {space}>{body}</w:document>",
            "word/footnotes.xml": f"<w:footnotes {space}>{note}</w:footnotes>",
        }
    )
