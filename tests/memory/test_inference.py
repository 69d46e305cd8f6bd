import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.benchmarks.inference import entity_scores, intent_scores, kind_scores
from tests.harness import refused
from vault_memory.errors import Unavailable
from vault_memory.memory.inference.entities import entities_in, refs_in
from vault_memory.memory.inference.intent import intent_of
from vault_memory.memory.inference.kinds import infer
from vault_memory.memory.inference.proposals import propose
from vault_memory.memory.taxonomy import KINDS, LABELS, SUBTYPES

UNCUED = "Thumbnails are made on first request"
FOREIGN = [
    "Wir haben uns für Postgres entschieden, weil es schneller ist",
    "Il ne faut jamais pousser sur la branche principale",
    "Nunca uses force push en la rama main",
    "Никогда не коммитьте секреты",
    "本番環境に直接デプロイしないこと",
]


class Counting:
    """The real embedder under an identity of its own, noting each call. It fails while it is `down`."""

    def __init__(self, embedder, identity):
        self._embedder, self.identity, self.calls, self.down = embedder, identity, [], False
        self.can_read = embedder.can_read

    def _call(self, name, argument):
        self.calls.append(name)
        if self.down:
            raise Unavailable("The endpoint is down")
        return getattr(self._embedder, name)(argument)

    def query(self, text):
        return self._call("query", text)

    def passages(self, texts):
        return self._call("passages", texts)


@pytest.fixture
def counting(embedder, request):
    return Counting(embedder, request.node.name)


def test_held_out_floors_by_rules():
    scores = kind_scores(None) | entity_scores() | intent_scores()
    floors = {"kind": 0.77, "kind and subtype": 0.73, "entity precision": 0.96, "entity recall": 0.93, "intent": 0.9}
    assert {name: scores[name] for name in floors if scores[name] < floors[name]} == {}


def test_held_out_floors_with_the_embedder(embedder):
    scores = kind_scores(embedder)
    assert scores["kind"] >= 0.83
    assert scores["kind and subtype"] >= 0.78


@pytest.mark.parametrize(
    ("memory", "question", "entity"),
    [
        ("Users table: id, email", "How do I add a field to the users table?", "table:users"),
        ("ALTER TABLE public.Users ADD age int", "what is in table `users`", "table:users"),
        ("See ./src/db.py:12.", "what does src\\db.py do?", "file:src/db.py"),
        ("GET /api/users/:id?full=1", "is /api/users/<int:id>/ cached?", "endpoint:/api/users/{id}"),
        ("`load_all()` is slow", "where is the load_all function", "function:load_all"),
        ("class CartService", "who calls CartService?", "class:CartService"),
        ("export DB_URL=x", "what is DB_URL", "env:DB_URL"),
        ("`git rebase -i HEAD~3`", "when do we git rebase?", "command:git rebase"),
        ("We run PostgreSQL 16", "which postgres version", "tool:postgres"),
        ("Written in Go", "why golang", "tool:go"),
        ("Built on Next.js", "nextjs version?", "library:nextjs"),
        ("auth-service is down", "Who owns the Auth service?", "service:auth"),
        ("Never push to main", "is the main branch protected", "branch:main"),
        ("Fixes #12", "what was issue 12", "ticket:#12"),
        ("cc @lee", "did we ask Lee?", "person:lee"),
    ],
)
def test_a_thing_has_one_spelling(memory, question, entity):
    assert entities_in(memory)[0] == entity
    assert entities_in(question)[0] == entity


@pytest.mark.parametrize(
    "text",
    [
        "The new table and the routing table, as in the table of contents",
        "A web service, and terms of service",
        "Go figure. React calmly, and make sure to express thanks",
        "UTF-8, RFC-3339 and CVE-2024-1234",
        "https://example.com/api/docs/index.html or ops@example.com",
        "and/or, e.g. 1.5, mounted at /mnt/data",
    ],
)
def test_ordinary_words_name_nothing(text):
    assert entities_in(text) == []


def test_entities_are_distinct_in_order_and_at_most_twenty():
    names = [f"part{number}.py" for number in range(30)]
    assert entities_in(" ".join(f"{name} {name}" for name in names)) == [f"file:{name}" for name in names[:20]]


def test_refs_are_the_files():
    text = "GET /feed.xml is built by `app/feed.rb` (see Makefile, .env and Node.js) from the posts table."
    assert refs_in(text) == ["app/feed.rb", "Makefile", ".env"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (UNCUED, ("fact", "semantic", "project", 0.5, None)),
        ("Staging listens on port 8080", ("fact", "semantic", "environment", 0.5, None)),
        ("FYI the logo is teal", ("fact", "semantic", "project", 0.3, None)),
        ("We decided to use Postgres", ("decision", "episodic", "decision", 0.5, None)),
        ("Critical: never commit secrets", ("constraint", "preference", "boundaries", 0.8, "must")),
        ("Functions should have at most four arguments", ("constraint", "preference", "boundaries", 0.5, "should")),
        ("I prefer pnpm", ("preference", "preference", "tools", 0.5, "prefer")),
        ("The users table has id and email", ("artifact", "semantic", "entity", 0.5, None)),
        ("To add a field, write a migration, then apply it", ("procedure", "procedural", "workflow", 0.5, None)),
        ("Released 1.4 yesterday", ("event", "episodic", "event", 0.5, None)),
        ("The crash was caused by a stale lock", ("lesson", "procedural", "debugging", 0.5, None)),
    ],
)
def test_plain_cases(text, expected):
    assert infer(text, None) == expected


