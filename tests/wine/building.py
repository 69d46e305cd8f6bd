"""Makes the Windows programs that the tests need, each in a folder of its own."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

PYTHON = "3.13"
PROJECT = Path(__file__).parents[2]
_TARGET = "x86_64-w64-mingw32"
_WITHOUT = ("CURL", "OPENSSL", "EXPAT", "GETTEXT", "ICONV")
_FROM_USER32 = ("DispatchMessageA", "MsgWaitForMultipleObjects", "PeekMessageA", "TranslateMessage")


def _run(*command, **options):
    return subprocess.run(command, check=True, **options)


def build_python(folder):
    _run("micromamba", "create", "-qy", "-p", folder, "--platform", "win-64", "-c", "conda-forge", f"python={PYTHON}")
    # Rust's extensions take random numbers from this library, which Wine 8 lacks.
    (exports := folder / "exports.def").write_bytes(b"EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    _run(f"{_TARGET}-ld", "--shared", "-e", "0", "-o", folder / "bcryptprimitives.dll", exports)


def install_libraries(packages):
    """Brings Python's `site-packages` to the versions that this checkout has on Linux."""
    exported = _run("uv", "export", "-q", "--no-hashes", "--no-emit-project", cwd=PROJECT, stdout=subprocess.PIPE)
    platform = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    _run("uv", "pip", "install", "-q", "--target", packages, *platform, "-r", "-", input=exported.stdout)


def build_git(folder):
    """Compiles git for Windows from Debian's source, without HTTPS, and the shell that it needs to reach a folder."""
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        source = _git_source(Path(scratch))
        # The compiler has these in lower case, which only on Windows is the same name.
        for header in ("NTSecAPI.h", "Psapi.h", "tlHelp32.h"):
            (source / "compat" / header).write_bytes(f"#include <{header.lower()}>\n".encode())
        # Git asks a pipe for its name, to tell MSYS2's terminal, and crashes on Wine's empty answer.
        terminal = source / "compat/winansi.c"
        terminal.write_bytes(b"#undef DETECT_MSYS_TTY\n" + terminal.read_bytes())
        # Loading user32 is half of a start. Git needs it only to wait for pipes, and to seed its stack guard.
        defaults = source / "config.mak.uname"
        defaults.write_bytes(defaults.read_bytes().replace(b"-fstack-protector-strong", b""))
        (source / "user32.def").write_bytes("\n".join(["LIBRARY user32.dll", "EXPORTS", *_FROM_USER32, ""]).encode())
        _run(f"{_TARGET}-dlltool", "--input-def", "user32.def", "--output-delaylib", "libuser32.a", cwd=source)
        system = ["uname_S=MINGW", "uname_R=3", "MSYSTEM=MINGW64", "USE_LIBPCRE=", *(f"NO_{x}=1" for x in _WITHOUT)]
        tools = [f"CC={_TARGET}-gcc", f"AR={_TARGET}-ar", f"RC={_TARGET}-windres -O coff"]
        flags = ["CFLAGS=-O0", "LDFLAGS=-s -static -L."]
        _run("make", f"-sj{os.cpu_count()}", *system, *tools, *flags, "git.exe", cwd=source)
        (folder / "bin").mkdir()
        shutil.move(source / "git.exe", folder / "bin")
    (folder / "share/git-core/templates/hooks").mkdir(parents=True)
    (folder / "share/git-core/templates/description").touch()
    _run(f"{_TARGET}-gcc", "-municode", "-s", "-o", folder / "bin/sh.exe", Path(__file__).with_name("sh.c"))


def _git_source(scratch):
    """From the mirrors that apt has, through lists of our own, since few machines have those of sources."""
    entry = ["--format", "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages", "Label: Debian"]
    (scratch / "sources.list").write_bytes(_run("apt-get", "indextargets", *entry, stdout=subprocess.PIPE).stdout)
    (scratch / "lists/partial").mkdir(parents=True)
    places = {"Etc::sourcelist": scratch / "sources.list", "Etc::sourceparts": "-"}
    places |= {"State::lists": scratch / "lists", "Cache": scratch}
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={place}" for name, place in places.items())]
    _run(*apt, "update")
    _run(*apt, "source", "--download-only", "git", cwd=scratch)
    (source := scratch / "git").mkdir()
    _run("tar", "xf", *scratch.glob("git_*.orig.tar.xz"), "--strip-components=1", cwd=source)
    return source
