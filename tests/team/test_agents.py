"""The registry, and signed writes."""

import pytest
from cryptography.hazmat.primitives import serialization

from tests.harness import eventually, files_in, refused, save_whole
from tests.team.signing import Signer, signing_agent


def statuses(vault, name="bot"):
    return {key["publicKey"]: key["status"] for key in vault.agent_get(name)["keys"]}


def test_an_agent_is_a_note_that_a_person_may_also_type(open_vault):
    typed = "\ufeff---\r\ntype: Agent\r\nOwner: Ola\r\naliases: Helper # mine\r\n---\r\nMy words.\r\n"
    vault = open_vault({"crew/typed.md": typed, "agents/readme.md": "Not an agent."})
    made = vault.agent_upsert("bot", display_name="Kiln bot", owner="Ola", description="Fires", aliases=["firer"])
    assert (made["action"], made["path"], made["status"]) == ("created", "/agents/bot", "active")
    assert vault.agent_get("firer")["displayName"] == "Kiln bot"
    assert vault.agent_upsert("bot", owner="Ola")["action"] == "unchanged"
    assert vault.agent_get("helper")["owner"] == "Ola"
    vault.agent_upsert("typed", owner="Ben")
    assert vault.text("crew/typed.md") == typed.replace("Ola", "Ben")
    with refused("CONFLICT", "no agent"):
        vault.agent_upsert("readme")

    vault.as_token("bot").write("/a", "x")
    reader = vault.as_token("reader", role="read")
    listed = {agent["id"]: agent["activity"]["changes"] for agent in vault.agent_list()["agents"]}
    assert listed == {"bot": 1, "reader": 0, "typed": 0}
    assert [agent["id"] for agent in reader.agent_list()["agents"]] == ["bot", "typed"]


def test_only_an_admin_changes_the_registry_by_any_route(open_vault):
    vault = open_vault({"plain.md": "x"})
    vault.agent_upsert("gone", owner="Ola")
    vault.delete("/agents/gone")
    vault.agent_upsert("bot", owner="Ola")
    vault.agent_upsert("bot", owner="Ben")
    bot, before, note = vault.as_token("bot"), files_in(vault.root), "/agents/bot"
    attempts = [
        lambda: bot.agent_upsert("bot", owner="Me"),
        lambda: bot.write(note, "x", merge_strategy="append"),
        lambda: bot.write(note, "x", type="note"),
        lambda: bot.edit(note, metadata={"keys": [Signer().public]}),
        lambda: bot.save(note, "No header.", 2),
        lambda: bot.write("/elsewhere/spy", '---\ntype: ["\\x41gent"]\n---\n'),
        lambda: bot.write("/plain", "x", type="agent"),
        lambda: bot.skill_upload("---\nname: a\ndescription: b\ntype: agent\n---\n"),
        lambda: bot.delete(note),
        lambda: bot.delete(note, permanent=True),
        lambda: bot.delete("/agents/gone", permanent=True),
        lambda: bot.move(note, "/agents/boss"),
        lambda: bot.move("/agents/", "/crew"),
        lambda: bot.restore("/agents/gone"),
        lambda: bot.restore(note, version=1),
        lambda: bot.restore(note, version=1, to="/agents/boss"),
    ]
    for attempt in attempts:
        with refused("FORBIDDEN", "admin"):
            attempt()
    assert files_in(vault.root) == before
    assert bot.write("/agents/ideas", "An ordinary note.")["action"] == "created"
    assert vault.as_token("boss", role="admin").write(note, "x", merge_strategy="append")["action"] == "updated"


