"""What the logs tell of the past: what helped what, and how the votes went."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container
from datetime import UTC, datetime, timedelta

from vault_memory.memory.utility.books import books_of
from vault_memory.memory.utility.entries import anonymous
from vault_memory.memory.utility.records import Record
from vault_memory.vault.vault import Vault


def used_by(vault: Vault, episode: str) -> list[str]:
    """The records that were retrieved for this episode's task."""
    with books_of(vault) as books:
        lines = [line for task in (episode, anonymous(episode)) for line in books.ledger().outcome_of(task)]
    return list(dict.fromkeys(key for line in lines for key, _ in line.records))


def tasks_using(vault: Vault, record: str) -> set[str]:
    """Returns the tasks that a record was retrieved for, some of them by their anonymous names."""
    with books_of(vault) as books:
        lines = [line for lines in books.ledger().outcomes.values() for line in lines]
    return {line.task for line in lines if any(key == record for key, _ in line.records)}


def votes_by_week(vault: Vault, records: Container[str]) -> dict[str, Counter[str]]:
    """The votes that stand on these records, by the Monday of their week, oldest first."""
    with books_of(vault) as books:
        votes = sorted(entry for entry in books.ledger().entries if entry.event == "vote")
    standing = {(vote.task or vote.id, key): vote for vote in votes for key, _ in vote.records if key in records}
    weeks: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for vote in sorted(standing.values()):
        day = datetime.fromtimestamp(vote.at, UTC).date()
        weeks[str(day - timedelta(day.weekday()))][vote.verdict] += 1
    return weeks


def walk(start: str, neighbours: Callable[[str], list[Record]], most: int) -> list[tuple[Record, int]]:
    """A chain from a record, depth first, with each one's depth. Where it has more than `most`, the nearest stay."""
    children: dict[str, list[Record]] = {start: []}
    for key in (waiting := [start]):
        for record in neighbours(key) if len(children) <= most else ():
            if record.key not in children and len(children) <= most:
                children[key].append(record)
                children[record.key] = []
                waiting.append(record.key)

    def below(key: str, depth: int) -> list[tuple[Record, int]]:
        return [step for record in children[key] for step in ((record, depth), *below(record.key, depth + 1))]

    return below(start, 1)
