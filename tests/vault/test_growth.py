"""A change is followed without reading the whole vault again, and gives what reading it all would."""

import random
import threading

import numpy as np

from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Postings, analyse
from vault_memory.model.passage import Passage


def note(pick):
    tags, status = pick.sample(["Kiln", "kiln/gas", "KILN", "glaze"], 2), pick.choice(["done", "open"])
    header = f"tags: [{', '.join(tags)}]\nstatus: {status}\ncreated: 2024-03-0{pick.randint(1, 3)}"
    return (
        f"---\n{header}\n---\n# {pick.choice(['Ash', 'ash', 'Été', 'Zinc'])}\n\nclay {pick.choice(['salt', 'soda'])}\n"
    )


def answers(client):
    found = [client.index(), client.index(folder="/a"), client.list(), client.list(folder="/a")]
    found += [client.list(recursive=True, sort=sort) for sort in ("path", "-path", "title", "-title", "-updated")]
    found += [client.list(recursive=True, tags=["kiln"], properties={"status": "done"}, since="2020-01-01")]
    found += [client.search(query, mode="keyword") for query in ("clay salt", "tag:glaze", "path:b")]
    return [answer | {"latencyMs": 0} for answer in found], client.status()["documentCount"]


def test_what_follows_changes_equals_what_is_read_afresh(open_vault):
    pick, vault, present = random.Random(1), open_vault(), set()
    guest = vault.as_token("guest", folder=["/a"])
    for _ in range(6):
        for _ in range(pick.randint(2, 6)):
            path = f"/{pick.choice(['', 'a/', 'a/b/', 'c/'])}{pick.randrange(4)}"
            if path in present and pick.random() < 0.5:
                vault.delete(path)
                present.remove(path)
            else:
                vault.write(path, note(pick))
                present.add(path)
        followed = answers(vault), answers(guest)
        with vault.vault.view_lock:
            vault.vault.catalog._extracts.clear()
        assert followed == (answers(vault), answers(guest))
        assert vault.everything() == sorted(present)


def test_a_tag_is_spelled_as_in_the_oldest_note(open_vault):
    vault = open_vault({"a.md": "---\ncreated: 2024-01-01\n---\n#kiln"})
    assert vault.index()["tags"] == [{"name": "kiln", "count": 1}]
    vault.write("/b", "---\ncreated: 2020-01-01\n---\n#Kiln")
    assert vault.index()["tags"] == [{"name": "Kiln", "count": 2}]
    vault.delete("/b")
    assert vault.index()["tags"] == [{"name": "kiln", "count": 1}]


def test_after_a_write_no_query_reads_every_note(open_vault, monkeypatch):
    pick = random.Random(1)
    vault = open_vault({f"a/{number}.md": note(pick) for number in range(60)}).settled()
    database, sizes = vault.vault.catalog.database, []

    def look():
        vault.index(limit=5)
        vault.list(recursive=True, sort="title", limit=5, tags=["kiln"], since="2020-01-01")
        vault.search("clay", folder="/a", properties={"status": "done"}, mode="keyword")
        vault.status()

    def counted(sql, *values, rows=database.rows):
        found = rows(sql, *values)
        # The watcher's own survey of every file may fall in this time.
        sizes.extend([] if "signature" in sql else [len(found)])
        return found

    look()
    monkeypatch.setattr(database, "rows", counted)
    vault.write("/a/new", note(pick))
    look()
    assert max(sizes) <= 10


def test_postings_follow_changes_across_commits(tmp_path):
    pick, index, held = random.Random(1), KeywordIndex(tmp_path / "keyword", threading.RLock()), {}
    for step in range(30):
        for _ in range(pick.choice([1, 1, 3, 70])):
            number, text = pick.randint(1, 9), " ".join(pick.choices(["ash", "salt", "clay"], k=pick.randint(1, 4)))
            made = analyse(pick.getrandbits(60) | 1, [text[:3]], [], [Passage(text, 1, "", [], [])])
            held[number] = made if pick.random() < 0.8 else None
            index.put(number, held[number])
        if step % 10 == 5:
            index.commit()
        for term in pick.sample(["ash", "salt", "clay"], 2):
            own = {n: np.frombuffer(made.places.get(term, b""), np.int64) for n, made in held.items() if made}
            wanted = Postings(np.array([place | n << 40 for n in sorted(own) for place in own[n]], np.int64))
            found = index.postings(term)
            assert np.array_equal(found.places, wanted.places)
            assert np.array_equal(found.notes, wanted.notes)
            assert np.array_equal(found.counts, wanted.counts)
    index.close()
