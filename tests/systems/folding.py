"""Running tests on a double of the disks of macOS and Windows: `python -m tests.systems.folding apfs tests/sync`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

DISKS = ("apfs", "hfs", "ntfs")


def pytest_with_double(folder, *arguments, **options):
    """Runs pytest in a process in which, below a folder such as `apfs-disk`, names work as on that disk."""
    library = folder / "folding_disk.so"
    source = Path(__file__).with_name("folding_disk.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    command = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(command, env={**os.environ, "LD_PRELOAD": str(library)}, check=False, **options)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in DISKS:
        sys.exit(f"Give one of {', '.join(DISKS)}, then pytest's arguments.")
    with tempfile.TemporaryDirectory() as scratch:
        done = pytest_with_double(Path(scratch), f"--basetemp={scratch}/{sys.argv[1]}-disk", *sys.argv[2:])
    sys.exit(done.returncode)
