"""Styles and scripts."""

import hashlib

from flask import Blueprint, Response, send_from_directory

from vault_memory.bundled import WEB

_YEAR = 365 * 86_400
# The system's own table may be wrong about these, and a browser refuses a module of another type.
_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


def static_files() -> Blueprint:
    """Their address holds a digest of them all, so a browser need never ask twice."""
    folder = WEB / "static"
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.*")))).hexdigest()
    routes = Blueprint("assets", __name__)

    @routes.get(f"/static/{digest[:10]}/<path:name>")
    def file(name: str) -> Response:
        return send_from_directory(folder, name, max_age=_YEAR, mimetype=_TYPES.get(name.rpartition(".")[2]))

    @routes.get("/favicon.ico")
    def icon() -> Response:
        """A browser asks for this beside an attachment, which can name no icon."""
        return file("icon.svg")

    return routes
