"""The journal, and what `verify` makes of tampering."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

from tests.harness import eventually, refused
from tests.processes import cli
from tests.team.signing import signing_agent
from vault_memory.team.audit import faults_in
from vault_memory.vault import tokens
from vault_memory.vault.history import history
from vault_memory.vault.history.history import History
from vault_memory.vault.history.journal import Entry
from vault_memory.vault.store.database import Database


def told(result):
    return [(entry["agent"], entry["action"], entry.get("path") or entry["subject"]) for entry in result["entries"]]


def busy(open_vault):
    vault = open_vault({"a.md": "one"})
    bot, signer = signing_agent(vault)
    bot.write("/a", "two", signature=signer.sign("/a", "two"))
    bot.move("/a", "/team/b")
    bot.attach("/team/c.png", "AAAA")
    bot.delete("/team/b")
    bot.restore("/team/b")
    bot.delete("/team/b", permanent=True)
    bot.session_add(bot.session_start()["sessionId"], "Not for the journal.")
    return vault


def test_every_change_is_an_entry_and_erasing_leaves_the_chain_whole(open_vault):
    vault = busy(open_vault)
    (vault.root / "late.md").write_text("By an editor.")
    eventually(lambda: vault.journal_list(path="/late")["entries"])
    assert told(vault.journal_list(agent="bot")) == [
        ("bot", "updated", "/a"),
        ("bot", "moved", "/team/b"),
        ("bot", "created", "/team/c.png"),
        ("bot", "trashed", "/team/b"),
        ("bot", "restored", "/team/b"),
        ("bot", "erased", "/team/b"),
    ]
    assert told(vault.journal_list(limit=2)) == [
        ("external", "created", "/a"),
        ("tester", "token.created", "bot: write for bot"),
    ]
    assert [action for _, action, _ in told(vault.journal_list(path="/a"))] == ["created", "updated", "moved"]
    assert len(vault.journal_list(path="/team/")["entries"]) == 5
    assert "token.created" not in str(vault.as_token("reader", role="read").journal_list())
    assert vault.journal_list(since="2999-01-01")["entries"] == []

    whole, head = vault.journal_list()["entries"], vault.journal_head()
    assert [entry["previousHash"] for entry in whole] == ["0" * 64, *(entry["hash"] for entry in whole[:-1])]
    assert (head["index"], head["hash"]) == (len(whole), whole[-1]["hash"])
    # The end of a day is such a time, a fraction of a millisecond before the next day's first entry.
    just_before = datetime.fromisoformat(head["at"]) - timedelta(microseconds=100)
    assert whole[-1] not in vault.journal_list(until=just_before.isoformat())["entries"]
    assert whole[-1] in vault.journal_list(since=head["at"], until=head["at"])["entries"]
    back = vault.journal_list(from_hash=whole[4]["hash"], direction="backward", limit=2)
    assert (back["entries"], back["nextIndex"]) == ([whole[4], whole[3]], 3)
    assert vault.journal_list(from_index=len(whole))["entries"] == whole[-1:]
    with refused("NOT_FOUND"):
        vault.journal_list(from_hash="1" * 64)
    assert vault.journal_verify(hash=whole[2]["hash"])["ok"]
    assert not vault.journal_verify(hash="1" * 64)["ok"]


def test_changing_or_removing_any_entry_is_found_and_named(open_vault):
    vault = busy(open_vault)
    folder, count = vault.vault.checkout.data, vault.journal_head()["index"]
    vault.close()
    past = History(folder)

    def found_after(sql, *values):
        past.database.run("BEGIN")
        past.database.run(sql, *values)
        numbers = [fault.number for fault in faults_in(past.journal)]
        past.database.run("ROLLBACK")
        return numbers

    with closing(past.database):
        entries = list(past.journal.every_entry())
        assert len(entries) == count > 8
        for entry in entries:
            where = f"WHERE number = {entry.number}"
            assert found_after(f"DELETE FROM journal {where}") == [entry.number]
            for field in Entry._fields[1:]:
                for value in ("other", b"other", 77):
                    assert found_after(f"UPDATE journal SET {field} = ? {where}", value) == [entry.number], field
            assert found_after(f"UPDATE journal SET agent = CAST(x'ff' AS TEXT) {where}") == [entry.number]
            forged = entry._replace(agent="mallory").own_hash()
            assert found_after(f"UPDATE journal SET agent = 'mallory', hash = ? {where}", forged) == [entry.number]
        assert found_after("DELETE FROM journal WHERE number > 3") == [4]
        assert found_after("DELETE FROM journal") == [1]
        assert found_after("UPDATE journal SET number = 1000 WHERE number = 2") == [2, 1000]
        assert found_after("DELETE FROM journal_head") == [1]


def test_the_command_fails_and_goes_on_failing_after_more_is_written(open_vault, root):
    vault = busy(open_vault)
    file, last = vault.vault.checkout.data / history.FILE, vault.journal_head()["index"]
    vault.close()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DELETE FROM journal WHERE number = ?", [last])
    assert cli("write", "/more", "--vault", root, stdin="More.").returncode == 0
    done = cli("verify", "--vault", root)
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, f"Entry {last} was removed.")
    assert json.loads(cli("verify", "--json", "--vault", root).stdout)["faults"][0]["index"] == last


def test_stores_of_the_first_format_open_whole(open_vault):
    vault = open_vault({"a.md": "one"})
    vault.write("/a", "two")
    secret, folder = vault.token_create("bot", role="read")["token"], vault.vault.checkout.data
    vault.close()
    for name, formats in ((history.FILE, history.FORMATS), ("tokens.sqlite", tokens._FORMATS)):
        (folder / name).replace(folder / "later")
        (folder / f".{name}.made").unlink()
        with closing(old := Database.precious(folder / name, formats[:1])):
            old.run("ATTACH ? AS later", str(folder / "later"))
            tables = "SELECT name FROM {}.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
            for table in old.column(f"{tables.format('main')} INTERSECT {tables.format('later')}"):
                columns = ", ".join(row[1] for row in old.rows(f"PRAGMA main.table_info({table})"))
                old.run(f"INSERT INTO main.{table} SELECT {columns} FROM later.{table}")
    vault = open_vault()
    assert vault.write("/a", "three")["version"] == 3
    assert vault.read("/a", version=1)["content"] == "one"
    assert (vault.vault.tokens.caller(secret).agent, vault.vault.tokens.caller(secret).role) == ("bot", "read")
    assert (vault.journal_verify()["ok"], vault.problems()) == (True, {})
