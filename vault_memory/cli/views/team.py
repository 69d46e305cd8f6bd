"""Tokens, agents, the journal, webhooks, branches and backups."""

from collections.abc import Iterator

from vault_memory.cli.views.style import Result, Views, bold, dim
from vault_memory.model.text import counted


def _new_token(result: Result) -> Iterator[str]:
    yield result["token"]


def _tokens(result: Result) -> Iterator[str]:
    for token in result["tokens"]:
        agent = f"  for {token['agent']}" * (token["agent"] != token["name"])
        folders = f"  in {', '.join(token['folders'])}" if "folders" in token else ""
        app = f"  connected from {token['app']}" if "app" in token else ""
        yield f"{token['name']}  {token['role']}{agent}{folders}{app}  {dim(token['createdAt'][:10])}"


def _agent_line(agent: Result) -> str:
    activity = agent["activity"]
    last = f", the last on {activity['lastChangeAt'][:10]}" if "lastChangeAt" in activity else ""
    parts = [
        bold(agent["id"]),
        agent.get("displayName"),
        agent["status"],
        dim(counted(activity["changes"], "change") + last),
    ]
    return "  ".join(filter(None, parts))


def _agent(result: Result) -> Iterator[str]:
    yield _agent_line(result)
    facts = {"Owner": result.get("owner"), "Aliases": ", ".join(result["aliases"]), "About": result.get("description")}
    yield from (f"{label}: {text}" for label, text in facts.items() if text)
    yield from (f"Key {key['id']}  {key['status']}  {dim(key['publicKey'])}" for key in result["keys"])


def _agents(result: Result) -> Iterator[str]:
    yield from map(_agent_line, result["agents"])


def _head(result: Result) -> Iterator[str]:
    yield f"{result['index']}  {result['hash']}"


def _journal(result: Result) -> Iterator[str]:
    for entry in result["entries"]:
        what = " → ".join(entry[name] for name in ("previousPath", "path", "subject") if name in entry)
        remarks = [f"version {entry['version']}" if "version" in entry else "", "signed" * ("signature" in entry)]
        remarks += [f"as {entry['source']}"] if "source" in entry else []
        remarks.append(entry.get("changeId", ""))
        start = f"{entry['index']:>5}  {dim(entry['at'][:19].replace('T', ' '))}  {entry['agent']}  {entry['action']}"
        yield f"{start}  {what}  {dim(', '.join(filter(None, remarks)))}"
    if "nextIndex" in result:
        yield dim(f"There are more: add --from-index {result['nextIndex']}")


def _verified(result: Result) -> Iterator[str]:
    yield from (fault["message"] for fault in result["faults"])
    entries = f"{result['entryCount']:,} {'entry' if result['entryCount'] == 1 else 'entries'}"
    yield f"The journal is intact: {entries}, up to {result['hash']}" if result["ok"] else "The journal is NOT intact"


def _registered(result: Result) -> Iterator[str]:
    yield f"Registered {result['id']}. Its secret is shown only now:"
    yield result["secret"]


def _webhooks(result: Result) -> Iterator[str]:
    for hook in result["webhooks"]:
        counts = ", ".join(f"{hook[name]:,} {name}" for name in ("delivered", "pending", "failed"))
        yield f"{bold(hook['id'])}  {hook['url']}  {hook['status']}  {dim(counts)}"
        yield from [f"  {hook['lastError']}"] if "lastError" in hook else []


def _webhook_deleted(result: Result) -> Iterator[str]:
    yield f"Deleted {result['id']}"


def _family(result: Result) -> Iterator[str]:
    yield from (f"{'Branch of' if root == result.get('branchOf') else 'Parent'} {root}" for root in result["parents"])
    yield from (f"Branch {branch['path']}  {dim(branch['createdAt'][:10])}" for branch in result["branches"])
    yield from [] if result["parents"] or result["branches"] else ["It has no branches and no parents"]


def _merged(result: Result) -> Iterator[str]:
    yield from (f"{change['action'].capitalize()} {change['path']}" for change in result["merged"])
    yield from (f"Conflict in {one['path']}. The branch's text is in {one['copyPath']}" for one in result["conflicts"])
    left = f", and left {counted(len(result['left']), 'file')}" * bool(result["left"])
    yield f"Merged {counted(len(result['merged']), 'change')} into {result['parent']}{left}"


def _backed_up(result: Result) -> Iterator[str]:
    held = f"{counted(result['fileCount'], 'file')} and {counted(result['versionCount'], 'version')}"
    yield f"Wrote {held} to {result['file']} ({result['bytes'] / 2**20:.1f} MB)"


def _restored(result: Result) -> Iterator[str]:
    same = f"; {result['unchanged']:,} were there already" * bool(result["unchanged"])
    what = counted(result["restored"], "file") + " and the history" * result["history"]
    yield f"Restored {what} to {result['vault']}{same}"


VIEWS: Views = {
    "token_create": _new_token,
    "token_list": _tokens,
    **dict.fromkeys(("agent_upsert", "agent_get", "agent_add_key", "agent_revoke_key", "agent_disable"), _agent),
    "agent_list": _agents,
    "journal_head": _head,
    "journal_list": _journal,
    "journal_verify": _verified,
    "webhook_register": _registered,
    "webhook_list": _webhooks,
    "webhook_delete": _webhook_deleted,
    "branch_list": _family,
    "branch_merge": _merged,
    "memory_backup": _backed_up,
    "restore_backup": _restored,
}
