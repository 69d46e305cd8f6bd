"""The addresses of the pages. The site may be served under a path, so no view or template writes one by hand."""

from urllib.parse import quote, urlencode

from flask import has_request_context, request


def url(view: str = "", path: str = "", /, **query: object) -> str:
    """Makes `/<view>/<path>?<query>` below the site's root, with all escaping. Empty parameters are left out."""
    given = urlencode({name: value for name, value in query.items() if value is not None and value != ""}, doseq=True)
    rest = path.strip("/")
    page = quote(f"/{view}/{rest}" if rest else f"/{view}", errors="replace")
    return (request.script_root if has_request_context() else "") + page + (f"?{given}" if given else "")


def here(**changes: object) -> str:
    """Returns this page's address, with some parameters changed."""
    return url(request.path[1:], **{**request.args.to_dict(flat=False), **changes})


def anchored(address: str, anchor: str) -> str:
    return f"{address}#{quote(anchor)}" if anchor else address


def cookie_path() -> str:
    """Returns the path for our cookies, which keeps them from another site under another path of the same host."""
    return request.script_root or "/"
