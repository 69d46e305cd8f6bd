import select
import socket
import subprocess
import sys
import textwrap

import psutil
import pytest

from tests.harness import eventually, pdf_with, refused
from tests.processes import PROJECT, command_line_of, script
from tests.skips import needs_memory_limit
from vault_memory.memory.graph import dataset, query, rows_of
from vault_memory.vault.search.selection import Scope, in_scope

MEM = "https://ns.flur.ee/memory#"
NOTES = {
    "team/old.md": "---\ntype: memory\nkind: decision\nimportance: 0.3\ncreated: 2025-01-01T10:00\n---\nUse MySQL.\n",
    "team/new.md": """---
type: memory
kind: decision
tags: [DB]
importance: 0.8
votes: 3
pinned: true
created: 2025-03-01T10:00:00+02:00
due: 2025-04-01
entities: ["service:auth", table:Users]
service: Auth
supersedes: ["[[old]]"]
---
Use "Postgres".
See [[The plan]].
""",
    "team/Our plan.md": """---
type: meeting-note
aliases: [The plan]
owner: "[[Hush]]"
source: "From [[old]] and [[Hush]]"
why: "After [[old]]"
lost: "[[Nowhere]]"
---
# Plan
[[Hush]] [[Nowhere]] ![[photo.png]] #Q3
""",
    "team/photo.png": b"",
    "private/Hush.md": "---\ntype: memory\nkind: task-complete\n---\nHush about [[new]].\n",
}
ENDLESS = "SELECT (COUNT(*) AS ?n) { " + " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(9)) + " }"


@pytest.fixture
def vault(open_vault):
    return open_vault(NOTES)


def mask(vault, folder=""):
    with vault.vault.view_lock:
        return in_scope(vault.vault, Scope(folder))


def ask(vault, text, folder="", limit=1000):
    return rows_of(vault.vault, text, mask(vault, folder), limit)


def values(vault, pattern, folder=""):
    return [row["x"] for row in ask(vault, f"SELECT ?x {{ {pattern} }} ORDER BY ?x", folder).rows]


def engines(process):
    return [one for one in process.children() if any(part.endswith("engine.py") for part in command_line_of(one))]


def test_a_memory_as_triples(vault):
    rows = ask(vault, "DESCRIBE <note:/team/new>").rows
    assert {row["subject"] for row in rows} == {"note:/team/new"}
    assert {(row["predicate"].partition("#")[2], row["object"]) for row in rows} == {
        *(("type", f"{MEM}Memory"), ("type", f"{MEM}Decision"), ("type", "memory"), ("kind", "decision")),
        *(("path", "/team/new"), ("title", "new"), ("tag", "DB"), ("content", 'Use "Postgres".\nSee [[The plan]].')),
        *(("importance", 0.8), ("votes", 3), ("pinned", True), ("service", "Auth")),
        *(("created", "2025-03-01T10:00:00+02:00"), ("due", "2025-04-01")),
        *(("entities", "service:auth"), ("entities", "table:Users"), ("supersedes", "note:/team/old")),
        *(("linksTo", "note:/team/old"), ("linksTo", "note:/team/Our%20plan")),
    }


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("?m a mem:Decision ; mem:supersedes/mem:content ?x", ["Use MySQL."]),
        ("?m a mem:TaskComplete ; mem:linksTo+/mem:tag ?x", ["DB", "Q3"]),
        ("?m rdf:type mem:MeetingNote ; mem:title ?x", ["Plan"]),
        ("?m mem:importance 0.8 ; mem:votes 3 ; mem:pinned true ; mem:path ?x", ["/team/new"]),
        ("?m mem:importance ?x FILTER(?x < 0.5)", [0.3]),
        ('?m mem:created ?x FILTER(?x < "2025-01-01T10:00:01Z"^^xsd:dateTime)', ["2025-01-01T10:00:00Z"]),
        ("?m mem:due ?d BIND(MONTH(?d) AS ?x)", [4]),
        ("?m mem:why ?x", ["note:/team/old", "After [[old]]"]),
    ],
)
def test_patterns(vault, pattern, expected):
    assert values(vault, pattern) == expected


def test_every_form_gives_rows(vault):
    assert ask(vault, "ASK { ?m a mem:Memory }") == ([{"result": True}], False)
    assert ask(vault, "ASK { ?m rdfs:label ?x }") == ([{"result": False}], False)
    assert ask(vault, "CONSTRUCT { ?a mem:next ?b } { ?b mem:supersedes ?a }").rows == [
        {"subject": "note:/team/old", "predicate": f"{MEM}next", "object": "note:/team/new"}
    ]
    text = 'SELECT * { BIND(0 AS ?zero) BIND("NaN"^^xsd:double AS ?nan) OPTIONAL { ?no mem:none ?thing } }'
    assert ask(vault, text).rows == [{"zero": 0, "nan": "NaN"}]


