"""Records this release: `just release`. What an earlier release recorded never changes."""

import json
import sys
from pathlib import Path

from tests.compatibility.stored import write_archive
from tests.compatibility.surface import surfaces
from vault_memory.model.release import VERSION

if (folder := Path(__file__).with_name("releases") / VERSION).exists():
    sys.exit(f"{VERSION} is recorded already. Raise the version in vault_memory/model/release.py.")
folder.mkdir()
for name, entries in surfaces().items():
    lines = (f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in entries.items())
    (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")
write_archive(folder / "stored.tar.xz")
