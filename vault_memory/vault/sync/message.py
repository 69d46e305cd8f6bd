"""Commit messages that say what changed, and through whom."""

from collections import Counter
from collections.abc import Mapping, Sequence

from vault_memory.git.trees import Difference
from vault_memory.model.paths import NotePath
from vault_memory.notes.secrets import redact

_SUBJECT = 72
_MOST_LISTED = 200


def verb_for(change: Difference) -> str:
    if change.old and change.new:
        return "move" if change.is_move else "update"
    return "add" if change.new else "delete"


def message_for(changes: Sequence[Difference], agents: Mapping[str, Sequence[str]], trailers: Sequence[str]) -> str:
    """Writes a commit's message. `agents` names those who changed each path through vault-memory."""
    named = {path: [" ".join(name.split()) for name in names] for path, names in agents.items()}
    everyone = list(dict.fromkeys(name for change in changes for name in named.get(change.path, ())))
    by = _in_brackets(everyone if len(everyone) <= 3 else [f"{len(everyone)} agents"])
    subject = ", ".join(f"{verb_for(change)} {NotePath(change.path).name}" for change in changes[:10]) + by
    if len(subject) > _SUBJECT or len(changes) > 10:
        noun = "note" if all(NotePath(change.path).is_note for change in changes) else "file"
        counts = Counter(map(verb_for, changes))
        subject = ", ".join(f"{verb} {count} {noun}{'s' * (count > 1)}" for verb, count in counts.items()) + by
    lines = [
        f"{verb_for(change)} {f'{change.old_path} to ' * change.is_move}{change.path}"
        + _in_brackets(named.get(change.path, ()))
        for change in changes[:_MOST_LISTED]
    ]
    lines += [f"and {len(changes) - _MOST_LISTED} more"] * (len(changes) > _MOST_LISTED)
    parts = [subject[0].upper() + subject[1:], "\n".join(lines), "".join(f"Agent: {name}\n" for name in everyone)]
    return redact("\n\n".join(parts))[0] + "".join(f"{line}\n" for line in trailers)


def _in_brackets(names: Sequence[str]) -> str:
    return f" ({', '.join(names)})" if names else ""
