"""Tokens, for programs that reach the vault over HTTP."""

from typing import Literal

from pydantic import Field

from vault_memory.model.caller import Caller, Role
from vault_memory.model.times import iso
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.vault import Vault


class TokenRequest(Request):
    name: str = Field(pattern=r"^\w[\w .@-]{0,63}$", description="Who it is for; history names them as the source")


class NewTokenRequest(TokenRequest):
    role: Role = Field("write", description="What it may do")


class NewTokenResult(Result):
    name: str
    role: Role
    token: str


def create_token(vault: Vault, caller: Caller, request: NewTokenRequest) -> NewTokenResult:
    """Make a token. It is shown once; only its hash is kept."""
    return NewTokenResult(name=request.name, role=request.role, token=vault.tokens.create(request.name, request.role))


class Token(Shape):
    name: str
    role: Role
    created_at: str


class TokensResult(Result):
    tokens: list[Token]


def list_tokens(vault: Vault, caller: Caller, request: Request) -> TokensResult:
    """List the tokens by name."""
    return TokensResult(tokens=[Token(name=t.name, role=t.role, created_at=iso(t.created)) for t in vault.tokens.all()])


class RevokedResult(Result):
    name: str
    action: Literal["revoked"]


def revoke_token(vault: Vault, caller: Caller, request: TokenRequest) -> RevokedResult:
    """Revoke a token, at once."""
    vault.tokens.revoke(request.name)
    return RevokedResult(name=request.name, action="revoked")