def test_a_signed_write_is_in_the_journal_and_a_bad_or_revoked_signature_is_refused(open_vault):
    vault = open_vault()
    (bot, signer), (_, stranger) = signing_agent(vault), signing_agent(vault, "other")
    bot.write("/plan", "Fire é.", signature=signer.sign("/plan", "Fire é."), source="someone else")
    (entry,) = vault.journal_list(path="/plan")["entries"]
    key = vault.agent_get("bot")["keys"][0]["id"]
    assert (entry["agent"], entry["source"], entry["keyId"]) == ("bot", "someone else", key)
    assert entry["signature"] == signer.sign("/plan", "Fire é.")

    for signature in (signer.sign("/plan", "Other."), signer.sign("/other", "New."), stranger.sign("/plan", "New.")):
        with refused("FORBIDDEN", "Sign the SHA-256 of /plan"):
            bot.write("/plan", "New.", signature=signature, source="other")
    for signature in ("", "nonsense"):
        with refused("INVALID_ARGUMENT", "64 bytes"):
            bot.write("/plan", "New.", signature=signature)
    vault.agent_revoke_key("bot", key)
    with refused("FORBIDDEN", "revoked"):
        bot.write("/plan", "New.", signature=signer.sign("/plan", "New."))
    vault.restore("/agents/bot", version=1)
    with refused("FORBIDDEN", "revoked"):
        bot.write("/plan", "New.", signature=signer.sign("/plan", "New."))
    with refused("CONFLICT", "for good"):
        vault.agent_add_key("bot", signer.public)
    assert vault.read("/plan")["version"] == 1
    assert vault.journal_verify()["ok"]


def test_a_key_that_arrives_in_the_note_counts_once_an_admin_accepts_it(open_vault):
    signer = Signer()
    vault = open_vault({"agents/bot.md": f"---\ntype: agent\nkeys: {signer.public}\n---\n"})
    bot, signature = vault.as_token("bot"), signer.sign("/a", "x")
    assert statuses(vault) == {signer.public: "untrusted"}
    with refused("FORBIDDEN", "no admin has accepted"):
        bot.write("/a", "x", signature=signature)
    vault.agent_add_key("bot", vault.agent_get("bot")["keys"][0]["id"])
    assert bot.write("/a", "x", signature=signature)["action"] == "created"

    save_whole(vault.root / "agents/bot.md", f"---\ntype: agent\nrevoked_keys: [{signer.public}]\n---\n")
    with refused("FORBIDDEN", "revoked"):
        bot.write("/a", "x", signature=signature)


def test_a_key_may_be_given_as_tools_print_it(open_vault):
    vault, signer = open_vault(), Signer()
    vault.agent_upsert("bot")
    public, pem = signer.private.public_key(), serialization.Encoding.PEM
    forms = [public.public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode()]
    for form in (*forms, forms[0].replace("\n", "\r\n"), public.public_bytes_raw().hex(), f" {signer.public}\n"):
        vault.agent_add_key("bot", form)
        assert statuses(vault) == {signer.public: "trusted"}
    secret = signer.private.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    for form, cause in ((secret.decode(), "private key"), ("AAAA", "no Ed25519 key")):
        with refused("INVALID_ARGUMENT", cause):
            vault.agent_add_key("bot", form)


@pytest.mark.parametrize("by_note", [False, True])
def test_a_disabled_agent_is_refused_until_an_admin_enables_it(open_vault, by_note):
    vault = open_vault({"a.md": "x"})
    bot, note = vault.as_token("bot"), vault.root / "agents/bot.md"
    if by_note:
        vault.agent_upsert("bot")
        save_whole(note, "---\ntype: agent\nStatus: Disabled\n---\n")
        eventually(lambda: vault.agent_get("bot")["status"] == "disabled")
    else:
        vault.agent_disable("bot")
        save_whole(note, "---\ntype: agent\nstatus: active\n---\n")
        vault.doctor()
    with refused("FORBIDDEN", "disabled"):
        bot.read("/a")
    assert vault.agent_upsert("bot", status="active")["status"] == "active"
    assert bot.read("/a")["content"] == "x"


def test_no_note_in_the_way_and_no_spelling_keeps_an_agent_from_being_disabled(open_vault):
    vault = open_vault()
    bot = vault.as_token("Rene\u0301")
    bot.write("/agents/René", "In the way.")
    assert "no agent" in vault.agent_disable("Rene\u0301")["warnings"][0]
    with refused("FORBIDDEN", "disabled"):
        bot.status()
    vault.agent_upsert("René", status="active")
    bot.attach("/board.canvas", "e30=")
    assert [one["source"] for one in vault.history("/board.canvas")["versions"]] == ["René"]
