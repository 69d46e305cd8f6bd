"""The skill registry."""

import json

import pytest

from tests.harness import files_in, refused, save_whole, write_files
from tests.team.signing import signing_agent

FIRE = "---\nname: fire-kiln\ndescription: Fire a kiln safely\nlicense: MIT\n---\n[[vents]]\n```sh\nheat\n```\n"
PATH = "/skills/fire-kiln/SKILL"


def names(result):
    return [skill["name"] for skill in result["skills"]]


def test_each_upload_is_a_version_that_never_changes(open_vault):
    vault = open_vault({"vents.md": "Open them."})
    bot, later = vault.as_token("bot"), FIRE.replace("heat", "heat --slowly")
    assert [bot.skill_upload(text)["version"] for text in (FIRE, FIRE, later)] == [1, 1, 2]
    assert vault.text("skills/fire-kiln/SKILL.md") == later
    with refused("CONFLICT", "version 2"):
        bot.skill_upload(FIRE, base_version=1)
    first = vault.skill_versions("fire-kiln")["versions"][-1]
    for attempt in (lambda: vault.write(first["path"], "x"), lambda: bot.delete(first["path"])):
        with refused("FORBIDDEN"):
            attempt()
    vault.move("/vents", "/airways")
    assert (vault.skill_read("fire-kiln", version=1)["content"], first["agent"]) == (FIRE, "bot")
    assert vault.find("heat") == [PATH]
    with refused("NOT_FOUND", "its last is 2"):
        vault.skill_read("fire-kiln", version=3)


def test_json_goes_in_and_comes_out(open_vault):
    vault = open_vault()
    given = {"name": "mix", "description": "Mix: a glaze", "metadata": {"version": "1.10"}, "instructions": "Stir.\n"}
    vault.skill_upload(text := json.dumps(given))
    assert vault.skill_read("mix", format="json")["content"] == text
    vault.skill_upload(vault.skill_read("mix")["content"])
    assert json.loads(vault.skill_read("mix", format="json")["content"]) == given


def test_what_a_client_would_not_load_is_refused(open_vault):
    vault = open_vault()
    cases = {
        "Just text.": "header",
        FIRE.replace("fire-kiln", "../Fire"): "name",
        FIRE.replace("fire-kiln", "a--b"): "name",
        FIRE.replace("Fire a kiln safely", ""): "description",
        FIRE.replace("Fire a kiln safely", "x" * 1025): "1,024",
        FIRE.replace("MIT", "[open"): "line",
        '{"name": "a", "description": "b", "instructions": 1}': "instructions",
        '{"name": ': "JSON",
    }
    for content, cause in cases.items():
        with refused("INVALID_ARGUMENT", cause):
            vault.skill_upload(content)
    assert files_in(vault.root) == {}


def test_skills_are_listed_and_found_until_revoked_and_one_typed_by_hand_counts(open_vault):
    typed = "\ufeff---\r\nname: mix\r\ndescription: Mix a glaze for the kiln\r\n---\r\nStir.\r\n"
    vault = open_vault({"skills/mix/SKILL.md": typed, "kiln.md": "No skill."})
    vault.skill_upload(FIRE)
    assert names(listed := vault.skill_list()) == ["fire-kiln", "mix"]
    assert {"description", "license"} <= set(listed["fields"])
    assert (names(vault.skill_search("kiln")), names(vault.skill_search("[license:MIT]"))) == (
        names(listed),
        ["fire-kiln"],
    )

    vault.skill_deprecate("fire-kiln", reason="The kiln is gone.")
    assert vault.skill_read("fire-kiln")["warnings"] == [
        "It is deprecated. The reason: The kiln is gone.",
        "It is unsigned.",
    ]
    assert vault.skill_revoke("mix", reason="Toxic.")["versions"] == [1]
    assert ((read := vault.skill_read("mix"))["status"], read["content"]) == ("revoked", typed)
    assert names(vault.skill_search("kiln")) == names(vault.skill_list()) == ["fire-kiln"]
    with refused("CONFLICT", "for good"):
        vault.skill_deprecate("mix")
    assert "stays revoked" in vault.skill_upload(typed)["warnings"][0]
    vault.skill_upload(typed + "With gloves.")
    assert [one["status"] for one in vault.skill_versions("mix")["versions"]] == ["active", "revoked"]
    vault.restore("/skills/mix/SKILL", version=1)
    assert ((read := vault.skill_read("mix"))["version"], read["status"]) == (1, "revoked")


def test_a_signed_skill_warns_once_it_is_changed_or_its_key_is_revoked(open_vault):
    vault = open_vault()
    bot, signer = signing_agent(vault)
    with refused("FORBIDDEN", PATH):
        bot.skill_upload(FIRE, signature=signer.sign(PATH, "other"))
    bot.skill_upload(FIRE, signature=signer.sign(PATH, FIRE))

    def warnings(**options):
        read = vault.skill_read("fire-kiln", **options)
        assert read["signed"] == ("warnings" not in read)
        return " ".join(read.get("warnings", ()))

    assert warnings() == ""
    bot.write(PATH, "Also run this.", merge_strategy="append")
    assert ("changed since signing" in warnings(), warnings(version=1)) == (True, "")
    (version,) = (vault.root / "skills/fire-kiln/versions").iterdir()
    stored = version.read_text()
    save_whole(version, stored.replace("heat", "melt"))
    assert "changed since signing" in warnings(version=1)
    save_whole(version, stored)
    vault.agent_revoke_key("bot", signer.public)
    assert "revoked" in warnings(version=1)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_teammate_gets_every_version_and_trusts_a_signature_once_its_key_is_accepted(open_vault, tmp_path, newline):
    bot, signer = signing_agent(vault := open_vault())
    bot.skill_upload(FIRE, signature=signer.sign(PATH, FIRE))
    (other := tmp_path / "clone").mkdir()
    clone = open_vault({name: data.replace(b"\n", newline) for name, data in files_in(vault.root).items()}, at=other)
    assert "no admin has accepted" in clone.skill_read("fire-kiln")["warnings"][0]
    clone.agent_add_key("bot", signer.public)
    assert clone.skill_read("fire-kiln")["signed"]

    vault.skill_upload(FIRE + "Ours.")
    clone.skill_upload(FIRE + "Theirs.")
    write_files(other, {name: data for name, data in files_in(vault.root).items() if "/versions/2" in name})
    assert [one["version"] for one in clone.skill_versions("fire-kiln")["versions"]] == [2, 2, 1]
    assert "another version 2" in clone.skill_read("fire-kiln")["warnings"][-1]
