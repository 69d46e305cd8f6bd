"""The whole operation table, with no token, a read token, and tokens that may see only a part of the vault.

What a token may not see must make no difference. So each call is made in two vaults, of which only one has the hidden
notes, and the two answers must be the same.
"""

import json
import re
from contextlib import ExitStack

from tests.harness import files_in, settle, write_files
from tests.processes import serving
from tests.skips import HAS_LINKS
from vault_memory.errors import VaultError
from vault_memory.operations.table import OPERATIONS

SKILL = "---\nname: {}\ndescription: Fire the kiln {}\n---\nSlowly.\n"
MEMORY = "---\ntype: memory\nid: mem:fact-{}\nkind: {}\ncreated: 2031-01-01\n{}---\n{}\n"
EPISODE = (
    "---\ntype: episode\nid: episode:{0}\nproject: {0}\noutcome: success\ncreated: 2020-01-01\n---\nMend the kiln\n"
)
EVERYTHING = """
formulas: {linked: file.links.map(value.asFile().properties), named: 'file("wages").size', it: this.file.properties}
views: [{order: [file.path, file.tags, file.backlinks, formula.linked, formula.named, formula.it]}]
"""
DATAVIEW = [
    'TABLE row, file.outlinks.file.path, string([[wages]]), meta(link("diary")), [[wages]].file.size',
    'TASK FROM [[wages]] OR outgoing([[wages]]) OR outgoing([[plan]]) OR "private" OR #zircon GROUP BY file.inlinks',
]
OPEN = {
    "team/plan.md": "---\ntags: [kiln]\n---\nFire the kiln. [[wages]] [[diary]] [[glaze]] ![[chart.png]]\n- [ ] do\n",
    "team/glaze.md": "A glaze for the kiln, and some quartz.\n",
    "team/old.md": "Soon in the trash.\n",
    "team/fact.md": MEMORY.format(
        "OPEN", "fact", "session: s1\nsupports: ['[[rule]]']\n", "The kiln fires on Fridays."
    ),
    "team/task.md": EPISODE.format("open"),
    "team/fire/SKILL.md": SKILL.format("fire", "well"),
}


def hidden_in(folder):
    return {
        f"{folder}/wages.md": "---\ntags: [zircon]\nzircon: 1\naliases: pay\n---\nKiln quarts [[glaze]] [[x]]\n",
        f"{folder}/deep/diary.md": "kiln kiln zircon [[plan]]\n- [ ] kiln #zircon 📅 2030-01-01\n",
        f"{folder}/broken.md": "---\nzircon: [\n---\n",
        f"{folder}/binned.md": "zircon in the bin\n",
        f"{folder}/chart.png": b"zircon",
        f"{folder}/report.pdf": b"zircon",
        f"{folder}/rule.md": MEMORY.format(
            "HIDDEN", "decision", "session: s1\nsupersedes: ['[[team/fact]]']\n", "The kiln fires zircon on Fridays."
        ),
        f"{folder}/job.md": EPISODE.format("zircon"),
        f"{folder}/melt/SKILL.md": SKILL.format("melt", "with zircon"),
        f"{folder}/spy.md": "---\ntype: agent\nowner: zircon\n---\n",
    }


