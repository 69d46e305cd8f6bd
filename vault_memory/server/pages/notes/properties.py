"""The properties of the notes: all of them, and one with its values and its notes."""

from flask import Blueprint, render_template, request

from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, offset

routes = Blueprint("properties", __name__)

_PAGE = 100


@routes.app_template_global()
def property_url(name: str, **query: object) -> str:
    """Returns a property's page. A name that a browser would not keep whole in a path goes in the query."""
    is_plain = not {"", ".", ".."} & set(name.split("/")) and name.isprintable()
    return url("properties", name, **query) if is_plain else url("properties", name=name, **query)


@routes.get("/properties")
@routes.get("/properties/<path:name>")
def properties(name: str = "") -> str:
    given, page = request.args, {"limit": _PAGE, "offset": offset()}
    if not (name := name or given.get("name", "")):
        found = ask("properties", **page)
        return render_template("properties.html", found=found, paging=(offset(), _PAGE, found["total"]))
    value = "" if "empty" in given else given.get("value") or None
    found = ask("properties", name=name, notes="notes" in given, value=value, sort=given.get("sort") or "title", **page)
    known = next(iter(found["properties"]), None)
    return render_template(
        "property.html", name=known["name"] if known else name, known=known, value=value, found=found | page
    )
