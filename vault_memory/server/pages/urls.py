"""The addresses of the pages."""

from urllib.parse import quote, urlencode

from flask import request


def url(view: str, path: str = "", /, **query: object) -> str:
    """`/<view>/<path>?<query>`, whatever characters they hold. Empty parameters are left out."""
    given = urlencode({name: value for name, value in query.items() if value is not None and value != ""})
    rest = path.strip("/")
    return quote(f"/{view}/{rest}" if rest else f"/{view}", errors="replace") + (f"?{given}" if given else "")


def here(**changes: object) -> str:
    """This page, with some parameters changed."""
    return url(request.path[1:], **{**request.args, **changes})


def anchored(address: str, anchor: str) -> str:
    return f"{address}#{quote(anchor)}" if anchor else address
