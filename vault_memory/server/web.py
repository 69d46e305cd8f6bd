"""The Flask application: the REST API and the web pages."""

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from vault_memory.bundled import WEB
from vault_memory.client.line import too_large
from vault_memory.errors import InvalidArgument, NotFound, VaultError
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.server.context import Context
from vault_memory.server.pages import add_pages
from vault_memory.server.pages.failures import error_page
from vault_memory.server.pages.visit import from_script
from vault_memory.server.rest import json_response, rest_api


def create_app(context: Context) -> Flask:
    app = Flask(__name__, template_folder=WEB / "templates", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = REQUEST_BYTES
    app.register_blueprint(rest_api(context.vault))
    add_pages(app, context)
    app.register_error_handler(VaultError, _answer)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _is_api() -> bool:
    return request.path.startswith("/api/")


def _answer(error: VaultError, status: int | None = None) -> Response:
    status = status or error.status
    response = json_response(error.to_wire(), status) if _is_api() or from_script() else error_page(error, status)
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _http_error(error: HTTPException) -> Response:
    absent = "There is no such route. /api/openapi.json lists them." if _is_api() else "There is no such page."
    known = {404: NotFound(absent), 413: too_large()}
    kind = VaultError if (error.code or 500) >= 500 else InvalidArgument
    response = _answer(known.get(error.code or 500) or kind(error.description or error.name), error.code)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response
