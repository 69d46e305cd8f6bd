"""What the SDK's handlers ask of an authorization server, answered from the vault's tokens."""

import asyncio
import math
import threading
from contextlib import suppress

from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, RegistrationError, TokenError
from mcp.shared.auth import DEFAULT_GRANT_TYPES, OAuthClientInformationFull, OAuthToken
from starlette.requests import Request
from werkzeug.datastructures import Authorization

from vault_memory.errors import Conflict, Forbidden, InvalidArgument, NotFound
from vault_memory.operations.team.access import end_token, make_token
from vault_memory.server.oauth.clients import client_with, new_client_id
from vault_memory.server.oauth.consents import Codes, Consent, app_place
from vault_memory.team.agents import require_enabled
from vault_memory.vault.access import seen_by
from vault_memory.vault.grants import ACCESS_SECONDS, Dead, Grant, Grants, Secrets
from vault_memory.vault.vault import Vault

Registered = OAuthClientInformationFull


class ByHashedSecret(ClientAuthenticator):
    """Checks a client's secret by its hash. The SDK's own authenticator needs each secret in plain text."""

    async def authenticate_request(self, request: Request) -> Registered:
        form, given = await request.form(), request.headers.get("Authorization", "")
        header = Authorization.from_header(given) if given.isascii() else None
        basic = header.parameters if header and header.type == "basic" else {}
        client_id = str(basic.get("username") or form.get("client_id", ""))
        client = client_with(client_id)
        if not (client and client.is_secret(str(basic.get("password") or form.get("client_secret", "")))):
            raise AuthenticationError("The client's id or secret is wrong. Register again.")
        return Registered(client_id=client_id)


class Code(AuthorizationCode):
    consent: object


class Provider:
    """The parts of `OAuthAuthorizationServerProvider` that registration, the token endpoint and revocation use."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._grants, self._codes = vault, Grants(vault.tokens), Codes.of(vault)
        self._changing = threading.Lock()

    async def register_client(self, client: Registered) -> None:
        """Gives the client its id. The record is changed in place, since the SDK answers with this very record."""
        try:
            client.client_id = new_client_id(client.client_name or "", client.redirect_uris or (), client.client_secret)
        except ValueError as error:
            raise RegistrationError("invalid_redirect_uri", str(error)) from None
        client.grant_types = list(DEFAULT_GRANT_TYPES)

    async def load_authorization_code(self, client: Registered, code: str) -> Code | None:
        if (consent := self._codes.consent(code)) is None:
            return None
        return Code(
            code=code,
            scopes=consent.scope.split(),
            expires_at=math.inf,
            client_id=consent.client_id,
            code_challenge=consent.challenge,
            redirect_uri=consent.redirect,
            redirect_uri_provided_explicitly=consent.names_redirect,
            consent=consent,
        )

    async def exchange_authorization_code(self, client: Registered, code: Code) -> OAuthToken:
        assert isinstance(code.consent, Consent)
        return _answer(await asyncio.to_thread(self._redeem, code.code, code.consent))

    async def load_refresh_token(self, client: Registered, secret: str) -> RefreshToken | None:
        """Finds a refresh token's grant, even if the token is dead, which the exchange then finds out."""
        grant = await asyncio.to_thread(self._grants.find, secret, client.client_id)
        return grant and RefreshToken(token=secret, client_id=client.client_id, scopes=grant.scope.split())

    async def exchange_refresh_token(self, client: Registered, token: RefreshToken, scopes: list[str]) -> OAuthToken:
        return _answer(await asyncio.to_thread(self._refresh, token))

    async def load_access_token(self, secret: str) -> AccessToken | None:
        """Finds nothing. Only revocation asks, and `load_refresh_token` finds the grant of either kind of secret."""
        return None

    async def revoke_token(self, token: RefreshToken) -> None:
        def revoke() -> None:
            with self._changing:
                self._end(self._grants.find(token.token, token.client_id), "by its app")

        await asyncio.to_thread(revoke)

    def _redeem(self, code: str, consent: Consent) -> Secrets | str:
        """Turns a consent into a grant, and returns its secrets or the reason why there are none."""
        user, vault = consent.user, self._vault
        with self._changing:
            if not self._codes.redeem(code):
                self._end(self._grants.with_id(consent.grant), "as its authorization code was used twice")
                return "The code was used before, so its grant is revoked. Connect again."
            if user.token and vault.tokens.named(user.token) != consent.users_token:
                return "The token of the user who consented has been revoked."
            try:
                require_enabled(vault, user)
                made = make_token(seen_by(vault, user), user, consent.wanted, app=app_place(consent.redirect))
            except (Conflict, Forbidden, InvalidArgument):
                return "What the user consented to can no longer be granted. Connect again."
            return self._grants.open(made.name, consent.grant, consent.client_id, consent.scope)

    def _refresh(self, token: RefreshToken) -> Secrets | str:
        with self._changing:
            try:
                return self._grants.refresh(token.token) or "This is no refresh token of a present grant."
            except Dead as reason:
                self._end(self._grants.find(token.token, token.client_id), f"as {reason}")
                return f"The grant is revoked, as {reason}. Connect again."

    def _end(self, grant: Grant | None, why: str) -> None:
        if grant and (token := self._vault.tokens.named(grant.token)):
            # The user may revoke it at the same moment.
            with suppress(NotFound):
                end_token(self._vault, token.caller, token.name, why)


def _answer(outcome: Secrets | str) -> OAuthToken:
    if isinstance(outcome, str):
        raise TokenError("invalid_grant", outcome)
    return OAuthToken(access_token=outcome.access, refresh_token=outcome.refresh, expires_in=ACCESS_SECONDS)
