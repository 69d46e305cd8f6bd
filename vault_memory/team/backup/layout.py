"""What a backup holds, and where: a gzipped tar that any tool can unpack."""

import re

from vault_memory.config.places import VAULT_FOLDER
from vault_memory.model.privacy import PRIVATE
from vault_memory.vault.history import history

FORMAT = 1
MARK = "vault-memory-backup.json"
"""The archive's first member, which gives the format and when the backup was made."""
SUMS = "sha256.json"
"""The archive's last member, which gives the hash of every other file."""
NOTES = "vault"
HISTORY, RETRIEVALS, SETTINGS = f"data/{history.FILE}", "data/retrievals-1.jsonl", "data/settings.toml"

_OUR_FOLDER = re.compile(rf"(?:\.trash|\.obsidian|{re.escape(VAULT_FOLDER)}|{PRIVATE}/\.feedback)(?:/|$)")
_NEVER = (".obsidian/plugins/", f"{VAULT_FOLDER}/local/")
"""Plugins hold programs and their keys."""
_RULE_FILES = (".gitignore", ".gitattributes", ".gitkeep")


def is_backed_up(path: str) -> bool:
    """Whether a backup takes this file or folder. Hidden ones such as `.git` may hold credentials, or run code."""
    ours = _OUR_FOLDER.match(path)
    *folders, name = path[ours.end() if ours else 0 :].split("/")
    is_hidden = any(folder.startswith(".") for folder in folders) or (name.startswith(".") and name not in _RULE_FILES)
    return not is_hidden and not f"{path}/".lower().startswith(_NEVER)
