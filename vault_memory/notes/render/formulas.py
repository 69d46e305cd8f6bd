"""LaTeX as MathML."""

import re
from html import escape, unescape
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from vault_memory.notes.render.elements import element

_LONGEST = 5000
# A few lines of macros can expand to gigabytes.
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment)(?![A-Za-z])")


def formula_html(latex: str, *, display: bool) -> str:
    """A `math` element, or the source if it is faulty, very long or defines macros."""
    if len(latex) > _LONGEST or _MACRO.search(latex):
        return formula_source(latex)
    try:
        math = convert_to_element(latex, display="block" if display else "inline")
    except Exception:  # The library's errors share no base, and it lets IndexError and StopIteration out too.
        return formula_source(latex)
    # It keeps symbols as character references. Its own `convert` unescapes the whole markup, and `\text{<b>}` with it.
    for node in math.iter():
        node.text = node.text and unescape(node.text)
    return tostring(math, encoding="unicode", short_empty_elements=False)


def formula_source(latex: str) -> str:
    return element("code", {"class": "math-source"}, escape(latex.strip()))
