"""What a backup holds, and where: a gzipped tar that any tool can unpack."""

import re

from vault_memory.config.places import VAULT_FOLDER
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.history import history

FORMAT = 1
MARK = "vault-memory-backup.json"
"""The first member: the format, and when it was made."""
SUMS = "sha256.json"
"""The last: the hash of every other file."""
NOTES = "vault"
HISTORY, RETRIEVALS, SETTINGS = f"data/{history.FILE}", "data/retrievals-1.jsonl", "data/settings.toml"

_OUR_FOLDER = re.compile(rf"(?:\.trash|\.obsidian|{re.escape(VAULT_FOLDER)}|{PRIVATE}/\.feedback)(?:/|$)")
_NEVER = (".obsidian/plugins/", f"{VAULT_FOLDER}/local/")
"""Plugins hold programs and their keys."""
_RULE_FILES = (".gitignore", ".gitattributes", ".gitkeep")


def is_backed_up(path: str) -> bool:
    """Of a file or folder in the vault. Hidden ones such as `.git` and `.env` may hold credentials, or run code."""
    ours = _OUR_FOLDER.match(path)
    *folders, name = path[ours.end() if ours else 0 :].split("/")
    is_hidden = any(folder.startswith(".") for folder in folders) or (name.startswith(".") and name not in _RULE_FILES)
    return not is_hidden and not f"{path}/".lower().startswith(_NEVER)
