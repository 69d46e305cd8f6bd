"""The settings, from the vault's `config.toml`, the user's `settings.toml` and the environment.

`config.toml` arrives from other people, so it can set nothing that reaches the network or discards history.
"""

import ipaddress
import json
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, field_validator

from vault_memory.config.places import VAULT_FOLDER, Places

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"
_FOLDER = r"^[^./\\][^/\\]*(/[^./\\][^/\\]*)*$"

_ENVIRONMENT = {
    "VAULT_MEMORY_MODEL": ("embedding", "model"),
    "VAULT_MEMORY_EMBEDDING_URL": ("embedding", "url"),
    "VAULT_MEMORY_EMBEDDING_KEY": ("embedding", "key"),
    "VAULT_MEMORY_LLM_URL": ("llm", "url"),
    "VAULT_MEMORY_LLM_MODEL": ("llm", "model"),
    "VAULT_MEMORY_LLM_KEY": ("llm", "key"),
    "VAULT_MEMORY_CHROMA_URL": ("vectors", "url"),
    "VAULT_MEMORY_CHROMA_KEY": ("vectors", "key"),
    "VAULT_MEMORY_POLL": ("watch", "poll"),
}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class SearchSettings(Section):
    fusion: Literal["scores", "ranks"] = "scores"


class FolderSettings(Section):
    """Where new records go. A property marks a note as one, wherever it is."""

    memory: str = "memory"
    episodes: str = "episodes"
    skills: str = "skills"
    agents: str = "agents"

    @field_validator("*")
    @classmethod
    def _in_the_vault(cls, folder: str) -> str:
        if not re.fullmatch(_FOLDER, folder := folder.strip("/")):
            raise ValueError("give a folder of the vault, such as notes/memory, with no name that starts with a dot")
        return folder


class MemorySettings(Section):
    supersede_above: float | None = Field(default=None, gt=0, le=1)
    """A new memory that shares this much of its words with an old one supersedes it."""
    utility_weight: float = Field(default=0.7, ge=0, le=1)


class SharedSettings(Section):
    """What the vault's own `config.toml` may set."""

    exclude: tuple[str, ...] = ()
    search: SearchSettings = SearchSettings()
    folders: FolderSettings = FolderSettings()
    memory: MemorySettings = MemorySettings()

    @field_validator("exclude", mode="before")
    @classmethod
    def _one_or_many(cls, patterns: object) -> object:
        return [patterns] if isinstance(patterns, str) else patterns


class EmbeddingSettings(Section):
    model: str = DEFAULT_MODEL
    file: str | None = None
    url: str | None = None
    key: str | None = Field(default=None, repr=False)
    send_private: bool | None = None
    """Whether the endpoint is sent what is in `private/`. Unless it is set, only one on this computer is."""
    pooling: Literal["mean", "first"] = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""
    floor: float | None = Field(default=None, ge=0, lt=1)
    baseline: float = Field(default=0, ge=0, lt=1)
    """The cosine that the model gives to texts that have nothing in common."""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"


class LlmSettings(Section):
    url: str | None = None
    """The address of an OpenAI-compatible endpoint. Without one, no LLM is used."""
    model: str = ""
    key: str | None = Field(default=None, repr=False)
    timeout: float = Field(default=30, gt=0)
    """Seconds for one answer, retries included."""
    rerank: bool = False
    merge: bool = True
    send_private: bool | None = None
    """Whether the endpoint is sent what is in `private/`. Unless it is set, only one on this computer is."""


class WatchSettings(Section):
    poll: bool = False


class HistorySettings(Section):
    keep_days: float | None = Field(default=None, gt=0)


class SyncSettings(Section):
    quiet_seconds: float = Field(default=30, gt=0)
    interval_seconds: float = Field(default=300, gt=0)


class SessionSettings(Section):
    idle_hours: float = Field(default=24, gt=0)


class EpisodeSettings(Section):
    share: bool = False


class WebhookSettings(Section):
    retry_seconds: tuple[PositiveFloat, ...] = (1, 5, 120, 1800)
    """The wait before each further try."""


class WebSettings(Section):
    remote_images: bool = False


class VectorSettings(Section):
    url: str | None = None
    """The address of a Chroma server. Without one, the vectors are kept in the cache folder."""
    key: str | None = Field(default=None, repr=False)
    tenant: str = "default_tenant"
    database: str = "default_database"


class ServerSettings(Section):
    allowed_hosts: tuple[str, ...] = ()
    """The host names and addresses that the server answers to, as a browser sends them but with no port."""
    trusted_proxies: tuple[str, ...] = ()
    """The addresses and networks of the proxies whose forwarding headers are believed."""

    @field_validator("allowed_hosts")
    @classmethod
    def _hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        def spelled(host: str) -> str:
            if re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*", host, re.ASCII):
                return host.lower()
            try:
                return str(ipaddress.IPv6Address(host.strip("[]")))
            except ValueError:
                raise ValueError(f"{host!a} is not a host name or address. Give no scheme, port or *") from None

        return tuple(map(spelled, hosts))

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: tuple[str, ...]) -> tuple[str, ...]:
        def spelled(proxy: str) -> str:
            try:
                return str(ipaddress.ip_network(proxy))
            except ValueError:
                raise ValueError(f"{proxy!a} is not an address, or a network such as 10.0.0.0/24") from None

        return tuple(map(spelled, proxies))


