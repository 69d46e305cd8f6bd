"""Voting on whether memories and episodes helped."""

from collections import defaultdict

from pydantic import Field

from vault_memory.errors import NotFound
from vault_memory.memory import global_vault
from vault_memory.memory.memories.memory_table import is_id
from vault_memory.memory.utility.feedback import vote
from vault_memory.memory.utility.ledger import Standing
from vault_memory.memory.utility.records import Record, find_record
from vault_memory.memory.utility.service import log_warnings, standings
from vault_memory.model.caller import Caller
from vault_memory.operations.elsewhere import arguments_of
from vault_memory.operations.wire import Request, Result, Shape, Texts
from vault_memory.vault.reading.parents import Elsewhere, path_in_parents
from vault_memory.vault.vault import Vault


class Utility(Shape):
    id: str
    retrievals: int
    helpful: int
    unhelpful: int
    wilson: float
    value: float
    utility: float


def utility_of(name: str, standing: Standing) -> Utility:
    counts = {key: getattr(standing, key) for key in ("retrievals", "helpful", "unhelpful")}
    shares = {key: round(getattr(standing, key), 4) for key in ("wilson", "value", "utility")}
    return Utility(id=name, **counts, **shares)


class FeedbackRequest(Request):
    ids: Texts = Field(min_length=1, max_length=100, description="Of memories or episodes")
    helpful: bool = Field(description="Whether they helped")
    session_id: str | None = Field(None, max_length=200, title="Replaces this session's earlier vote on them")


class FeedbackResult(Result):
    utilities: list[Utility]


def feedback(vault: Vault, caller: Caller, request: FeedbackRequest) -> FeedbackResult:
    """Say what helped, so that it ranks higher."""
    ours: dict[str, Record] = {}
    theirs: defaultdict[Elsewhere, list[str]] = defaultdict(list)
    for name in dict.fromkeys(request.ids):
        try:
            ours[name] = find_record(vault, name)
        except NotFound:
            if inherited := path_in_parents(vault, caller, name):
                theirs[inherited[1]].append(name)
            elif is_id(name) and global_vault.is_worth_asking(vault, caller):
                theirs[global_vault.GlobalVault(caller)].append(name)
            else:
                raise
    # The global vault goes first, so that an unknown id leaves every vote uncounted.
    found: list[Utility] = []
    for other in sorted(theirs, key=lambda other: other.name != global_vault.GLOBAL):
        answer = other.ask("memory_feedback", arguments_of(request) | {"ids": theirs[other]})
        found += FeedbackResult.model_validate(answer).utilities
    vote(
        vault,
        list({one.key: one for one in ours.values()}.values()),
        helpful=request.helpful,
        session=request.session_id,
    )
    known = standings(vault, (one.key for one in ours.values()))
    found += [utility_of(name, known[one.key]) for name, one in ours.items()]
    found.sort(key=lambda one: request.ids.index(one.id))
    return FeedbackResult(utilities=found, warnings=log_warnings(vault) or None)
