"""Measures MCP note servers over stdio, one after another, each on its own copy of the notes.

NOTES is a folder or a tar archive. JUDGED is JSON: {"notes": {path: text}, "queries": [{"query", "relevant": [path]}]}.
For evidence, each query also has "evidence": the lines that answer it.
"""

import argparse
import asyncio
import json
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import inference, pages
from tests.benchmarks.calls import measure_calls
from tests.benchmarks.changes import measure_changes
from tests.benchmarks.coding import measure_coding
from tests.benchmarks.commands import measure_commands
from tests.benchmarks.connected import measure_connected
from tests.benchmarks.dataview import measure_dataview
from tests.benchmarks.episodes import measure_episodes
from tests.benchmarks.evidence import measure_evidence
from tests.benchmarks.fitting import fit_hook
from tests.benchmarks.huge_notes import measure_huge
from tests.benchmarks.inside import measure_inside
from tests.benchmarks.languages import measure_language, translations
from tests.benchmarks.load import measure_load
from tests.benchmarks.memories import measure_memories
from tests.benchmarks.quality import measure_quality
from tests.benchmarks.queries import measure_queries
from tests.benchmarks.replicas import measure_replicas
from tests.benchmarks.scale import measure_scale
from tests.benchmarks.servers import MarkdownVaultMcp, VaultMemory
from tests.benchmarks.speed import compare_speed
from tests.benchmarks.tokens import measure_tokens
from tests.harness import files_in, write_files


def notes_in(source):
    if source.is_dir():
        return {path: data for path, data in files_in(source).items() if path.endswith(".md")}
    with tarfile.open(source) as archive:
        members = (tarfile.data_filter(member, ".") for member in archive if member.isfile())
        return {member.name: archive.extractfile(member).read() for member in members if member.name.endswith(".md")}


def run(kind, program, notes, measure):
    with tempfile.TemporaryDirectory() as scratch:
        vault, home = Path(scratch, "vault"), Path(scratch, "home")
        home.mkdir()
        write_files(vault, notes)
        return asyncio.run(measure(kind(program, vault, home)))


def main():
    parser = argparse.ArgumentParser("just bench", description=__doc__)
    parser.add_argument(
        "kind",
        choices=[
            "speed",
            "inside",
            "quality",
            "pages",
            "load",
            "connected",
            "replicas",
            "calls",
            "commands",
            "memories",
            "episodes",
            "inference",
            "scale",
            "huge",
            "queries",
            "changes",
            "evidence",
            "coding",
            "fit",
            "languages",
            "tokens",
            "dataview",
        ],
    )
    parser.add_argument("source", metavar="NOTES|JUDGED", type=Path, nargs="?")
    parser.add_argument("--peer", metavar="PROGRAM", help="a markdown-vault-mcp to measure in the same run")
    parser.add_argument("--against", metavar="PROGRAM", help="another release's vault-memory, to measure beside this")
    parser.add_argument("--no-vectors", action="store_true", help="for speed, with no model on either side")
    parser.add_argument("--rerank", action="store_true", help="for quality, with the cross-encoder")
    parser.add_argument("--unanswered", metavar="JUDGED", type=Path, help="for evidence, queries on another subject")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=10_000, help="how many memories to make")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000], help="notes, for scale or queries"
    )
    parser.add_argument("--keep", metavar="FOLDER", type=Path, help="where indexed vaults stay for the next run")
    parser.add_argument("--rows", metavar="WORD", nargs="+", default=[], help="for scale or huge, only those named so")
    parser.add_argument("--megabytes", type=float, default=10, help="for huge, the size of each note")
    given = parser.parse_args()
    if given.kind == "scale":
        measure_scale(given.sizes, given.seed, given.keep, given.against, given.rows)
        return
    if given.kind == "huge":
        measure_huge(given.megabytes, given.seed, given.rows)
        return
    if given.kind == "queries":
        measure_queries(given.sizes, given.seed)
        return
    if given.kind == "memories":
        measure_memories(given.count, given.seed)
        return
    if given.kind == "episodes":
        measure_episodes(given.seed)
        return
    if given.kind == "inference":
        inference.main()
        return
    if given.kind == "coding":
        measure_coding()
        return
    if given.kind == "fit":
        fit_hook()
        return
    if given.source is None:
        parser.error(f"{given.kind} needs the notes to measure on")
    if given.kind == "pages":
        pages.main([str(given.source)])
        return
    if measure := {"load": measure_load, "connected": measure_connected, "commands": measure_commands}.get(given.kind):
        measure(notes_in(given.source), given.seed, given.against, given.keep)
        return
    if given.kind == "calls":
        measure_calls(notes_in(given.source), given.seed, given.peer, given.against, given.keep)
        return
    if given.kind == "speed":
        notes = notes_in(given.source)
        compare_speed(notes, given.seed, given.peer, given.against, given.keep, vectors=not given.no_vectors)
        return
    if given.kind == "replicas":
        measure_replicas(notes_in(given.source), given.seed)
        return
    if given.kind == "changes":
        measure_changes(notes_in(given.source), given.seed, given.against)
        return
    if given.kind == "inside":
        measure_inside(notes_in(given.source), given.seed)
        return
    if given.kind == "dataview":
        measure_dataview(notes_in(given.source))
        return
    if given.kind == "tokens":
        measure_tokens(notes_in(given.source), given.seed)
        return
    if given.kind == "languages":
        bodies, translated = translations(notes_in(given.source))
        for language, notes in bodies.items():
            figures = run(VaultMemory, None, notes, partial(measure_language, pages=translated, language=language))
            print(language, *(f"{name:28}{value:14.3f}" for name, value in figures.items()), sep="\n  ", flush=True)
        return
    if given.kind == "evidence":
        judged, other = (json.loads(file.read_bytes()) if file else {} for file in (given.source, given.unanswered))
        unanswered = [query["query"] for query in other.get("queries", ())]
        notes, measure = judged["notes"], partial(measure_evidence, queries=judged["queries"], unanswered=unanswered)
    else:
        judged = json.loads(given.source.read_bytes())
        notes, measure = judged["notes"], lambda server: measure_quality(server, judged["queries"], given.rerank)
    ours = run(VaultMemory, None, notes, measure)
    peer = run(MarkdownVaultMcp, given.peer, notes, measure) if given.peer else {}
    print(f"{'':28}{'vault-memory':>14}" + (f"{'peer':>12}{'ratio':>9}" if peer else ""))
    for name, value in ours.items():
        ratio = f"{value / peer[name]:9.3f}" if peer.get(name) else ""
        print(f"{name:28}{value:14.3f}" + (f"{peer[name]:12.3f}{ratio}" if peer else ""))


main()
