"""Signing in and out, and admitting a request to the pages."""

import hmac
import re

from flask import Blueprint, Flask, Request, g, redirect, render_template, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask.typing import ResponseReturnValue

from vault_memory.errors import Forbidden, RateLimited, Unauthorized
from vault_memory.model.caller import Caller
from vault_memory.server.page_rates import page_kind
from vault_memory.server.pages.consent import is_connecting
from vault_memory.server.pages.urls import cookie_path, here, url
from vault_memory.server.pages.visit import ask, context, from_script
from vault_memory.server.rest import bearer, charge
from vault_memory.server.tries import FailedTries
from vault_memory.vault.tokens import ACCESS_PREFIX, SESSION_SECONDS

_LOCAL_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")
_STEP_UP = re.compile(r"[/\\](\.|%2e){2}([/\\?#]|$)", re.IGNORECASE)


def _is_own_page(address: str) -> bool:
    return bool(_LOCAL_ADDRESS.fullmatch(address)) and address.startswith(url()) and not _STEP_UP.search(address)


def _cookie_name() -> str:
    """Names the session's cookie after the vault. Cookies ignore ports, so two vaults on one host need two names."""
    return f"session-{context().vault.checkout.id}"


def _secret() -> str:
    return request.cookies.get(_cookie_name(), "")


def identify() -> None:
    """Finds out who is visiting, if anyone."""
    g.caller = bearer()
    if g.caller is None and _secret():
        g.caller = context().vault.tokens.session_caller(_secret())
        g.csrf = hmac.new(_secret().encode(errors="replace"), b"csrf", "sha256").hexdigest()


def require_visitor() -> ResponseReturnValue | None:
    identify()
    reading = request.method in ("GET", "HEAD")
    if g.caller is None:
        if from_script() or not reading:
            raise Unauthorized("You are signed out. Sign in again in another tab, then retry.")
        return redirect(url("signin", next=None if here() == url() else here()), 303)
    if not reading:
        _require_own_form()
    if kind := page_kind(in_browser=bearer() is None, from_script=from_script()):
        charge(g.caller, kind)
    if reading:
        # Taken before the page is made, so that a change made meanwhile is not missed.
        g.revision = ask("changes", limit=0)["revision"]
    return None


def _require_own_form() -> None:
    if "csrf" in g and not hmac.compare_digest(request.form.get("csrf", "").encode(), g.csrf.encode()):
        raise Forbidden("This page is from an earlier sign-in, or is not ours. Reload it, then retry.")


def _newcomer(tries: FailedTries) -> Caller | None:
    """Returns the given token's holder, or None for the vault's own user, who gives the link's code or the PIN."""
    address, pin = request.remote_addr or "", context().exposure.pin
    if pin and "pin" in request.form:
        if tries.is_pin(request.form["pin"].strip(), pin, address):
            return None
        raise Unauthorized("That PIN is not right.")
    typed = request.form.get("token", "").strip()
    # A session would outlive an access token of OAuth.
    if not typed.startswith(ACCESS_PREFIX) and (holder := context().vault.tokens.caller(typed)):
        return holder
    # A link that is pasted signs in at this address, which may be another than its own, and leads on to `next`.
    code = request.args.get("code", typed.partition("/signin?code=")[2] or None)
    if code and context().codes.redeem(code):
        return None
    tries.count(address)
    raise Unauthorized("That token is not valid." if code is None else "That link has expired. Get a new one as below.")


class NoticeCookie(SecureCookieSessionInterface):
    """Flask's own session, which only carries a notice to the next page."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        """Opens no session for the REST API, which shows no notices and is spared the work."""
        return None if request.path.startswith("/api/") else super().open_session(app, request)

    def get_cookie_name(self, app: Flask) -> str:
        return f"notice-{context().vault.checkout.id}"

    def get_cookie_path(self, app: Flask) -> str:
        return cookie_path()

    def get_cookie_samesite(self, app: Flask) -> str:
        return "Lax"


def door() -> Blueprint:
    routes, tries = Blueprint("door", __name__), FailedTries()

    @routes.route("/signin", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        wanted = request.values.get("next", "")
        destination = wanted if _is_own_page(wanted) else url()
        tokens = context().vault.tokens

        def page(problem: str | None = None) -> str:
            takes_pin = context().exposure.pin is not None
            return render_template(
                "signin.html", problem=problem, next=destination, takes_pin=takes_pin, connecting=is_connecting()
            )

        if request.method != "POST" and "code" not in request.args:
            return page()
        try:
            holder = _newcomer(tries)
        except Unauthorized as error:
            return page(error.message), error.status
        except RateLimited as error:
            return page(error.message), error.status, {"Retry-After": str((error.details or {})["retryAfter"])}
        response = redirect(destination, 303)
        # A page that is open in another tab holds a CSRF token of the present session, which so must go on.
        if holder or (present := tokens.session_caller(_secret())) is None or present.token:
            tokens.close_session(_secret())
            secret = tokens.open_session(holder.token if holder else None)
            response.set_cookie(
                _cookie_name(),
                secret,
                SESSION_SECONDS,
                path=cookie_path(),
                httponly=True,
                samesite="Lax",
                secure=request.is_secure,
            )
        return response

    @routes.post("/signout")
    def sign_out() -> ResponseReturnValue:
        identify()
        if g.caller:
            _require_own_form()
        context().vault.tokens.close_session(_secret())
        response = redirect(url("signin"), 303)
        response.delete_cookie(_cookie_name(), cookie_path())
        return response

    return routes
