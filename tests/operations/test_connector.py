"""`search` and `fetch`, as ChatGPT calls them."""

import json
from dataclasses import replace

from tests.harness import refused
from vault_memory.model.limits import MCP_RESULT_BYTES

LONG = "".join(f"Line {number} of the firing log, in ünïcode.\n" for number in range(2000)) + "ash " * 30_000 + "\nend"


def test_a_hit_is_fetched_by_its_id_and_a_long_note_in_parts(open_vault):
    notes = {
        "Öfen/Kiln 100%.md": "---\ntags: [clay]\ncone: 6\n---\nFire slowly.\n",
        "log.md": f"---\na: 1\n---\n{LONG}",
    }
    vault = open_vault(notes)
    vault.vault.url = "https://notes.example.test/base"
    vault.caller = replace(vault.caller, result_bytes=MCP_RESULT_BYTES)

    url = "https://notes.example.test/base/notes/%C3%96fen/Kiln%20100%25"
    [hit] = vault.connector_search("slowly")["results"]
    assert hit == {"id": "/Öfen/Kiln 100%", "title": "Kiln 100%", "url": url, "text": "Fire slowly."}
    note = vault.connector_fetch(hit["id"])
    assert [note[key] for key in ("id", "title", "text", "url")] == [hit["id"], hit["title"], "Fire slowly.\n", url]
    assert (note["metadata"]["cone"], note["metadata"]["tags"]) == (6, ["clay"])

    parts = [vault.connector_fetch("/log")]
    while "nextId" in parts[-1]:
        parts.append(vault.connector_fetch(parts[-1]["nextId"]))
    assert "".join(part["text"] for part in parts) == LONG
    assert all(len(json.dumps(part, ensure_ascii=False).encode()) <= MCP_RESULT_BYTES for part in parts)
    with refused("NOT_FOUND"):
        vault.connector_fetch("/nothing#L3")
