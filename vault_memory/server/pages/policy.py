"""The security headers, which say what a browser may do with our answers."""

from flask import Response

from vault_memory.server.pages.consent import is_connecting
from vault_memory.server.pages.visit import context

_PAGE = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src {media}; media-src {media};"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def secure(response: Response) -> Response:
    """Adds the headers that a view has not set itself."""
    media = "'self' https: http:" if context().vault.settings.user.web.remote_images else "'self'"
    headers = {
        "Content-Security-Policy": _PAGE.format(media=media),
        "X-Content-Type-Options": "nosniff",
        # Under `no-referrer`, our own forms would be posted with `Origin: null`.
        "Referrer-Policy": "same-origin",
        # A page on another port of this host is sent our cookie, and could otherwise load attachments.
        "Cross-Origin-Resource-Policy": "same-origin",
        # An app that opens the consent page in a pop-up would take that for closed, and never get its answer.
        "Cross-Origin-Opener-Policy": "unsafe-none" if is_connecting() else "same-origin",
        "Cache-Control": "no-store",
    }
    own = {name.lower() for name, _ in response.headers}
    response.headers.extend([header for header in headers.items() if header[0].lower() not in own])
    return response
