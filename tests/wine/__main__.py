"""Runs pytest on a Windows Python under Wine: `just test-windows [pytest's arguments]`.

With `--python` first, the rest goes to that Python instead: `just test-windows --python -m vault_memory`.
"""

import sys

from tests.wine.building import PROJECT
from tests.wine.machine import Machine

PYTEST = ["-m", "pytest", "-n2"]

if sys.argv[1:2] == ["--python"]:
    runs = [sys.argv[2:]]
elif any(argument.startswith("tests") for argument in sys.argv[1:]):
    runs = [[*PYTEST, *sys.argv[1:]]]
else:
    # Wine starts a program by forking twice, so git starts five times slower in a process that has run other tests.
    parts = sorted({file.relative_to(PROJECT).parts[1] for file in PROJECT.glob("tests/**/test_*.py")})
    runs = [[*PYTEST, *sys.argv[1:], f"tests/{part}"] for part in parts]
with Machine().running() as machine:
    codes = [machine.python(*arguments) for arguments in runs]
sys.exit(max(codes))
