"""The home page, the list of problems, and the revision that open pages poll."""

from collections import Counter

from flask import Blueprint, g, render_template, request

from vault_memory.server.pages.visit import Wire, ask, offset

routes = Blueprint("home", __name__)

_RECENT = 12
_PAGE = 100


@routes.get("/")
def home() -> str:
    return render_template(
        "home.html",
        folders=ask("folders")["folders"],
        tags=ask("tags")["tags"],
        changes=ask("changes", limit=_RECENT)["changes"],
        status=ask("status"),
    )


@routes.get("/problems")
def problems() -> str:
    findings, kind = ask("doctor")["findings"], request.args.get("kind")
    chosen = [finding for finding in findings if kind in (None, finding["kind"])]
    return render_template(
        "problems.html",
        kinds=Counter(finding["kind"] for finding in findings),
        findings=chosen[offset() :][:_PAGE],
        paging=(offset(), _PAGE, len(chosen)),
    )


@routes.get("/live")
def live() -> Wire:
    """Visible pages poll this. It answers at once, so no thread or connection is held between changes."""
    return {"revision": g.revision}
