"""An owner that a client starts in the background."""

import sys
from pathlib import Path

from vault_memory.server.owner import run_in_background

run_in_background(Path(sys.argv[1]))
