"""Tokens, for programs that reach the vault over HTTP."""

from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument
from vault_memory.model.caller import Caller, Role
from vault_memory.model.privacy import may_be_private
from vault_memory.model.text import nfc
from vault_memory.model.times import iso
from vault_memory.operations.wire import Request, Result, Shape, Texts
from vault_memory.team.agents import require_distinct
from vault_memory.team.token_folders import follow_folders
from vault_memory.team.webhooks.registry import end_webhooks_of
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault

NAME = r"^\w[\w .@-]{0,59}$"


class TokenRequest(Request):
    name: str = Field(description="The token's name")


class NewTokenRequest(Request):
    name: str = Field(pattern=NAME, description="Who it is for; history names them as the source")
    role: Role = Field("write", description="What it may do")
    folder: Texts | None = Field(None, max_length=100, description="The only folders that it may see")
    agent: str | None = Field(None, pattern=NAME, description="The agent that it belongs to, if not of its name")


class Token(Shape):
    name: str
    agent: str
    role: Role
    folders: list[str] | None = None


class TokenCreateResult(Token, Result):
    token: str


def _folders(vault: Vault, request: NewTokenRequest) -> tuple[str, ...] | None:
    if request.folder is None:
        return None
    folders = tuple(dict.fromkeys(vault.names.folder(text) for text in request.folder))
    if not folders or "" in folders:
        raise InvalidArgument("Name a folder below the root. For the whole vault, give no folder.")
    if any(map(may_be_private, folders)):
        raise InvalidArgument("In /private an agent sees its own folder, and no other. Name shared folders only.")
    if request.role == "admin":
        raise InvalidArgument("An admin can make tokens, so no folder would limit it. Choose the role read or write.")
    return folders


def _wire(folders: tuple[str, ...] | None) -> list[str] | None:
    return None if folders is None else [f"/{folder}" for folder in folders]


def checked_token(vault: Vault, request: NewTokenRequest) -> tuple[str, tuple[str, ...] | None]:
    """Checks that this token could be made now, and returns its agent and its folders."""
    agent, folders = nfc(request.agent or request.name), _folders(vault, request)
    require_distinct(vault, agent)
    vault.tokens.require_unused(request.name)
    return agent, folders


def create_token(vault: Vault, caller: Caller, request: NewTokenRequest) -> TokenCreateResult:
    """Make a token. It is shown once; only its hash is kept."""
    return make_token(vault, caller, request)


def make_token(vault: Vault, caller: Caller, request: NewTokenRequest, app: str | None = None) -> TokenCreateResult:
    """Makes a token and journals it. `app` is the host of the app that it is granted to by OAuth."""
    agent, folders = checked_token(vault, request)
    secret = vault.tokens.create(request.name, agent, request.role, folders, app)
    follow_folders(vault)
    subject = f"{request.name}: {request.role} for {agent}" + (f" in {', '.join(_wire(folders) or ())}" * bool(folders))
    subject += f", by OAuth to {app}" * bool(app)
    vault.history.journal.append(Writer(caller.source), "token.created", subject=subject)
    absent = [folder for folder in folders or () if not (vault.root / folder).is_dir()]
    return TokenCreateResult(
        name=request.name,
        agent=agent,
        role=request.role,
        folders=_wire(folders),
        token=secret,
        warnings=[f"There is no folder /{folder} yet. Its case matters." for folder in absent] or None,
    )


class ListedToken(Token):
    created_at: str
    app: str | None = None
    """For one that was granted by OAuth, the host of the app that has it."""


class TokenListResult(Result):
    tokens: list[ListedToken]


def list_tokens(vault: Vault, caller: Caller, request: Request) -> TokenListResult:
    """List the tokens by name."""
    return TokenListResult(
        tokens=[
            ListedToken(
                name=t.name, agent=t.agent, role=t.role, folders=_wire(t.folders), created_at=iso(t.created), app=t.app
            )
            for t in vault.tokens.all()
        ]
    )


class TokenRevokeResult(Result):
    name: str
    action: Literal["revoked"]


def revoke_token(vault: Vault, caller: Caller, request: TokenRequest) -> TokenRevokeResult:
    """Revoke a token, at once, with the webhooks that it registered."""
    return end_token(vault, caller, request.name)


def end_token(vault: Vault, caller: Caller, name: str, why: str | None = None) -> TokenRevokeResult:
    """Revokes a token and its webhooks. `why` is the reason for the journal, where no admin asked for it."""
    vault.tokens.revoke(name)
    vault.history.journal.append(Writer(caller.source), "token.revoked", subject=f"{name}: {why}" if why else name)
    ended = end_webhooks_of(vault, caller, name)
    warnings = [
        f"Its webhook {hook.id} was deleted. If {hook.url} should still be told, register it." for hook in ended
    ]
    return TokenRevokeResult(name=name, action="revoked", warnings=warnings or None)
