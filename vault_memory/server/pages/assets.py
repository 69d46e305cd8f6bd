"""Styles and scripts."""

import hashlib

from flask import Blueprint, Response, send_from_directory

from vault_memory.bundled import WEB

_YEAR = 365 * 86_400
# The system's own table may be wrong about these, and a browser refuses a module of another type.
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def static_files() -> Blueprint:
    """Serves `web/static`. Each file's address holds a digest of all the files, so a browser need never ask twice."""
    folder = WEB / "static"
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.*")))).hexdigest()
    routes = Blueprint("assets", __name__)

    @routes.get(f"/static/{digest[:10]}/<path:name>")
    def file(name: str) -> Response:
        return send_from_directory(folder, name, max_age=_YEAR, mimetype=_TYPES.get(name.rpartition(".")[2]))

    @routes.get("/favicon.ico")
    def icon() -> Response:
        """Serves the icon that a browser asks for when it shows an attachment, which can name none of its own."""
        return file("icon.svg")

    return routes
