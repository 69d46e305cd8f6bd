"""Files that ship with the package: inside it in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_HOME = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

WEB = _HOME / "web"
TEMPLATE = _HOME / "vault-template"
SKILLS = _PACKAGE / "cli" / "skills"
