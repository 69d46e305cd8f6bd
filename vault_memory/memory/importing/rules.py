"""Importing agents' instructions, as a memory for each rule."""

import re
from pathlib import Path
from typing import Any

from vault_memory.converters.rules import RuleFile, is_rule_file, rules_in
from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.git.identity import checkout_at
from vault_memory.memory.importing.origins import origin_key, remember_origins
from vault_memory.memory.importing.run import Run
from vault_memory.memory.importing.source import Source, ZipSource
from vault_memory.memory.memories.adding import NewMemory, add
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import read_memories
from vault_memory.memory.memories.twins import same_text
from vault_memory.memory.projects import ALWAYS, EVERY, PROJECT, Workplace, workplace_of
from vault_memory.model.limits import CONTENT_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.secrets import redact_values
from vault_memory.vault.catalog.memory_notes import text_key

_MOST_RULES = 2000
_OWN_FOLDER = re.compile(r"/\.(?:cursor|claude|codex)(?:/.*)?$")
_PERSONAL = ("claude.local.md", "agents.override.md")


def rule_files(source: Source, *, in_any_case: bool) -> list[NotePath]:
    place = source.place.as_posix()
    return [name for name in source.sizes if is_rule_file(f"{place}/{name}", in_any_case=in_any_case)]


def import_rules(run: Run, source: Source, files: list[NotePath]) -> None:
    run.outcome.formats.append("agent rules")
    arriving: list[tuple[NewMemory, Workplace]] = []
    for name in files:
        with run.leaving_out(name):
            if not (found := rules_in(source.text(name, CONTENT_BYTES))).rules:
                raise InvalidArgument("It holds no rule. A file that it includes with @ is not read.")
            if len(found.rules) > _MOST_RULES:
                raise TooLarge(f"It holds over {_MOST_RULES:,} rules. Split it.")
            arriving += _memories(run, source, name, found)
    run.total += len(arriving)
    seen = set[str]()
    for new, workplace in arriving:
        run.done += 1
        (text, title), _ = redact_values([new.text, new.properties.get("title", "")])
        origin = origin_key(*workplace.names[:1], *workplace.repositories[:1], title, text_key(text))
        if origin in seen or run.note_from(origin) or _is_known(run, text, title, workplace):
            run.outcome.skipped += 1
        elif run.dry_run:
            run.outcome.memories.append(text)
        else:
            with run.leaving_out(f"{new.properties['source']}, the rule {text[:60]!r}"):
                added = add(run.vault, run.caller, new, even_if_known=True)
                remember_origins(run.vault.whole.history, [(origin, added.path)])
                run.outcome.created.append(added.path)
                run.outcome.warnings += added.warnings
        seen.add(origin)


def _memories(run: Run, source: Source, name: NotePath, found: RuleFile) -> list[tuple[NewMemory, Workplace]]:
    """Makes a memory of each rule.

    A rule for only some files says so in its text, which is all that an agent is given.
    """
    governed = Path(_OWN_FOLDER.sub("", (source.place / name).parent.as_posix()) + "/")
    is_users = governed == Path.home().resolve()
    top, workplace = _project_of(run, source, governed, is_users)
    below = f"{governed.relative_to(top).as_posix()}/" if top in governed.parents else ""
    globs = [
        below + glob for glob in ([] if found.always else found.globs) or ["**"] if below or glob not in ("**", "**/*")
    ]
    scope = f"\n\nApplies to {', '.join(f'`{glob}`' for glob in globs)}." if globs else ""
    shared: dict[str, Any] = workplace.properties() if workplace.names else {PROJECT: EVERY}
    shared |= {"globs": globs, ALWAYS: (found.always and not below) or None, "source": name}
    shared["scope"] = "user" if is_users or name.rpartition("/")[2].lower() in _PERSONAL else None
    titles = (" › ".join(rule.headings) or found.description for rule in found.rules)
    return [
        (NewMemory(rule.text + scope, shared | ({"title": title[:300]} if title else {})), workplace)
        for rule, title in zip(found.rules, titles, strict=True)
    ]


def _project_of(run: Run, source: Source, governed: Path, is_users: bool) -> tuple[Path, Workplace]:
    """The top folder of the project that a file of rules is for, and that project. It has no name if it is any."""
    checkout = None if isinstance(source, ZipSource) else checkout_at(governed)
    checkout = None if checkout == Path.home().resolve() else checkout
    top = checkout or min(source.place, governed, key=lambda folder: len(folder.parts))
    if run.project or checkout or is_users or governed == run.vault.root:
        found = workplace_of(run.vault, run.caller, run.project or str(governed))
        return top, found or Workplace()
    # GitHub names a download after the repository and its branch.
    name = re.sub(r"-(?:main|master)$", "", source.title if isinstance(source, ZipSource) else top.name)
    run.outcome.warnings.append(
        f"The rules lie in no git repository, so their project is called {name}. For another, undo this and import"
        f" them with project, which is {EVERY} for all."
    )
    return top, Workplace((name,))


def _is_known(run: Run, text: str, title: str, workplace: Workplace) -> bool:
    """Whether the project has this rule, even if superseded. The same words under another heading are another rule."""
    if not (twins := same_text(run.vault, text)):
        return False
    with memory_table(run.vault) as table:
        here = table.holding_in(workplace)
        twins = [card for card in twins if here[card.entry.id]]
    titles = (twin.properties.text("title") or title for twin in read_memories(run.vault, twins))
    return caseless(title) in map(caseless, titles)
