"""The cases in `spelling_cases.py`, on the disk of macOS or Windows, or on Linux on doubles of theirs."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.systems.folding import pytest_with_double

if sys.platform == "linux":

    @pytest.mark.skipif(not shutil.which("cc"), reason="The double needs a C compiler")
    def test_names_on_doubles_of_other_disks(tmp_path):
        cases = Path(__file__).with_name("spelling_cases.py")
        options = ("-n0", "-q", f"--basetemp={tmp_path / 'cases'}")
        done = pytest_with_double(tmp_path, cases, *options, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr

else:
    from tests.systems.spelling_cases import *  # noqa: F403