def calls(folder):
    """For each operation, arguments that aim at what is hidden in that folder, and at what is not."""
    paths = [f"/{folder}/{name}" for name in ("wages", "binned", "chart.png", "report.pdf", "deep", "nothing")]
    paths += [f"/{folder}", "/team/plan", "/team/wagse", "/team/peek", "wages", "pay", "plan"]
    notes = [{"path": path} for path in paths]
    places = [{}, {"folder": f"/{folder}"}, {"folder": f"/{folder}/deep"}, {"folder": "/private"}]
    ids = ["mem:fact-HIDDEN", f"/{folder}/rule", "[[rule]]", "episode:zircon", f"/{folder}/job", "episode:open"]
    records = [{"id": name} for name in (*ids, "mem:fact-OPEN")]
    queries = [{"query": text} for text in ("kiln", "zircon", "zircom", "quarts", "zirc*", "[zircon]", "mend the kiln")]
    skills, agents = [{"name": "melt"}, {"name": "fire"}], [{"id": "spy"}]
    session = {"sessionId": "s1"}

    def each(given, **more):
        return [one | more for one in given]

    return {
        "memory_index": [{}, *each(places, includeSnippets=True, includeArchived=True)],
        "memory_search": each(queries, explain=True, includeArchived=True)
        + each(places, query="kiln")
        + [{"query": text} for text in ("task:zircon", "task-todo:", "-task:kiln")],
        "memory_read": notes + each(notes, version=1),
        "memory_list": places
        + each(places, recursive=True)
        + each(places, trash=True)
        + [{"sort": "zircon"}, {"fields": ["zircom", "tags"], "sort": "-tags", "recursive": True}],
        "search": queries,
        "fetch": [{"id": path} for path in paths],
        "memory_attachments": places,
        "memory_history": notes + each(notes, diffTo=1),
        "memory_links": [*notes, {"path": "/team/glaze"}],
        "memory_query": [{"base": EVERYTHING}, *notes, *({"base": EVERYTHING, "thisPath": path} for path in paths)]
        + [{"dql": text} for text in DATAVIEW]
        + [{"dql": "= this", "thisPath": path} for path in paths],
        "memory_draw_query": [{"base": EVERYTHING, "sort": 1}, *notes, *({"dql": text} for text in DATAVIEW)],
        "memory_tasks": places + queries + [{"tags": ["zircon"]}, {"status": "all", "dueBefore": "2031-01-01"}],
        "memory_source": notes + each(notes, version=1) + each(notes, version=1, followMoves=True),
        "memory_resolve": [{"target": name} for name in ("wages", "pay", "chart.png", "plan", *ids)],
        "memory_complete": [{}, {"text": "wag"}, {"text": "pay"}],
        "memory_recall": [*each(queries, bundles=True, explain=True), {"query": "*", "scope": "agent"}, {"query": "*"}],
        "memory_explain": records,
        "memory_context": each(queries, tokenBudget=2000) + each(queries[:1], tokenBudget=2000, **session),
        "memory_brief": [{"prompt": "The kiln fires zircon on Fridays"}],
        "memory_recent": [{"includeArchived": True}],
        "memory_export": [{}, {"format": "markdown"}],
        "memory_extract": [{"text": "We decided to fire on Fridays."}],
        "episode_recall": queries,
        "episode_show": records,
        "kg_query": [{"query": "SELECT * WHERE { ?s ?p ?o } ORDER BY ?s ?p ?o"}],
        "skill_search": queries,
        "journal_list": [{}, *notes],
        "journal_changes": [{"agent": "python"}, {"agent": "tester"}, *notes, {"key": "chg-0"}],
        "memory_properties": [
            {},
            *({"name": name, "notes": one} for name in ("zircon", "id") for one in (True, False)),
        ],
        **{name: [{}] for name in ("memory_status", "memory_folders", "memory_tags", "memory_health")},
        **{name: [{}] for name in ("memory_doctor", "episode_list", "episode_stats", "skill_list", "agent_list")},
        **{name: [{}] for name in ("journal_head", "journal_verify")},
        **dict.fromkeys(("skill_read", "skill_versions"), skills),
        "memory_changes": [{}, {"since": "1h"}, {"agent": "external"}, {"agent": "python"}],
        "session_get": [session],
        "agent_get": agents,
        # What writes comes after what reads.
        "memory_write": each(notes, content="kiln", mergeStrategy="append")
        + [{"path": "/team/made", "template": path} for path in paths],
        "memory_create": each(notes, content="kiln"),
        "memory_edit": each(notes, oldText="zircon", newText="lead"),
        "memory_save": each(notes, text="kiln", baseVersion=1)
        + each(notes, text="clay", baseVersion=1, followMoves=True, revise=True),
        "draft_keep": each(notes, id="one", revision=1, text="kiln", baseVersion=1),
        "draft_list": [{}, {"id": "one"}, *notes],
        "draft_discard": [{"id": "one", "revision": 1}],
        "memory_tick": each(notes, line=1, baseVersion=1),
        "memory_set_property": each(notes, name="zircon", text="2", baseVersion=1),
        "memory_daily": [{"content": "kiln"}],
        "memory_attach": each(notes, data="AAAA"),
        "memory_restore": notes
        + each(notes, version=1, to="/team/stolen")
        + each([{"path": "/team/old"}], to=paths[0]),
        "memory_move": each([*notes[:7], {"path": "/private/"}, {"path": "/private/agents"}], to="/team/stolen")
        + [{"path": "/team/glaze", "to": path} for path in paths[:7]],
        "memory_delete": notes + each(notes, permanent=True),
        "memory_batch": [
            {"steps": [{"op": "write", "path": "/team/fresh", "content": "[[wages]]"}, step | note], "dryRun": dry}
            for step in ({"op": "delete"}, {"op": "move", "to": "/team/taken"})
            for note in notes[:7]
            for dry in (True, False)
        ],
        "memory_bulk_edit": [
            one | {"dryRun": True}
            for one in (
                *each(places, renameTag="zircon=lead"),
                *each(places, oldText="kiln", newText="oven"),
                *each([*queries, {"query": "-zircon"}, {"query": "-[zircon]"}], metadata={"seen": True}),
            )
        ]
        + [{"renameProperty": "zircon=lead"}],
        "memory_undo": [{"changeId": "chg-0"}]
        + [
            {"agent": agent, "since": "1h", "dryRun": dry}
            for dry in (True, False)
            for agent in ("bot", "python", "tester")
        ],
        "memory_add": [
            {"text": "The kiln fires zircon on Fridays.", "scope": scope} for scope in ("repo", "user", "global")
        ]
        + [{"text": "So it is.", "scope": "user", "relations": [{"kind": "supports", "target": one}]} for one in ids],
        "memory_feedback": [{"ids": [name], "helpful": True} for name in ids],
        "memory_update": each(records[:-1], text="Never."),
        "memory_forget": records[:-1],
        "session_start": [session],
        "session_add": [session | {"content": "kiln"}],
        "session_clear": [session],
        "episode_capture": [{"task": "Mend the kiln", "recalled": ids}],
        "episode_prune": [{"belowUtility": 1, "minRetrievals": 0, "olderThanDays": 10, "confirm": True}],
        **{name: [{}] for name in ("episode_propagate", "memory_sync")},
        "skill_upload": [{"content": SKILL.format(name, "anew")} for name in ("melt", "fire")],
        **dict.fromkeys(("skill_deprecate", "skill_revoke"), skills),
        "memory_import": [{"file": "memories.json"}],
        "memory_import_progress": [{}],
        "episode_ingest": [{"transcript": "session.jsonl"}],
        **{name: [{}] for name, operation in OPERATIONS.items() if operation.effect == "admin"},
    }