@pytest.mark.parametrize("kind", [None, *KINDS, *LABELS])
@pytest.mark.parametrize("category", [None, *SUBTYPES])
def test_what_is_given_wins(kind, category):
    found = infer("We decided that you must never run `make clean` on staging", None, kind=kind, category=category)
    assert (found.kind, found.category) == (kind or found.kind, category or found.category)
    assert found.subtype in SUBTYPES[found.category]
    assert (found.severity is not None) == (found.kind in ("constraint", "preference"))


def test_a_given_kind_has_its_default_subtype():
    assert {kind: infer(UNCUED, None, kind=kind).subtype for kind in KINDS} == KINDS


def test_unknown_kinds_and_categories_are_refused():
    with refused("INVALID_ARGUMENT", "decision"):
        infer(UNCUED, None, kind="rumour")
    with refused("INVALID_ARGUMENT", "episodic"):
        infer(UNCUED, None, category="other")


@pytest.mark.parametrize("text", [*FOREIGN, "", " \n", "🙂", "xqzt vbnk"])
def test_what_is_not_english_is_a_fact(text, embedder):
    assert infer(text, embedder) == infer(text, None) == ("fact", "semantic", "project", 0.5, None)


def test_the_embedder_is_asked_as_little_as_can_be(counting, embedder):
    infer("Never commit secrets", counting)
    infer(UNCUED, counting, kind="event")
    assert counting.calls == []
    found = infer(UNCUED, counting)
    assert infer(UNCUED, counting) == infer(UNCUED, counting, vector=embedder.query(UNCUED)) == found
    assert counting.calls == ["query", "passages", "query"]


def test_rules_decide_while_the_embedder_fails(counting):
    counting.down = True
    assert infer("be concise", counting, vector=np.zeros(384, np.float32)) == infer("be concise", None)
    counting.down = False
    assert infer("be concise", counting)[:3] == ("preference", "preference", "communication")


@pytest.mark.parametrize(
    ("query", "intent"),
    [
        ("How do I add a field to the users table?", "how_to"),
        ("Why did we drop Mongo?", "what_happened"),
        ("What is a tenant?", "what_is"),
        ("The tests won’t start", "debug"),
        ("KeyError in the mapper", "debug"),
        ("code style", "general"),
        ("", "general"),
        ("デプロイの方法", "general"),
    ],
)
def test_intent(query, intent):
    assert intent_of(query) == intent


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_proposals_from_a_page(newline):
    page = """---
title: The weekly sync of the team
---
# We talk about the release

Attendees: the platform and data teams

Thanks for joining, everyone. We chose Postgres, e.g. for the
ledger. It has the locks we need. Should we shard it now? That is open to debate.

- [ ] Rotate the keys before [[Launch]] %% or maybe we do not %% ^keys
- [[Only a link]]
- Open Questions List
- we chose postgres, e.g. for the ledger. it has the locks we need

To release:

1. Bump the version
2. Push the tag

```sh
echo this is not a statement
```

| a table row | is not one either |
|---|---|

<!-- nor is this comment here -->

> [!warning] Mind this one thing
> Backups are kept for 30 days.
"""
    assert propose(page.replace("\n", newline)) == [
        "We chose Postgres, e.g. for the ledger. It has the locks we need.",
        "Rotate the keys before [[Launch]]",
        "To release: 1. Bump the version 2. Push the tag",
        "Backups are kept for 30 days.",
    ]


def test_proposals_from_a_chat():
    chat = """Ola: hey, how is it going
Kim: Sure, staging runs on port 8080
[10:32] Lee: the importer skips empty rows
Ola: what is the limit on uploads
Kim: I prefer small commits. Sounds good to me!
Decision: we drop the old API
"""
    assert propose(chat) == [
        "staging runs on port 8080",
        "the importer skips empty rows",
        "I prefer small commits.",
        "Decision: we drop the old API",
    ]


def test_proposals_in_other_scripts():
    assert propose("バックアップは毎晩実行される。これは必要ですか？") == ["バックアップは毎晩実行される。"]


PIECES = ["the ", " table", "`", "/", ".py", "\n", "\r", "1. ", "- ", ": ", "%%", "> ", "git ", "@", "#", "It ", ". "]


@settings(deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=30).map("".join))
def test_any_text_is_taken(text):
    assert infer(text, None).kind in KINDS
    assert intent_of(text) in ("how_to", "what_happened", "what_is", "debug", "general")
    assert all(all(entity.split(":", 1)) for entity in entities_in(text))
    assert all(statement.strip() for statement in propose(text))
