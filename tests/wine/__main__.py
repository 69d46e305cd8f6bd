"""Runs pytest on a Windows Python under Wine: `just test-windows [pytest's arguments]`.

With `--python` first, the rest goes to that Python instead: `just test-windows --python -m vault_memory`.
"""

import sys

from tests.wine.machine import Machine

arguments = sys.argv[2:] if sys.argv[1:2] == ["--python"] else ["-m", "pytest", "-n2", *sys.argv[1:]]
with Machine().running() as machine:
    sys.exit(machine.python(*arguments))