class RateSettings(Section):
    """Calls a minute for each token. Zero lifts the limit."""

    reads: int = Field(default=1000, ge=0)
    writes: int = Field(default=100, ge=0)
    searches: int = Field(default=200, ge=0)


class UserSettings(Section):
    embedding: EmbeddingSettings = EmbeddingSettings()
    llm: LlmSettings = LlmSettings()
    watch: WatchSettings = WatchSettings()
    history: HistorySettings = HistorySettings()
    sync: SyncSettings = SyncSettings()
    sessions: SessionSettings = SessionSettings()
    episodes: EpisodeSettings = EpisodeSettings()
    webhooks: WebhookSettings = WebhookSettings()
    web: WebSettings = WebSettings()
    vectors: VectorSettings = VectorSettings()
    server: ServerSettings = ServerSettings()
    rates: RateSettings = RateSettings()


@dataclass(frozen=True)
class Settings:
    shared: SharedSettings
    user: UserSettings
    obsidian_excluded: tuple[str, ...] = ()
    attachment_folder: str = "attachments"
    """Where attachments go: from the root, or from the note's own folder if it starts with `./`."""
    faults: dict[str, str] = field(default_factory=dict)
    """What is wrong, by settings file. A faulty setting keeps its default."""
    parsed: dict[str, dict[str, Any]] = field(default_factory=dict, repr=False)
    """What each file held when it could last be parsed."""


def _files(root: Path, places: Places) -> tuple[Path, Path, Path]:
    return root / VAULT_FOLDER / "config.toml", places.settings, root / ".obsidian" / "app.json"


def settings_stamp(root: Path, places: Places) -> list[tuple[int, int] | None]:
    """Returns a value that changes whenever one of the settings files does."""
    found = (path.stat() if os.path.isfile(path) else None for path in _files(root, places))
    return [status and (status.st_mtime_ns, status.st_size) for status in found]


def load_settings(
    root: Path, places: Places, environment: Mapping[str, str] = os.environ, previous: Settings | None = None
) -> Settings:
    """Reads all settings. A file that cannot be parsed counts as in `previous`, so a typo lifts no exclusion."""
    faults: dict[str, str] = {}
    parsed = dict(previous.parsed) if previous else {}
    shared_file, user_file, obsidian_file = _files(root, places)
    shared_name, user_name = f"/{VAULT_FOLDER}/config.toml", str(places.settings)
    shared = _read(shared_file, shared_name, faults, parsed)
    user = _read(user_file, user_name, faults, parsed)
    for variable, (section, key) in _ENVIRONMENT.items():
        if environment.get(variable) and isinstance(table := user.setdefault(section, {}), dict):
            table[key] = environment[variable]
    obsidian = _read(obsidian_file, "/.obsidian/app.json", faults, parsed)
    excluded, attachments = obsidian.get("userIgnoreFilters"), obsidian.get("attachmentFolderPath")
    return Settings(
        _validate(SharedSettings, shared, shared_name, faults),
        _validate(UserSettings, user, user_name, faults),
        tuple(item for item in excluded if isinstance(item, str)) if isinstance(excluded, list) else (),
        attachments if isinstance(attachments, str) else Settings.attachment_folder,
        faults,
        parsed,
    )


def _read(path: Path, name: str, faults: dict[str, str], parsed: dict[str, dict[str, Any]]) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        values = json.loads(text) if path.suffix == ".json" else tomllib.loads(text)
        parsed[name] = values if isinstance(values, dict) else {}
    except (FileNotFoundError, NotADirectoryError):
        parsed[name] = {}
    except (OSError, ValueError, RecursionError) as error:
        meanwhile = "The earlier settings hold" if parsed.get(name) else "These settings are ignored"
        faults[name] = f"{meanwhile} until the file is mended: {error}"
    # Faulty settings are later taken out of it, and its tables.
    return {key: dict(value) if isinstance(value, dict) else value for key, value in parsed.get(name, {}).items()}


S = TypeVar("S", bound=Section)


def _validate(kind: type[S], values: dict[str, Any], name: str, faults: dict[str, str]) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        reasons = []
        for fault in error.errors():
            section, *rest = map(str, fault["loc"])
            unknown = fault["type"] == "extra_forbidden"
            reason = "this file has no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
            reasons.append(f"{'.'.join([section, *rest])}: {reason.replace('a valid tuple', 'a list in [brackets]')}")
            if rest and isinstance(values.get(section), dict):
                values[section].pop(rest[0], None)
            else:
                values.pop(section, None)
        faults[name] = f"Ignored until mended: {'; '.join(reasons)}."
        return kind.model_validate(values)
