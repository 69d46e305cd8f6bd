"""What a request for a page costs a token: one call, however many operations make the page."""

from flask import request

from vault_memory.server.rates import Kind

_SEARCHING = {
    "/search": "q",
    "/suggest/hits": "q",
    "/context": "task",
    "/skills": "q",
    "/tasks": "q",
    "/query": "source",
}
"""The pages that search, and the parameter without which they do not."""
_POSTED_READS = ("/preview", "/drafts", "/draw", "/activity")


def page_kind(*, in_browser: bool, from_script: bool) -> Kind | None:
    """What the request is charged as, if anything. What a browser asks for by itself must not shut its user out."""
    if request.path == "/draw" and not in_browser:
        return "searches"
    if request.method not in ("GET", "HEAD"):
        return "reads" if request.path in _POSTED_READS else "writes"
    if in_browser and (request.path == "/live" or request.path.startswith(("/files/", "/diagrams/"))):
        return None
    searching = request.path in _SEARCHING and request.args.get(_SEARCHING[request.path])
    return "searches" if searching and not (in_browser and from_script) else "reads"
