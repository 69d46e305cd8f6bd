"""The address of OAuth's consent page, whose code is imported with its first visit."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from vault_memory.server.pages.urls import url

routes = Blueprint("consent", __name__)

_PAGE = "oauth/authorize"


def is_connecting() -> bool:
    """Whether this request is for the consent page, or for signing in on the way to it."""
    if request.path == "/signin":
        return request.args.get("next", "").startswith(f"{url(_PAGE)}?")
    return request.path == f"/{_PAGE}"


@routes.route(f"/{_PAGE}", methods=["GET", "POST"])
def authorize() -> ResponseReturnValue:
    from vault_memory.server.oauth import consent_page

    return consent_page.authorize()