def fill(client, root, folders):
    """With a past: versions, votes, a session and something in the trash."""
    # What the first scan finds has no changeId, so it must be over in both vaults.
    settle(client)
    write_files(root, OPEN)
    if HAS_LINKS:
        (root / "team/peek.md").symlink_to(root / "private/wages.md")
    for folder in folders:
        write_files(root, hidden_in(folder))
    client.doctor()
    settle(client)
    client.delete("/team/old")
    for folder in folders:
        client.write(f"/{folder}/wages", "More zircon.", merge_strategy="append")
        client.delete(f"/{folder}/binned")
        client.feedback([f"/{folder}/rule", f"/{folder}/job"], True)
    if folders:
        client.session_start(session_id="s1")
        client.session_add("s1", "zircon in the kiln")


_VARYING = re.compile(
    r'"(latencyMs|pid|vault|url|revision|previewId|\w*Latency\w+|hash|previousHash|head|itemId)": ("[^"]*"|[\d.e-]+)'
    r"|\d{4}-\d\d-\d\dT[\d:.]+Z?|(?<=-)[0-9A-Z]{8,26}\b|(?<=[:-])[0-9a-f]{6,}\b"
    r"|\d+:\d\d [AP]M - \w+ \d+, \d{4}"
)
# An entry's place in the chain counts the entries before it, seen or not.
_POSITION = re.compile(r'"(index|nextIndex|entryCount)": \d+')


