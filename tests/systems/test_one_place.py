"""What differs by system is in `vault_memory/system/`, and nowhere else."""

import re
from pathlib import Path

import vault_memory

ASKING = r"sys\.platform|os\.name\b|os\.uname|platform\.(system|machine|uname)|import platform\b|hasattr\(os,"
ONE_SYSTEM = r"import (fcntl|resource|msvcrt|winreg|pwd)\b|os\.(fsync|killpg|kill|fork|getuid|geteuid)\(|creationflags"


def test_no_other_module_asks_for_the_system_or_calls_what_only_one_has():
    package, pattern = Path(vault_memory.__file__).parent, re.compile(f"{ASKING}|{ONE_SYSTEM}")
    found = {
        file.relative_to(package).as_posix()
        for file in package.rglob("*.py")
        if pattern.search(file.read_text(encoding="utf-8"))
    }
    assert "system/files.py" in found
    assert [name for name in found if not name.startswith("system/")] == []
