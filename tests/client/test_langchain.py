import asyncio
import importlib
import os
import sys

import pytest
from pydantic import ValidationError

import vault_memory
from tests.harness import refused
from tests.processes import script
from vault_memory.langchain import VaultMemoryRetriever

KILN = """\
# Kiln

## Notes

Bisque goes first.

```sh
# Not a heading
```

## Notes

Open the damper at dusk.

### Later

Let it cool.
"""


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("LANGCHAIN_", "LANGSMITH_"))]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def client(served):
    served.client.write("/retriever/kiln", KILN, tags=["clay"])
    served.client.write("/retriever/stove", "The stove has a damper too.")
    served.client.write("/retriever/Quillon", "", tags=["bare"])
    with vault_memory.connect(served.url, served.token) as client:
        yield client


def texts(documents):
    return [document.page_content for document in documents]


def test_a_document_is_the_section_the_snippet_or_the_note(client):
    retriever = VaultMemoryRetriever(client=client, filters={"folder": "retriever"})
    (document,) = retriever.invoke("dusk")
    assert (document.id, document.page_content) == ("/retriever/kiln", "## Notes\n\nOpen the damper at dusk.")
    assert document.metadata.keys() == {"source", "title", "heading", "line", "score", "tags", "type", "updated_at"}
    assert document.metadata.items() >= {"source": document.id, "title": "Kiln", "heading": "Notes"}.items()
    assert texts(retriever.invoke("bisque")) == [KILN[: KILN.rindex("\n\n## Notes")]]
    assert texts(retriever.invoke("dusk", content="note")) == [KILN.strip()]
    assert texts(retriever.invoke("dusk", content="snippet")) == [client.search("dusk")["results"][0]["snippet"]]
    assert texts(retriever.invoke("stove")) == ["The stove has a damper too."]
    assert texts(retriever.invoke("quillon")) == ["Quillon"]


def test_k_and_filters_hold_in_sync_and_async_calls(client):
    retriever = VaultMemoryRetriever(client=client, k=1, filters={"folder": "retriever"})
    assert len(retriever.invoke("damper", verbose=False)) == 1
    assert len(both := retriever.invoke("damper", k=2)) == 2
    assert asyncio.run(retriever.ainvoke("damper", k=2)) == both
    found = asyncio.run(retriever.abatch(["damper", "stove"], filters={"tags": ["clay"]}))
    assert [[document.id for document in documents] for documents in found] == [["/retriever/kiln"], []]
    assert (retriever | texts).invoke("stove") == ["The stove has a damper too."]


def test_warnings_are_logged_and_mistakes_refused(client, caplog):
    retriever = VaultMemoryRetriever(client=client)
    assert retriever.invoke("damper", mode="semantic")
    assert "ranked by keywords alone" in caplog.text
    for mistake in ({"k": 0}, {"folder": "retriever"}, {"filters": {"tag": "clay"}}, {"content": "all"}):
        with pytest.raises(ValidationError):
            VaultMemoryRetriever(client=client, **mistake)
        with pytest.raises(ValidationError):
            retriever.invoke("damper", **mistake)
    with refused("INVALID_ARGUMENT"):
        retriever.invoke("damper", filters={"since": "whenever"})


def test_the_extra_is_named_when_it_is_missing(monkeypatch):
    monkeypatch.delitem(sys.modules, "vault_memory.langchain")
    monkeypatch.setitem(sys.modules, "langchain_core.callbacks", None)
    with pytest.raises(ImportError, match=r"vault-memory\[langchain\]"):
        importlib.import_module("vault_memory.langchain")


def test_the_package_does_not_import_it():
    done = script("import sys; from vault_memory import *; print([m for m in sys.modules if 'langchain' in m])")
    assert done.stdout.strip() == "[]"
