"""Signing in and out, and admitting a request to the pages."""

import hmac
import re
from urllib.parse import quote

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from vault_memory.errors import Forbidden, Unauthorized
from vault_memory.server.pages.urls import url
from vault_memory.server.pages.visit import ask, context, from_script
from vault_memory.server.rest import bearer
from vault_memory.vault.tokens import SESSION_SECONDS

_FAILURES = RateLimitItemPerMinute(10)
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")


def _cookie_name() -> str:
    """Cookies ignore ports, so two vaults on one host need two names."""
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
        query = request.query_string.decode("latin-1")
        here = quote(request.path) + (f"?{query}" if query else "")
        return redirect(url("signin", next=None if here == "/" else here), 303)
    if reading:
        # Taken before the page is made, so that a change made meanwhile is not missed.
        g.revision = ask("changes", limit=0)["revision"]
    else:
        _require_own_form()
    return None


def _require_own_form() -> None:
    if "csrf" in g and not hmac.compare_digest(request.form.get("csrf", "").encode(), g.csrf.encode()):
        raise Forbidden("This page is from an earlier sign-in, or is not ours. Reload it, then retry.")


def door() -> Blueprint:
    routes, limiter = Blueprint("door", __name__), MovingWindowRateLimiter(MemoryStorage())

    @routes.route("/signin", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        wanted = request.values.get("next", "")
        destination = wanted if _OWN_PAGE.fullmatch(wanted) else "/"
        tokens, code, address = context().vault.tokens, request.args.get("code"), request.remote_addr or ""

        def page(problem: str | None = None) -> str:
            return render_template("signin.html", problem=problem, next=destination)

        if request.method != "POST" and code is None:
            return page()
        if not limiter.test(_FAILURES, address):
            return page("Too many failed tries. Wait a minute, then try again."), 429, {"Retry-After": "60"}
        holder = tokens.caller(request.form.get("token", "").strip())
        if not (holder or (code and context().codes.redeem(code))):
            limiter.hit(_FAILURES, address)
            problem = "That token is not valid." if code is None else "That link has expired. Get a new one as below."
            return page(problem), 401
        response = redirect(destination, 303)
        # A page that is open in another tab holds a CSRF token of the present session, which so must go on.
        if holder or (present := tokens.session_caller(_secret())) is None or present.role != "admin":
            tokens.close_session(_secret())
            secret = tokens.open_session(holder.agent if holder else None)
            response.set_cookie(
                _cookie_name(), secret, SESSION_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure
            )
        return response

    @routes.post("/signout")
    def sign_out() -> ResponseReturnValue:
        identify()
        if g.caller:
            _require_own_form()
        context().vault.tokens.close_session(_secret())
        response = redirect("/signin", 303)
        response.delete_cookie(_cookie_name())
        return response

    return routes
