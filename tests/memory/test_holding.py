"""Whether a memory holds, by whatever way a note was deleted, restored or edited."""

import pytest

from tests.harness import eventually, files_in, refused, save_whole, write_files
from tests.memory.recalled import by_hand, properties, recalled
from tests.memory.test_revising import chain


def file_of(vault, memory):
    return vault.root / f"{memory['path'][1:]}.md"


def seen(vault):
    assert vault.vault.indexer.catch_up_with_disk()
    return vault


def holding(vault, **options):
    return sorted(recalled(seen(vault), "*", limit=50, **options))


DELETIONS = {
    "forget": lambda vault, memory: vault.forget(memory["path"]),
    "delete": lambda vault, memory: vault.delete(memory["path"]),
    "erase": lambda vault, memory: vault.delete(memory["path"], permanent=True),
    "batch": lambda vault, memory: vault.batch([{"op": "delete", "path": memory["path"]}]),
    "editor": lambda vault, memory: file_of(vault, memory).unlink(),
}


@pytest.mark.parametrize("way", DELETIONS)
def test_what_an_update_replaced_stays_retired_however_the_new_one_goes(open_vault, way):
    vault = open_vault()
    first, second, third = chain(vault, 1, 2, 3)
    DELETIONS[way](vault, second)
    assert holding(vault) == ["The port is 3."]
    DELETIONS[way](vault, third)
    assert holding(vault) == vault.find("port") == []
    assert holding(vault, as_of=properties(vault, first)["created"]) == ["The port is 1."]


def test_undoing_an_update_brings_the_old_memory_back_to_the_byte(open_vault):
    vault = open_vault({"Port.md": by_hand("The port is 1.")})
    before, new = files_in(vault.root), vault.update("/Port", text="The port is 2.")
    undone = vault.undo(change_id=new["changeId"])
    assert (holding(vault), files_in(vault.root)) == (["The port is 1."], before)
    vault.undo(change_id=undone["changeId"])
    vault.delete(new["path"])
    assert holding(vault) == []
    vault.undo(change_id=vault.restore(new["path"])["changeId"])
    assert holding(vault) == []


def test_a_chain_without_marks_gets_them_from_a_delete_or_an_update(open_vault):
    files = {"A.md": by_hand("port a"), "B.md": by_hand("port b", supersedes="A")}
    vault = open_vault(files | {"X.md": by_hand("host x"), "Y.md": by_hand("host y", supersedes="X")})
    assert "warnings" not in vault.delete("/B")
    file_of(vault, vault.update("/Y", text="host z")).unlink()
    (vault.root / "Y.md").unlink()
    assert holding(vault) == []


@pytest.mark.parametrize("way", ["forget", "editor"])
def test_a_rule_returns_after_an_exception_however_that_is_changed_or_ended(open_vault, way):
    vault = open_vault()
    rule = vault.add("Deploys are on Tuesdays.")
    before = file_of(vault, rule).read_bytes()
    freeze = vault.update(rule["id"], text="Deploys are frozen.", valid_to="2999-01-01")
    shorter = vault.update(freeze["id"], valid_to="2900-01-01")
    file_of(vault, freeze).unlink()
    assert holding(vault) == ["Deploys are frozen."]
    assert holding(vault, as_of="2950-01-01") == ["Deploys are on Tuesdays."]
    DELETIONS[way](vault, shorter)
    assert (holding(vault), file_of(vault, rule).read_bytes()) == (["Deploys are on Tuesdays."], before)


def test_an_end_typed_into_an_update_is_as_one_given_by_an_update(open_vault):
    vault = open_vault()
    file = file_of(vault, chain(vault, 1, 2)[1])
    save_whole(file, file.read_text().replace("kind:", "valid_to: 2020-01-01\nkind:"))
    assert holding(vault) == []


def test_a_mark_counts_neither_once_its_successor_disowns_it_nor_in_a_copy(open_vault):
    vault = open_vault()
    old, new = chain(vault, 1, 2)
    copies = {f"Copy {n}.md": file_of(vault, one).read_text() for n, one in enumerate((old, new))}
    write_files(vault.root, {name: text.replace("The port", "The host") for name, text in copies.items()})
    assert holding(vault) == ["The host is 1.", "The host is 2.", "The port is 2."]
    vault.delete("/Copy 1")
    vault.edit(new["path"], metadata={"supersedes": None})
    assert "The port is 1." in holding(vault)
    vault.delete(new["path"])
    assert holding(vault) == ["The host is 1.", "The port is 1."]


def test_a_plan_that_is_deleted_ends_nothing_or_is_named(open_vault):
    vault = open_vault()
    (old,) = chain(vault, 1)
    vault.delete(vault.update(old["id"], text="The port is 2.", valid_from="2999-01-01")["path"])
    assert holding(vault, as_of="2999-02-01") == ["The port is 1."]
    file_of(vault, vault.update(old["id"], text="The port is 3.", valid_from="2999-01-01")).unlink()
    assert holding(vault) == ["The port is 1."]
    assert "what was to follow it has gone" in vault.problems()[old["path"]]


def test_a_new_version_that_comes_as_the_old_one_goes_is_not_taken_for_it(open_vault):
    text = "The port of the staging gateway in the northern region is {}."
    vault = open_vault({"Old.md": by_hand(text.format(1), id="mem:fact-1")})
    vault.close()
    write_files(vault.root, {"New.md": by_hand(text.format(2), id="mem:fact-2")})
    (vault.root / "Old.md").unlink()
    assert [one["action"] for one in seen(open_vault(at=vault.root)).history("/New")["versions"]] == ["created"]


def test_a_memory_may_be_split_in_two(open_vault):
    vault = open_vault()
    old = vault.add("The port is 1 and the host is a.")
    for text in ("The port is 2.", "The host is b."):
        vault.add(text, relations=[f"supersedes:{old['id']}"])
    assert (holding(vault), vault.problems()) == (["The host is b.", "The port is 2."], {})


def test_a_conflict_copy_of_a_memory_does_not_hold_beside_it(open_vault):
    copy = "Port (conflicted copy 2031-05-04)"
    vault = open_vault({f"{name}.md": by_hand(f"port {n}", id="mem:fact-1") for n, name in enumerate(("Port", copy))})
    found = vault.recall("port")
    assert [(one["id"], one["text"]) for one in found["memories"]] == [("mem:fact-1", "port 0")]
    assert "The other says 'port 1'" in found["warnings"][-1]
    (vault.root / "Port.md").unlink()
    assert eventually(lambda: recalled(vault, "port") == ["port 1"])


def test_a_read_only_memory_is_still_updated(open_vault):
    vault = open_vault({"Port.md": by_hand("The port is 1.")})
    (vault.root / "Port.md").chmod(0o444)
    assert "/Port will hold again if" in vault.update("/Port", text="The port is 2.")["warnings"][0]
    assert holding(vault) == ["The port is 2."]


def test_a_token_that_cannot_see_the_new_memory_is_not_given_the_old(open_vault):
    vault = open_vault({"team/Port.md": by_hand("The port is 1.")})
    bot = vault.as_token("bot", folder=["team"])
    vault.update("/team/Port", text="The port is 2.")
    assert recalled(bot, "port") == []
    with refused("NOT_FOUND"):
        bot.explain(vault.recall("port")["memories"][0]["id"])
