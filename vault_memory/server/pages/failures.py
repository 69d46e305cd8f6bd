"""An error as a page."""

from flask import Response, render_template, request

from vault_memory.errors import VaultError
from vault_memory.server.pages.signin import identify

_HEADINGS = {
    401: "Signed out",
    403: "Not allowed",
    404: "Nothing here",
    409: "Not changed",
    429: "Too fast",
    503: "Not available",
}


def error_page(error: VaultError, status: int) -> Response:
    identify()
    heading = _HEADINGS.get(status, "That did not work")
    typed = request.form.get("text") if status in (401, 403, 429) else None
    return Response(render_template("error.html", heading=heading, error=error, typed=typed), status)
