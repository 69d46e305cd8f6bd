"""Code, coloured by Pygments."""

from functools import cache
from html import escape

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

from vault_memory.notes.render.clean import TOKEN_PREFIX

# Many lexers take quadratic time on what they do not expect, so only code of an ordinary shape is coloured.
_LONGEST_CODE = 20_000
_LONGEST_LINE = 500

_LANGUAGES = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}
_FORMATTER: "HtmlFormatter[str]" = HtmlFormatter(nowrap=True, classprefix=TOKEN_PREFIX)


def code_html(code: str, language: str) -> str:
    """The inside of a `code` element. An unknown language is shown plain."""
    if language not in _LANGUAGES or len(code) > _LONGEST_CODE or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return escape(code)
    return highlight(code, _lexer(language), _FORMATTER)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)