def test_nothing_of_a_note_out_of_sight_appears(vault):
    assert values(vault, "?m mem:owner ?x") == ["note:/private/Hush"]
    seen = str(ask(vault, "SELECT * { ?s ?p ?o }", "team").rows)
    assert [word for word in ("note:/private", "TaskComplete", "photo") if word in seen] == []
    assert [text[:2] + text[-2:] for text in values(vault, "?m mem:owner ?x", "team")] == ["[[]]"]
    assert values(vault, "?m mem:source ?x", "team") == values(
        vault, "?m mem:source ?x MINUS { ?x mem:path '/private/Hush' }"
    )
    assert values(vault, "?m mem:path ?x", "private") == ["/private/Hush"]


def test_a_note_newer_than_the_mask_is_out_of_sight(vault):
    assert rows_of(vault.vault, "SELECT * { ?s ?p ?o }", mask(vault)[:0], 10) == ([], False)


def test_a_property_that_links_to_no_note_is_its_text(open_vault):
    vault = open_vault(
        {"Known.md": "", "Book.md": '---\nauthor: ["[[Name]]", "[[Known]]"]\nby: "[[Name]] and [[Known]]"\n---\n'}
    )
    assert values(vault, "?m mem:author ?x") == ["note:/Known", "[[Name]]"]
    assert values(vault, "?m mem:by ?x") == ["note:/Known", "[[Name]] and [[Known]]"]


def test_awkward_notes(open_vault):
    header = 'path: /forged\n"a b>": "x\\0\\\\\\"\\n"\nनाम: मान\nnest: {in: [1.5e+300, null]}\nday: 2025-13-45'
    vault = open_vault(
        {
            "a#b %41 é🙂.md": f"---\n{header}\n---\n",
            "broken.md": "---\na: [\n---\n",
            "paper.pdf": pdf_with("Hello"),
        }
    )
    assert values(vault, "?x a mem:Note") == ["note:/a%23b%20%2541%20é🙂", "note:/broken"]
    assert values(vault, "?m a mem:Pdf ; mem:path ?x") == ["/paper.pdf"]
    assert values(vault, "?m mem:property.path ?x MINUS { ?m mem:path ?x }") == ["/forged"]
    assert values(vault, "?m mem:a%20b%3E|mem:नाम|mem:day ?x") == ["2025-13-45", 'x\0\\"\n', "मान"]
    assert values(vault, "?m mem:nest.in ?x") == [1.5e300]


def test_only_what_changed_is_read_again(vault, monkeypatch):
    read, snapshot = [], dataset.snapshot
    assert values(vault, "?m mem:lost ?x") == ["[[Nowhere]]"]
    monkeypatch.setattr(dataset, "snapshot", lambda path: read.append(path.name) or snapshot(path))
    (vault.root / "Nowhere.md").write_text("Here now")
    (vault.root / "team/old.md").unlink()
    eventually(lambda: "/Nowhere" in (found := vault.everything()) and "/team/old" not in found)
    assert values(vault, "?m mem:lost ?x") == ["note:/Nowhere"]
    assert values(vault, "?m mem:supersedes ?x") == ["[[old]]"]
    assert read == ["Nowhere.md"]


