"""The formulas of a page as SVG that is safe to put in it. They need no font and take the colour of the text."""

import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import nh3

from vault_memory.notes.drawing.engine import SECONDS, be_program, run_program

_COMPONENTS = ("startup", "core", "adaptors/liteDOM", "input/tex-full", "output/svg", "output/svg/fonts/tex")
_SETTINGS = "var global = globalThis, MathJax = {loader: {load: []}, startup: {typeset: false}};"
_SILENCE = "var console = {log() {}, warn() {}, error() {}};"
_SECONDS_EACH = 3
_MOST_CHARACTERS = 20_000_000
_SCRIPT_STACK_BYTES, _THREAD_STACK_BYTES = 3 * 2**20, 16 * 2**20
"""The first is well below the second, so that deep nesting is an error and no crash."""
_LONG_EX = 36
"""A formula wider than this may not fit a line on a phone."""

_SHAPES = {"svg", "defs", "g", "use", "path", "rect", "line", "ellipse", "polygon", "text", "a"}
_ATTRIBUTES = {
    *("id", "href", "d", "points", "transform", "viewBox", "preserveAspectRatio", "width", "height"),
    *("x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "rx", "ry", "fill", "stroke", "stroke-width", "stroke-dasharray"),
    *("stroke-linecap", "font-size", "font-family", "font-style", "font-weight"),
    *("data-line", "data-frame", "data-table", "data-labels"),
}
_OWN_NAME = re.compile(r"MJX-|mjx-eqn")
_LENGTH = r'[ "]{}(?:: |=")(-?[\d.]+)ex'


class Formula(NamedTuple):
    latex: str
    display: bool


@dataclass(frozen=True)
class Typeset:
    results: list[dict[str, str]]
    """For each formula its `svg`, or the `reason` that there is none."""
    glyphs: str
    """An `svg` element with the outlines of the formulas' letters, which must be in the same page."""


def typeset(formulas: list[Formula]) -> Typeset:
    """Draws the formulas in order, so that a macro or a label holds in those that follow."""
    return Typeset(**run_program(__name__, formulas))


def _answer(formulas: list[tuple[str, bool]]) -> dict[str, Any]:
    # On Windows a call in QuickJS takes three times the stack, and a matrix needs more than the main thread has.
    threading.stack_size(_THREAD_STACK_BYTES)
    return ThreadPoolExecutor(1).submit(_draw_all, formulas).result()


def _draw_all(formulas: list[tuple[str, bool]]) -> dict[str, Any]:
    deadline, room = time.monotonic() + SECONDS * 2 / 3, _MOST_CHARACTERS
    script = _mathjax()
    script.get("begin")("\n".join(latex for latex, _ in formulas).encode(errors="replace").decode())
    script.set_time_limit(_SECONDS_EACH)

    def draw(latex: str, display: bool) -> dict[str, str]:
        nonlocal room
        if room < 0 or time.monotonic() > deadline:
            return {"reason": "The page has too many formulas"}
        try:
            result: dict[str, str] = json.loads(script.eval(f"draw(...{json.dumps([latex, display])}).slice(0)"))
        except Exception:  # QuickJS ends a script that is out of time or memory in several ways.
            return {"reason": "It takes too much time or memory"}
        room -= len(result.get("svg", ""))
        return result

    results = [draw(*formula) for formula in formulas]
    for index, (latex, display) in enumerate(formulas):
        # A reference may come before its label.
        if re.search(r"\\(eq)?ref\b", latex) and "svg" in (again := draw(latex, display)):
            results[index] = again
        if "svg" in results[index]:
            results[index] = {"svg": _fit_for_page(results[index]["svg"], latex)}
    glyphs = _clean(f"<svg>{json.loads(script.eval('glyphs().slice(0)'))}</svg>")
    return {"results": results, "glyphs": glyphs.replace("<svg", '<svg class="glyphs" aria-hidden="true"', 1)}


def _mathjax() -> Any:
    import quickjs

    script = quickjs.Context()
    script.set_memory_limit(2**29)
    script.set_max_stack_size(_SCRIPT_STACK_BYTES)
    script.eval(_SETTINGS + _SILENCE)
    folder = Path(str(distribution("django-static-mathjax").locate_file("mathjax/static/mathjax/es5")))
    for file in (*(folder / f"{name}.js" for name in _COMPONENTS), Path(__file__).with_suffix(".js")):
        script.eval(file.read_text(encoding="utf-8") + "\n;0")
    return script


def _fit_for_page(svg: str, latex: str) -> str:
    """A page allows no `style`, so the lengths that were in it become data. MathJax reckons two `ex` to an `em`."""
    opening, _, rest = svg.replace("xlink:href", "href").partition(">")
    names = {"vertical-align": "data-rise", "min-width": "data-least", "width": "width", "height": "height"}
    lengths = {name: re.search(_LENGTH.format(written), opening) for written, name in names.items()}
    given = "".join(f' {name}="{float(found[1]) / 2:.3f}em"' for name, found in lengths.items() if found)
    if lengths["width"] and float(lengths["width"][1]) > _LONG_EX:
        given += " data-long"
    cleaned = _clean(re.sub(r' (width|height)="[^"]*ex"', "", opening) + ">" + rest)
    return cleaned.replace("<svg", f'<svg role="img" aria-label="{escape(latex.strip())}"{given}', 1)


def _allowed(tag: str, name: str, value: str) -> str | None:
    if name == "id" or (name == "href" and not (tag == "a" and re.match("https?://|mailto:", value))):
        return value if _OWN_NAME.match(value.removeprefix("#") if name == "href" else value) else None
    # A colour may be the address of a pattern.
    return None if name in ("fill", "stroke") and re.search(r"url|\\", value, re.IGNORECASE) else value


_clean = nh3.Cleaner(
    tags=_SHAPES,
    attributes={"*": _ATTRIBUTES},
    attribute_filter=_allowed,
    allowed_classes={tag: {"mjx-dashed", "mjx-dotted"} for tag in ("line", "rect")},
).clean

if __name__ == "__main__":
    be_program(_answer)
