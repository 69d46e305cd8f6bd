"""The Flask application: the REST API and the web pages."""

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from vault_memory.bundled import WEB
from vault_memory.errors import InvalidArgument, NotFound, VaultError
from vault_memory.model.limits import REQUEST_BYTES
from vault_memory.server.context import Context
from vault_memory.server.guard import too_large
from vault_memory.server.rest import json_response, rest_api


def create_app(context: Context) -> Flask:
    app = Flask(__name__, template_folder=WEB / "templates", static_folder=WEB / "static", static_url_path="/static")
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_BYTES
    app.register_blueprint(rest_api(context.vault))
    app.register_error_handler(VaultError, _as_json)
    app.register_error_handler(HTTPException, _http_error)
    return app


def _as_json(error: VaultError, status: int | None = None) -> Response:
    response = json_response(error.to_wire(), status or error.status)
    if error.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _http_error(error: HTTPException) -> Response:
    known = {404: NotFound("There is no such route. /api/openapi.json lists them."), 413: too_large()}
    kind = VaultError if (error.code or 500) >= 500 else InvalidArgument
    response = _as_json(known.get(error.code or 500) or kind(error.description or error.name), error.code)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response
