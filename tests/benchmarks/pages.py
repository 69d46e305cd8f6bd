"""What a note's page costs in the server, against the cost of rendering its Markdown alone.

The bound is five times that cost, or 30 ms if that is more. Each figure is the least of three runs, and nothing
rendered is cached. The Markdown is rendered with its links and embeds already looked up, so the page pays for those.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from flask import g

from tests.harness import OpenVault
from tests.web.visitor import Visitor
from vault_memory.notes.document import parse_document
from vault_memory.notes.render import render
from vault_memory.server.pages.rendering.site import VisitedSite
from vault_memory.server.pages.urls import url

_TIMES, _FLOOR_MS = 5, 30
_LONGEST = 10
_OTHER_PAGES = ("/", "/folders", "/tags", "/tree", "/search?q=plugin", "/suggest/notes?q=pl", "/trash", "/live")


def _milliseconds(work):
    spans = []
    for _ in range(3):
        started = time.perf_counter()
        work()
        spans.append((time.perf_counter() - started) * 1000)
    return min(spans)


def _measure(owner, visitor, path):
    """The milliseconds of the Markdown, and of the page."""
    source = owner.call("memory_source", path=path)
    with visitor.client.application.test_request_context():
        g.caller = owner.caller
        site = VisitedSite()
        site.text_of = cache(site.text_of)
        markdown = _milliseconds(lambda: render(parse_document(source["text"]), source["file"], site))
    return markdown, _milliseconds(partial(visitor.page, url("notes", path)))


def _report(owner, count, seed):
    while owner.status()["index"]["keyword"]["state"] == "building":
        time.sleep(0.5)
    visitor = Visitor(owner.vault).signed_in()
    paths = sorted(note["path"] for note in owner.index(offset=0)["documents"] if note["type"] not in ("canvas", "pdf"))
    sample = random.Random(seed).sample(paths, min(count, len(paths)))
    longest = sorted(paths, key=lambda path: len(owner.read(path)["content"]))[-_LONGEST:]
    sample = list(dict.fromkeys(sample + longest))
    markdown, page = np.array([_measure(owner, visitor, path) for path in sample]).T
    share = page / np.maximum(_TIMES * markdown, _FLOOR_MS)
    print(f"{len(sample)} of {len(paths)} notes: seed {seed}, and the {_LONGEST} longest")
    print(f"{'':24}{'median':>9}{'p95':>9}{'most':>9}")
    rows = {"Markdown, ms": markdown, "Page, ms": page, "Page / Markdown": page / markdown, "Page / bound": share}
    for name, values in rows.items():
        print(f"{name:24}" + "".join(f"{value:9.2f}" for value in np.percentile(values, (50, 95, 100))))
    print(f"Within the bound: {np.mean(share <= 1):.1%}\n")
    for address in _OTHER_PAGES:
        print(f"{address:24}{_milliseconds(partial(visitor.page, address)):9.2f} ms")
    return int(share.max() > 1)


def main(argv):
    parser = argparse.ArgumentParser(prog="pages", description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--notes", type=int, default=300, help="how many to sample")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(VAULT_MEMORY_HOME=home, VAULT_MEMORY_MODEL="none")
        owner = OpenVault(options.vault.resolve())
        try:
            return _report(owner, options.notes, options.seed)
        finally:
            owner.close()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
