"""A Wine prefix with Python, git and this checkout, which is built once in the user's cache folder."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from select import select

import platformdirs

from tests.wine import building

_NEEDED = ("wine", "wineserver", "micromamba", "uv", "make", "x86_64-w64-mingw32-gcc")
_ZLIB = "/usr/x86_64-w64-mingw32/include/zlib.h"
# NumPy crashes on Wine's own C library, and Python on its WMI. The mount manager makes each `stat` several times
# slower, for a drive's serial number that is 0 anyway, and a hidden console doubles what it costs to start git. The
# others would open a window.
_LIBRARIES = "ucrtbase=n,b;wbemprox,mountmgr.sys,conhost.exe,mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d"
# Without kept bytecode, each process that a test starts would compile every library anew. A temporary folder is often
# in /dev, which Wine hides from git. A timeout that stands for "never" on Linux is too large for Windows' sockets.
_NOT_INHERITED = ("PYTHONDONTWRITEBYTECODE", "TMPDIR", "HF_HUB_ETAG_TIMEOUT")
# Wine 8 ends a program that calls CopyFile2, and shutil does without where it is missing.
_START_UP = "import _winapi; del _winapi.CopyFile2"


def _windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Machine:
    def __init__(self):
        missing = [program for program in _NEEDED if not shutil.which(program)]
        if missing := missing + ([] if os.path.exists(_ZLIB) else ["MinGW's zlib"]):
            sys.exit(f"Install {', '.join(missing)} first. docs/platforms.md names the packages.")
        self._folder = platformdirs.user_cache_path("vault-memory-wine", ensure_exists=True)
        self._python = self._built(f"python{building.PYTHON}", building.build_python)
        programs = (self._python, self._python / "Library/bin", self._built("git", building.build_git) / "bin")
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        self._environment = inherited | {
            "WINEPREFIX": str(self._folder / "prefix"),
            "WINEPATH": ";".join(map(_windows_path, programs)),
            "WINEDLLOVERRIDES": _LIBRARIES,
            # Wine 8 says that it has made a symbolic link, and makes none.
            "HF_HUB_DISABLE_SYMLINKS": "1",
            "WINEDEBUG": os.environ.get("WINEDEBUG", "-all"),
        }
        building.install_libraries(packages := self._python / "Lib/site-packages")
        (packages / "checkout.pth").write_bytes(f"{_windows_path(building.PROJECT)}\n{_START_UP}\n".encode())

    def _built(self, name, build):
        """The folder of this name. What was cut short is begun again."""
        folder, done = self._folder / name, self._folder / f"{name}.done"
        if not done.exists():
            print(f"Building {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            done.touch()
        return folder

    def _run(self, *command):
        return subprocess.run(command, env=self._environment, stdin=subprocess.DEVNULL, check=False).returncode

    def _build_prefix(self, _):
        if self._run("wine", "winecfg", "-v", "win10") or self._run("wineserver", "--wait"):
            sys.exit("Wine could not make its prefix.")

    @contextmanager
    def running(self):
        """Keeps Wine's server up, and then ends all that runs in the prefix, unless another run had started it."""
        self._built("prefix", self._build_prefix)
        # Every call to the system is a message to Wine's server, which answers five times sooner on the caller's core.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        is_ours = self._run("wineserver", "--persistent") == 0
        try:
            # Wine's services start with the first program, and would keep that one's pipes open.
            self._run("wine", "cmd", "/c", "exit")
            yield self
        finally:
            if is_ours:
                self._run("wineserver", "--kill")

    def python(self, *arguments):
        """Runs Python and gives its exit status. Under Wine it starts only if its standard streams are pipes."""
        # With random addresses, a start now and then finds one taken that Windows programs need.
        command = ["setarch", "--addr-no-randomize", "wine", self._python / "python.exe", *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, env=self._environment, **pipes) as process:
            process.stdin.close()
            # Wine's desktop may have inherited the pipe, which then does not end with Python.
            while (is_ready := select([process.stdout], [], [], 0.2)[0]) or process.poll() is None:
                if is_ready:
                    if not (output := process.stdout.read1()):
                        break
                    sys.stdout.buffer.write(output)
                    sys.stdout.flush()
        return process.returncode