def comparable(name, answer):
    text = _VARYING.sub("", json.dumps(answer, sort_keys=True, indent=1))
    text = _POSITION.sub("", text) if name.startswith("journal_") else text
    # Files that were written together have no order in time.
    return sorted(line.rstrip(",") for line in text.splitlines())


def hidden_files(root, folders):
    return {
        path: data
        for path, data in files_in(root).items()
        if path.startswith(tuple(f"{folder}/" for folder in folders)) and "/agents/bot/" not in path
        if not path.startswith("private/.")
    }


def test_no_operation_is_open_to_a_caller_without_the_right(tmp_path):
    folders = ["hr", "private", "private/agents/other"]
    assert calls("hr").keys() == OPERATIONS.keys(), "Say here how the new operation is to be called"
    with ExitStack() as stack:
        servers, tokens = [], []
        for name, hidden in (("full", folders), ("bare", [])):
            write_files(tmp_path / name, {"home/data/settings.toml": "[rates]\nreads = 0\nwrites = 0\nsearches = 0\n"})
            (root := tmp_path / name / "vault").mkdir()
            servers.append(server := stack.enter_context(serving(root, tmp_path / name / "home")))
            fill(server.client, root, hidden)
            tokens.append(server.client.token_create("bot", folder=["/team"])["token"])
        full, reader = servers[0], servers[0].client.token_create("reader", role="read")["token"]
        before = hidden_files(full.root, folders)

        succeeded = set()
        for name, given in calls("hr").items():
            for arguments in given:
                ours, theirs = (
                    server.request("POST", f"/api/ops/{name}", arguments, token=token)
                    for server, token in zip(servers, tokens, strict=True)
                )
                assert ours.status < 500, (name, arguments, ours.body)
                assert comparable(name, ours.body) == comparable(name, theirs.body), (name, arguments)
                succeeded |= {name} if ours.status == 200 else set()
        assert hidden_files(full.root, folders) == before
        reads = {name for name, one in OPERATIONS.items() if one.effect == "read" and not (one.whole or one.local)}
        assert reads - succeeded == {"agent_get", "session_get"}
        assert not [name for name in succeeded if OPERATIONS[name].effect == "admin" or OPERATIONS[name].local]

        everything = files_in(full.root)
        for name, operation in OPERATIONS.items():
            route, given = operation.route, calls("private")[name]
            ways = [("POST", f"/api/ops/{name}")]
            ways += [(route.method, route.rule.format(path="team/plan"))] if route and name != "memory_health" else []
            for method, address in ways:
                for token in (None, "mem_" + "0" * 64):
                    assert full.request(method, address, given[0], token=token).status == 401, address
            for arguments in given if operation.effect != "read" or operation.local else given[:1]:
                answer = full.request("POST", f"/api/ops/{name}", arguments, token=reader)
                is_barred = operation.effect != "read" or operation.local
                assert (answer.status == 403) == is_barred or name == "memory_source", name
        assert full.request("GET", "/api/health", token=None).body.keys() == {"status"}
        assert files_in(full.root) == everything


def test_a_token_for_every_folder_sees_nothing_of_what_is_private_to_others(open_vault, tmp_path):
    folders, clients = ["private", "private/agents/other"], []
    for name, hidden in (("full", folders), ("bare", [])):
        (root := tmp_path / name).mkdir()
        fill(vault := open_vault(at=root), root, hidden)
        clients.append(vault.as_token("bot"))
    before = hidden_files(clients[0].root, folders)

    def answer(client, name, arguments):
        try:
            return comparable(name, client.call(name, **arguments))
        except VaultError as error:
            return comparable(name, error.to_wire())

    for name, given in calls("private/agents/other").items():
        for arguments in given:
            assert answer(clients[0], name, arguments) == answer(clients[1], name, arguments), (name, arguments)
    assert hidden_files(clients[0].root, folders) == before
