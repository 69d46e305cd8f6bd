"""Opens a vault's notes and canvases in Chromium at a phone's width, and names all that is not drawn as in Obsidian.

It serves a copy of the vault. It exits with 1 if a page fails, logs an error or asks another host for anything.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Error, sync_playwright

from tests.web.conftest import CHROMIUM, QUIET, serving
from vault_memory.notes.render.styles import declarations_of, style_attributes

_SETTLED = "!document.querySelector('[data-later]:not([data-drawn])')"
_FINDINGS = r"""() => {
    const prose = document.querySelector("article .prose");
    const all = (selector, name) => [...prose.querySelectorAll(selector)].map(name);
    const drawn = /^(mermaid|math|base|query|dataview|dataviewjs|tasks|ad-.*)$/;
    const words = prose.cloneNode(true);
    for (const code of words.querySelectorAll("code, pre, [data-later]")) code.replaceWith("\n");
    const markup = /!?\[\[.+?\]\]|\]\(\S+\)|\$\$|%%|==\S.*?==|\*\*\S.*?\*\*|~~\S.*?~~|\[![\w-]+\]|\[\^\w+\]|\| *:?---/g;
    const shape = (text) => text.replace(/(?<=^!?\W\W).+(?=\W\W$|\W$)/, "…");
    return [
        ...all("[data-later]", (block) => `later: ${block.dataset.later}`),
        ...all(".undrawn", (reason) => `source: ${reason.textContent.split("\n")[0]}`),
        ...all("pre[data-language]:not([data-later] *)", (block) => block.dataset.language)
            .filter((language) => drawn.test(language)).map((language) => `source: a ${language} block`),
        ...[...words.textContent.matchAll(markup)].map(([text]) => `markup shown as text: ${shape(text)}`),
        ...all(".remote-media", () => "link: an image or frame of another host"),
        ...all(".embed-link:not(.is-unresolved)", () => "link: an embed of a PDF, or of a part that cannot be shown"),
        ...all(".missing-file, .embed-link.is-unresolved", () => "missing: an embedded file is not in the vault"),
        ...(document.documentElement.scrollWidth > innerWidth ? ["layout: the page is wider than the window"] : []),
    ];
}"""
_CODE = re.compile(r"(`+)[\s\S]*?\1|%%[\s\S]*?%%|<!--[\s\S]*?-->")
_DRAWN_HTML = re.compile(r"<(svg|button|input|select|textarea|object|embed|math)[\s/>]", re.IGNORECASE)
_STYLE = re.compile(r"<(?!iframe)\w+\s[^<>]*\bstyle=([\"'])(.*?)\1")


def _dropped_html(text):
    """What Obsidian draws of a note's own HTML, and the allow-list does not admit."""
    text = _CODE.sub("", text)
    styles = (pair for _, style in _STYLE.findall(text) for pair in declarations_of({"style": style}).items())
    dropped = [f"the style {name}" for name, value in styles if not style_attributes({name: value})]
    return [f"HTML dropped: {what}" for what in (*dropped, *(f"<{tag}>" for tag in _DRAWN_HTML.findall(text)))]


def _survey(page, served, files):
    """The files, one for each time, in which each thing was found."""
    found, errors = defaultdict(list), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: request.url.startswith(served.url) or errors.append(f"asked for {request.url}"))
    page.set_default_timeout(180_000)
    page.goto(served.link)
    while "Ready to search" not in (served.root.parent / "output").read_text():
        page.wait_for_timeout(500)
    for number, file in enumerate(files, 1):
        findings = _dropped_html((served.root / file).read_text(errors="replace"))
        try:
            page.goto(f"{served.url}/notes/{quote(file)}")
            page.wait_for_function(f"() => {_SETTLED}")
            findings += page.evaluate(_FINDINGS)
        except Error as error:
            errors.append(error.message.partition("\n")[0])
        for finding in (*findings, *(f"error: {error}" for error in errors)):
            found[finding].append(file)
        errors.clear()
        print(f"{number} of {len(files)}", end="\r", file=sys.stderr)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--sample", type=int, help="how many pages to open; all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--names", type=int, default=5, help="how many pages to name for each finding")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(options.vault, Path(folder, "vault"), ignore=shutil.ignore_patterns(".git"))
        paths = (path.relative_to(root) for path in root.rglob("*") if path.suffix in (".md", ".canvas"))
        files = sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))
        files = random.Random(options.seed).sample(files, min(options.sample or len(files), len(files)))
        with (
            serving(Path(folder), stderr=subprocess.STDOUT) as served,
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as browser,
        ):
            found = _survey(browser.new_page(viewport={"width": 390, "height": 850}), served, files)
    errors = sum(len(places) for finding, places in found.items() if finding.startswith("error"))
    print(f"{len(files)} pages, {errors} errors")
    for finding, places in sorted(found.items()):
        pages = sorted(set(places))
        print(f"{len(places):5} in {len(pages):3} pages  {finding}", *pages[: options.names], sep="\n" + " " * 22)
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