def test_an_edit_that_the_catalog_has_not_seen_is_not_shown(vault):
    with vault.vault.folder.disk_lock:
        (vault.root / "team/old.md").write_text("---\ntype: memory\n---\nNow secret.")
        assert values(vault, "<note:/team/old> mem:content ?x") == ["Use MySQL."]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { sErViCe SILENT<URL>{ ?s ?p ?o } }",
        "SELECT * { ?s ?p trueSERVICE<URL>{ ?a ?b ?c } }",
        "SELECT * { ?s ?p 3SERVICE<URL>{ ?a ?b ?c } }",
        "SELECT * { ?s ?p ?o.SERVICE<URL>{ ?a ?b ?c } }",
        "SELECT * { VALUES ?u { <URL> } SERVICE?u{ ?s ?p ?o } }",
        "PREFIX : <URL> SELECT * { SERVICE:x{ ?s ?p ?o } }",
        "PREFIX : <URL> PREFIX SERVICE: <URL> SELECT * { SERVICE:x{ ?s ?p ?o } }",
        "PREFIX : <URL> SELECT * { ?s ?p mem:.SERVICE:x{ ?a ?b ?c } }",
        "SELECT * { # '\n SERVICE <URL> { ?s ?p ?o } # '\n }",
        "SELECT * { # \r SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { BIND(1<'>' AS ?x) SERVICE <URL> { ?s ?p ?o } BIND('' AS ?y) }",
        "PREFIX : <URL> SELECT * { FILTER(1<2)SERVICE:x#>\n{ ?s ?p ?o } }",
        "SELECT * { FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        r"SELECT * { SER\u0056ICE <URL> { ?s ?p ?o } }",
        r"SELECT * { \U00000053ERVICE <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
    ],
)
def test_no_query_reaches_the_network(vault, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with refused("INVALID_QUERY"):
            ask(vault, text.replace("URL", f"http://127.0.0.1:{listener.getsockname()[1]}/"))
        assert select.select([listener], [], [], 0)[0] == []


def test_from_fetches_nothing_and_service_is_named(vault):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert ask(vault, f"SELECT * FROM <{url}> {{ ?s ?p ?o }}").rows == []
        with refused("INVALID_QUERY", "SERVICE is not allowed"):
            ask(vault, f"ASK {{ SERVICE <{url}> {{ ?s ?p ?o }} }}")
        assert select.select([listener], [], [], 0)[0] == []


def test_the_word_service_is_otherwise_free(vault):
    text = f"""PREFIX service: <{MEM}> # no SERVICE here
    SELECT ?service ?ser_vice $myService {{
        _:service mem:entities "service:auth", '''service:auth''' ; service:votes ?ser_vice ;
            mem:service ?service ; <{MEM}service> ?service ; service:service ?service.
        BIND('A \\'SERVICE\\'' AS ?myService)
    }}"""
    assert ask(vault, text).rows == [{"service": "Auth", "ser_vice": 3, "myService": "A 'SERVICE'"}]


@pytest.mark.parametrize(
    "text", ["", "decisions", "INSERT DATA { <a:a> <a:b> 1 }", "CLEAR ALL", "ASK { ?s no:such ?o }", "ASK { '\ud800' }"]
)
def test_what_is_no_query_is_refused(vault, text):
    with refused("INVALID_QUERY", "The query is not valid"):
        ask(vault, text)


def test_rows_and_their_size_are_bounded(vault, monkeypatch):
    paths = "SELECT ?x { ?m mem:path ?x } ORDER BY ?x"
    assert ask(vault, paths, limit=1) == ([{"x": "/private/Hush"}], True)
    assert not ask(vault, paths, limit=4).cut
    many = ask(vault, "SELECT ?a { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", limit=10**9)
    assert (len(many.rows), many.cut) == (query.MOST_ROWS, True)
    monkeypatch.setattr(query, "RESULT_BYTES", 30)
    assert ask(vault, paths) == ([{"x": "/private/Hush"}], True)
    with refused("TOO_LARGE", "The first row"):
        ask(vault, "DESCRIBE <note:/team/new>")
    with refused("TOO_LARGE", "characters long"):
        ask(vault, paths + " " * 4000)


def test_a_slow_query_is_stopped(vault, monkeypatch):
    monkeypatch.setattr(query, "SECONDS", 0.5)
    with refused("TOO_LARGE", "stopped after 0.5 seconds"):
        ask(vault, ENDLESS)
    assert engines(psutil.Process()) == []


@needs_memory_limit
def test_a_greedy_query_is_stopped(vault, monkeypatch):
    monkeypatch.setattr(query, "MEMORY_BYTES", 200 * 2**20)
    doubling = " ".join(f"BIND(CONCAT(?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(28))
    with refused("TOO_LARGE", "200 MB of memory"):
        ask(vault, f"SELECT (STRLEN(?v28) AS ?n) {{ ?m mem:service ?v0 {doubling} }}")


def test_an_engine_that_cannot_run_is_reported(vault, monkeypatch, tmp_path):
    monkeypatch.setattr(query.engine, "__file__", str(tmp_path / "gone.py"))
    with refused("UNAVAILABLE", "The query engine failed"):
        ask(vault, "ASK {}")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    with refused("UNAVAILABLE", "cannot be started"):
        ask(vault, "ASK {}")


def test_the_engine_ends_with_a_killed_parent(vault):
    vault.close()
    source = """
        import pathlib, sys, numpy
        from tests.harness import OpenVault
        from vault_memory.memory.graph import query
        query.SECONDS = 3600
        query.rows_of(OpenVault(pathlib.Path(sys.argv[1])).settled().vault, sys.argv[2], numpy.ones(99, bool), 1)
    """
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(source), vault.root, ENDLESS], cwd=PROJECT) as parent:
        try:
            [engine] = eventually(lambda: engines(psutil.Process(parent.pid)))
            eventually(lambda: engine.cpu_times().user > 0.5)
        finally:
            parent.kill()
    try:
        eventually(lambda: has_ended(engine))
    finally:
        if not has_ended(engine):
            engine.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_owner_never_loads_the_engine():
    assert script("import sys, vault_memory.memory.graph; print('pyoxigraph' in sys.modules)").stdout == "False\n"
