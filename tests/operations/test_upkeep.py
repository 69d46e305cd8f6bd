import os

from tests.harness import files_in, write_files
from tests.skips import WINDOWS

CONFLICT_COPY = "Kiln.sync-conflict-20310504-091500-ABCDEFG"


def test_a_sound_vault_is_healthy_with_the_model_turned_off(open_vault):
    vault = open_vault({"a.md": "[[b]]", "b.md": ""})
    status = vault.status()
    assert (status["vault"], status["pid"], status["documentCount"]) == (str(vault.root), os.getpid(), 2)
    assert status["index"]["keyword"] == {"state": "ready", "pending": 0}
    assert (status["index"]["vectors"]["state"], status["problems"]) == ("unavailable", [])
    assert (vault.doctor()["ok"], vault.health()["status"]) == (True, "healthy")


def test_health_measures_its_latencies(open_vault):
    vault = open_vault({"a.md": ""})
    took = vault.read("/a")["latencyMs"]
    metrics = vault.health()["metrics"]
    assert (metrics["readLatencyP50Ms"], metrics["searchLatencyP99Ms"]) == (took, 0)


def test_doctor_finds_each_kind_and_touches_nothing(open_vault):
    files = {"Kiln.md": "\n[[Gone]]", f"{CONFLICT_COPY}.md": "", "yaml.md": "---\na: b: c\n---\n"}
    files |= {} if WINDOWS else {"aux.md": ""}
    vault = open_vault({**files, ".vault-memory/config.toml": "colour = 1"})
    result = vault.doctor()
    assert not result["ok"]
    assert {(finding["kind"], finding["path"], finding.get("line")) for finding in result["findings"]} == {
        ("link", "/Kiln", 2),
        ("conflict", f"/{CONFLICT_COPY}", None),
        ("file", "/yaml", None),
        *([] if WINDOWS else [("name", "/aux", None)]),
        ("settings", "/.vault-memory/config.toml", None),
    }
    assert "conflict copy" in vault.problems()[f"/{CONFLICT_COPY}"]
    assert files_in(vault.root) == {name: text.encode() for name, text in files.items()}


def test_reindex_keeps_results_and_history(open_vault):
    vault = open_vault({"a.md": "one"})
    vault.write("/a", "two")
    write_files(vault.root, {"b.md": "two"})
    vault.reindex()
    assert sorted(vault.settled().find("two")) == ["/a", "/b"]
    assert vault.read("/a", version=1)["content"] == "one"
