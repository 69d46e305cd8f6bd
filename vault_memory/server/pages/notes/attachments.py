"""Downloading a file of the vault, and uploading an attachment from the editor."""

import base64
import mimetypes
import re

from flask import Blueprint, Response, g, request, send_file

from vault_memory.model.access import Access
from vault_memory.model.paths import NOTE_EXTENSIONS, portable_name
from vault_memory.server.pages.visit import Wire, ask, context
from vault_memory.vault.disk.files import reported_for

routes = Blueprint("attachments", __name__)

SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'"
_SHOWN = ("image/", "audio/", "video/", "application/pdf", "text/plain")
# Python's own table, which is the same on every system. Nothing of a vault's may pass for our script or style.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    **dict.fromkeys((".js", ".mjs", ".css", *NOTE_EXTENSIONS), "text/plain"),
    **{f".{name}": f"image/{name}" for name in ("avif", "webp")},
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".mkv": "video/x-matroska",
    ".ogv": "video/ogg",
}


def media_type(file: str) -> str:
    return _TYPES.get(f".{file.rpartition('.')[2].lower()}", "application/octet-stream")


@routes.get("/files/<path:path>")
def download(path: str) -> Response:
    source = ask("source", path=f"/{path}")
    kind = media_type(source["file"])
    with reported_for(source["path"]):
        response = send_file(context().vault.root / source["file"], kind, as_attachment=not kind.startswith(_SHOWN))
    response.headers["Content-Security-Policy"] = SANDBOX
    response.headers["Cache-Control"] = "private, no-cache"
    return response


@routes.post("/attach")
def upload() -> Wire:
    file = request.files["file"]
    name = portable_name(re.sub(r"[][#^/]", " ", file.filename or ""))
    data = base64.b64encode(file.read()).decode()
    source, folder = request.form.get("source"), context().vault.settings.attachment_folder
    if folder == "." or folder.startswith("./"):
        folder = (source or "").rpartition("/")[0] + folder[1:]
    if not Access.of(g.caller).sees(folder.strip("/")):
        folder = (source or "").rpartition("/")[0]
    return ask("attach", path=f"/{folder}/{name}", data=data, fromPath=source)
