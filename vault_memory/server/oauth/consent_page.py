"""OAuth's authorization endpoint: the page on which an admin lets an app in.

Nothing is kept of a request until the user allows it, and only the user's own answer leaves this site.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from flask import g, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import AnyUrl, ValidationError

from vault_memory.errors import Conflict, Forbidden, InvalidArgument, InvalidPath, NotFound
from vault_memory.operations.requests import parse_request
from vault_memory.operations.team.access import NewTokenRequest, checked_token
from vault_memory.server.oauth.addresses import NO_ISSUER, is_own_resource, issuer_for
from vault_memory.server.oauth.clients import Client, client_with, remote_host
from vault_memory.server.oauth.consents import Codes, Consent, suggested_name
from vault_memory.server.pages.visit import context, filled_in, is_admin, run, visible_vault
from vault_memory.team.agents import notes_by_agent

_CHALLENGE = re.compile(r"[\w-]{43}", re.ASCII)
_LONGEST_SCOPE = 500
_ROLES = ("read", "write")
"""The roles that an app can be given. As an admin it could make tokens, which would outlive its grant."""


@dataclass(frozen=True)
class _Asked:
    issuer: str
    client: Client
    redirect: AnyUrl


def _refused(fault: str) -> InvalidArgument:
    return InvalidArgument(f"The app's request {fault}. Nothing was granted. Start again from the app.")


def _asked() -> _Asked:
    given = request.args
    if (issuer := issuer_for(context(), request.host)) is None:
        raise NotFound(NO_ISSUER)
    if any(len(values) > 1 for name, values in given.lists() if name != "resource"):
        raise _refused("repeats a parameter")
    if (client := client_with(given.get("client_id", ""))) is None:
        raise _refused("names no registered client")
    try:
        redirect = client.redirect_for(AnyUrl(given["redirect_uri"]) if given.get("redirect_uri") else None)
    except ValidationError:
        redirect = None
    if redirect is None:
        raise _refused("wants its answer at an address that it has not registered")
    if given.get("response_type") != "code":
        raise _refused("does not ask for an authorization code")
    if given.get("code_challenge_method") != "S256" or not _CHALLENGE.fullmatch(given.get("code_challenge", "")):
        raise _refused("lacks PKCE with S256")
    if not all(is_own_resource(issuer, resource) for resource in given.getlist("resource") if resource):
        raise _refused(f"is for another server than {issuer}/mcp")
    if len(given.get("scope", "")) > _LONGEST_SCOPE:
        raise _refused("has too long a scope")
    return _Asked(issuer, client, redirect)


def _form(asked: _Asked, problem: str | None = None) -> str:
    tokens = run("token_list")["tokens"]
    taken = [*(token[key] for token in tokens for key in ("name", "agent")), *notes_by_agent(context().vault)]
    name = suggested_name(asked.client.name, asked.redirect, taken)
    chosen = request.form if problem else {"name": name, "role": _ROLES[0]}
    return render_template(
        "consent.html", asked=asked, site=remote_host(asked.redirect), chosen=chosen, problem=problem
    )


def _consent(asked: _Asked) -> Consent:
    vault, given = context().vault, request.args
    chosen = filled_in(request.form, "name", "role", "folder")
    if chosen["role"] not in _ROLES:
        raise InvalidArgument("Choose whether it may only read, or also write.")
    wanted = parse_request(NewTokenRequest, chosen)
    assert isinstance(wanted, NewTokenRequest)
    _, folders = checked_token(visible_vault(), wanted)
    # The folder of memories is made with the first of them.
    named = [folder for folder in folders or () if folder != vault.settings.shared.folders.memory]
    if absent := [folder for folder in named if not (vault.root / folder).is_dir()]:
        raise InvalidArgument(f"There is no folder /{absent[0]}. Check its spelling and case, or make it first.")
    return Consent(
        user=g.caller,
        users_token=vault.tokens.named(g.caller.token) if g.caller.token else None,
        wanted=wanted,
        client_id=given["client_id"],
        redirect=asked.redirect,
        names_redirect=bool(given.get("redirect_uri")),
        challenge=given["code_challenge"],
        scope=given.get("scope", ""),
    )


def _back_to_app(asked: _Asked, **answer: str) -> str:
    """Makes a page that leads on to the app. Chromium would hold a redirect, and all that follow, to `form-action`."""
    answer |= {"state": request.args["state"]} if "state" in request.args else {}
    joint = "?" if asked.redirect.query is None else "&"
    address = f"{asked.redirect}{joint}{urlencode(answer | {'iss': asked.issuer})}"
    return render_template(
        "consented.html", address=address, site=remote_host(asked.redirect), allowed="code" in answer
    )


def authorize() -> ResponseReturnValue:
    asked = _asked()
    if not is_admin():
        raise Forbidden("Only the vault's own user or an admin can connect an app. Sign out, and sign in as one.")
    if request.method != "POST":
        return _form(asked)
    if request.form.get("answer") != "allow":
        return _back_to_app(asked, error="access_denied")
    try:
        return _back_to_app(asked, code=Codes.of(context().vault).issue(_consent(asked)))
    except (Conflict, InvalidArgument, InvalidPath) as error:
        return _form(asked, error.message), error.status
