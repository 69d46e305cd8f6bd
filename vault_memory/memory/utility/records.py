"""What has a utility: a memory or an episode."""

from contextlib import suppress
from dataclasses import dataclass

from vault_memory.errors import InvalidArgument, InvalidPath, NotFound
from vault_memory.memory.episodes.episode_table import EpisodeRow, all_episodes, episode_named, is_episode_id
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import find_note, memory_table
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import is_private
from vault_memory.vault.vault import Vault


@dataclass(frozen=True)
class Record:
    key: str
    """The record's name in the logs: its caseless id, or its wire path if it has none."""
    path: NotePath
    shared: bool

    @staticmethod
    def of_memory(card: Card) -> "Record":
        return Record(card.key, card.path, card.is_shared)

    @staticmethod
    def of_episode(episode: EpisodeRow) -> "Record":
        return Record(episode.id, episode.path, not is_private(episode.path))


def find_record(vault: Vault, id_or_path: str) -> Record:
    if episode := episode_named(vault, id_or_path):
        return Record.of_episode(episode)
    if is_episode_id(id_or_path):
        raise NotFound(f"There is no episode {id_or_path[:100]}. It may have been pruned.")
    entry = find_note(vault, id_or_path)
    with memory_table(vault) as table:
        if card := table.cards.get(entry.id):
            return Record.of_memory(card)
    raise InvalidArgument(f"{entry.path.wire} is neither a memory nor an episode, so it has no utility.")


def records_among(vault: Vault, names: list[str]) -> list[Record]:
    """Returns the records that these ids and paths name, each once, without what is gone or is an ordinary note."""
    found: dict[str, Record] = {}
    for name in dict.fromkeys(names):
        with suppress(InvalidArgument, InvalidPath, NotFound):
            record = find_record(vault, name)
            found.setdefault(record.key, record)
    return list(found.values())


def every_record(vault: Vault, caller: Caller) -> set[str]:
    """Returns the keys of all the memories and episodes that the caller sees."""
    episodes = all_episodes(vault, caller)
    with memory_table(vault) as table:
        return {card.key for card in table.cards.values()} | {episode.id for episode in episodes}
