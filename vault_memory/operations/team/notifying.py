"""Registering, listing and deleting webhooks."""

from typing import Literal

from pydantic import Field

from vault_memory.errors import InvalidArgument
from vault_memory.model.caller import Caller
from vault_memory.model.times import iso
from vault_memory.operations.wire import Request, Result, Shape, Texts
from vault_memory.team.webhooks.events import EVENTS
from vault_memory.team.webhooks.posting import addresses_of, parts_of
from vault_memory.team.webhooks.registry import webhooks_of
from vault_memory.vault.vault import Vault


class RegisterRequest(Request):
    url: str = Field(max_length=2000, description="Where to post each event")
    events: Texts | None = Field(None, description=f"By default all: {', '.join(EVENTS)}")


class WebhookRegisterResult(Result):
    id: str
    url: str
    events: list[str]
    secret: str


def register(vault: Vault, caller: Caller, request: RegisterRequest) -> WebhookRegisterResult:
    """Have changes posted to a URL, signed as Standard Webhooks. The secret is shown once."""
    events, parts, warnings = list(dict.fromkeys(request.events or EVENTS)), parts_of(request.url), None
    if unknown := [event for event in events if event not in EVENTS]:
        raise InvalidArgument(f"There is no event {unknown[0][:80]!a}. Choose from {', '.join(EVENTS)}.")
    try:
        addresses_of(parts)
    except OSError:
        warnings = [f"The host {parts.hostname} is not known just now. Check its spelling."]
    # What the disk holds now is no news.
    vault.indexer.catch_up()
    hook = webhooks_of(vault).register(caller, request.url, events)
    return WebhookRegisterResult(id=hook.id, url=hook.url, events=events, secret=hook.secret, warnings=warnings)


class Webhook(Shape):
    id: str
    url: str
    events: list[str]
    agent: str
    created_at: str
    status: Literal["active", "disabled"]
    delivered: int
    pending: int
    failed: int
    last_error: str | None = None


class WebhookListResult(Result):
    webhooks: list[Webhook]


def list_webhooks(vault: Vault, caller: Caller, request: Request) -> WebhookListResult:
    """List the webhooks, with how their deliveries have gone."""
    return WebhookListResult(
        webhooks=[
            Webhook(
                id=hook.id,
                url=hook.url,
                events=hook.events.split(),
                agent=hook.agent,
                created_at=iso(hook.created),
                status="disabled" if hook.disabled else "active",
                delivered=hook.delivered,
                pending=pending,
                failed=hook.failed,
                last_error=hook.error,
            )
            for hook, pending in webhooks_of(vault).all()
        ]
    )


class WebhookRequest(Request):
    id: str = Field(max_length=100, description="The webhook's id")


class WebhookDeleteResult(Result):
    id: str
    action: Literal["deleted"]


def delete(vault: Vault, caller: Caller, request: WebhookRequest) -> WebhookDeleteResult:
    """Delete a webhook, with the events that still wait for it."""
    webhooks_of(vault).delete(caller, request.id)
    return WebhookDeleteResult(id=request.id, action="deleted")
