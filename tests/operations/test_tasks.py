import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import refused, write_files
from tests.skips import HAS_LINKS
from vault_memory.model.days import local_now

TODAY = local_now().date()
STATUSES = [{"symbol": "d", "type": "DONE"}, {"symbol": "i", "type": "NON_TASK"}]
NOTES = {
    "Work/Plan.md": "---\ntags: [work]\nowner: Ola\n---\nCall someone.\n# Soon\n"
    "- [ ] Call the supplier 📅 2031-05-06 #phone/urgent\n"
    "- [/] Email the wood-fired gallery [due:: 2031-05-04] [priority:: low]\n"
    "- [x] Call the bank ✅ 2031-05-01\n"
    "- [-] Email the mayor\n",
    "Home.md": "- [ ] Sweep ⏫ 🔁 every week 📅 2031-05-04\n- [?] Wedging 粘土を練る\n"
    "- [d] Call mum\n- [i] Call it an idea\n"
    "- [ ] Rest 📅 2031-06-01\n\n#phone\n```\n- [ ] code\n```\n",
    "Prose.md": "Call the gallery.\n",
    "skills/fire/SKILL.md": "1. [ ] Load it. Then light the burner.\n",
    "Forms/Day.md": "- [ ] Stretch\n",
    "Form.md": "---\ntype: template\n---\n- [ ] Plan\n",
    ".obsidian/templates.json": '{"folder": "forms/"}',
    ".obsidian/plugins/obsidian-tasks-plugin/data.json": json.dumps({"statusSettings": {"customStatuses": STATUSES}}),
}


def listed(vault, **arguments):
    return " ".join(task["text"].split()[0] + task["status"].strip() for task in vault.tasks(**arguments)["tasks"])


def test_tasks_are_listed_and_filtered(open_vault):
    vault = open_vault(NOTES)
    for arguments, expected in [
        ({}, "Sweep Email/ Call Rest Wedging?"),
        ({"status": "done"}, "Calld Callx Email-"),
        ({"status": "all", "folder": "/Work"}, "Email/ Call Callx Email-"),
        ({"due_before": "2031-05-04"}, "Sweep Email/"),
        ({"due_after": "2031-05-06", "due_before": "2031-05-31"}, "Call"),
        ({"tags": ["#Phone"]}, "Call"),
        ({"tags": ["work"]}, "Email/ Call"),
        ({"query": "wedge OR suppl*"}, "Call Wedging?"),
        ({"query": "call gallery"}, ""),
        ({"query": '"fired gallery"'}, "Email/"),
        ({"query": '"gallery fired"'}, ""),
        ({"query": "粘土"}, "Wedging?"),
        ({"query": "[owner:Ola] -email"}, "Call"),
        ({"folder": "/Forms"}, "Stretch"),
        ({"limit": 2, "offset": 1}, "Email/ Call"),
    ]:
        assert listed(vault, **arguments) == expected, arguments
    page = vault.tasks(limit=1, offset=1)
    assert (page["total"], page["nextOffset"]) == (5, 2)
    assert page["tasks"] == [
        {
            "path": "/Work/Plan",
            "line": 8,
            "version": 1,
            "heading": "Soon",
            "tags": [],
            "status": "/",
            "state": "in_progress",
            "done": False,
            "due": "2031-05-04",
            "priority": "low",
            "text": "Email the wood-fired gallery [due:: 2031-05-04] [priority:: low]",
        }
    ]
    with refused("INVALID_ARGUMENT", "dueBefore: give 2031-05-04, today"):
        vault.tasks(due_before="soon")


def test_what_is_due_this_week_is_one_call_and_ticking_it_another(open_vault):
    vault = open_vault({"a.md": f"- [ ] Old 📅 2001-01-01\n- [ ] Sweep 🔁 every 2 weeks 📅 {TODAY}\n"})
    assert listed(vault, due_before="this week") == "Old Sweep"
    (task,) = vault.tasks(due_after="yesterday", due_before="tomorrow")["tasks"]
    vault.write("/a", "Chores\n" + vault.text("a.md"))
    for action in ("updated", "unchanged"):
        result = vault.tick(task["path"], task["line"], task["version"])
        assert (result["action"], result["line"], "next" in result) == (action, 4, action == "updated")
    assert listed(vault, due_before="next week") == "Old"
    assert [(task["line"], task["version"]) for task in vault.tasks(status="all", query="sweep")["tasks"]] == [
        (4, 3),
        (3, 3),
    ]
    vault.edit("/a", old_text="Old", new_text="Other")
    with refused("CONFLICT", "nothing was ticked"):
        vault.tick("/a", 1, 1)
    vault.delete("/a")
    assert vault.tasks()["total"] == 0


def test_search_matches_within_one_task(open_vault):
    vault = open_vault(NOTES)
    for query, expected in [
        ("task:call", "/Home /Work/Plan"),
        ("TASK-TODO:call", "/Work/Plan"),
        ("task-done:(mum OR mayor)", "/Home /Work/Plan"),
        ("task:(call gallery)", ""),
        ("task:call task:gallery", "/Work/Plan"),
        ("task-todo:(call -supplier)", ""),
        ('task-todo:"the supplier"', "/Work/Plan"),
        ("task-todo: swe*", "/Home"),
        ("task:(tag:phone)", "/Work/Plan"),
        ("call -task:call", "/Prose"),
        ('task-done:"" someone', "/Work/Plan"),
        ("task-done: -bank", "/Home"),
        ("task:code OR task:(", "/Form /Forms/Day /Home /Work/Plan /skills/fire/SKILL"),
    ]:
        assert " ".join(sorted(vault.find(query))) == expected, query
    (hit,) = vault.search("task-todo:email")["results"]
    assert (hit["line"], hit["heading"], hit["snippet"][:13]) == (8, "Soon", "[/] Email the")
    assert "[x] Call the bank" in vault.search("bank")["results"][0]["snippet"]
    assert vault.search("burner")["results"][0]["snippet"] == "[ ] … Then light the burner."
    with refused("INVALID_QUERY", "nests"):
        vault.search("task:" * 100)


@pytest.fixture
def journal(open_vault):
    settings = {"folder": "Days/", "format": "YYYY/MM/DD ddd", "template": "Templates/Day"}
    day = "---\ntype: template\nday: {{date}}\n---\n# {{title}}\n[[{{yesterday}}]]\n\n## Log\n- woke\n\n## Else\n"
    return open_vault({".obsidian/daily-notes.json": json.dumps(settings), "Templates/Day.md": day})


def test_a_daily_note_is_made_from_its_template(journal):
    assert journal.doctor()["findings"] == []
    assert journal.read("/Templates/Day")["metadata"] == {"day": "{{date}}"}
    with refused("NOT_FOUND", "no daily note") as caught:
        journal.daily("2031-05-04")
    assert caught.value.path == "/Days/2031/05/04 Sun"
    made = journal.daily("2031-05-04", content="- threw", section="Log")
    assert (made["path"], made["metadata"], made["type"]) == (caught.value.path, {"day": "2031-05-04"}, "note")
    assert made["content"] == "# 04 Sun\n[[2031/05/03 Sat]]\n\n## Log\n- woke\n- threw\n\n## Else\n"
    added = journal.daily("2031-05-04", content="Rain.", section="Weather")
    assert added["content"].endswith("## Else\n\n## Weather\nRain.\n") and "Weather" in added["warnings"][0]
    reader = journal.as_token("reader", role="read")
    assert reader.daily("2031-05-04", section="Weather")["content"] == "## Weather\nRain.\n"
    with refused("FORBIDDEN"):
        reader.daily(content="")
    with refused("INVALID_ARGUMENT", "several days"):
        journal.daily("this week")


def test_callers_who_append_to_a_missing_daily_note_at_once_lose_nothing(journal):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: journal.daily("2031-05-04", content=f"- entry {n}", section="Log"), range(6)))
    content = journal.daily("2031-05-04")["content"]
    assert [content.count(text) for text in ("## Log", *(f"- entry {n}\n" for n in range(6)))] == [1] * 7


def test_settings_lead_neither_out_of_the_vault_nor_out_of_the_view(open_vault, tmp_path):
    vault = open_vault({"private/Diary.md": "zircon", "hr/Form.md": "zircon"})
    (tmp_path / "outside.md").write_text("zircon")
    if HAS_LINKS:
        (vault.root / "link.md").symlink_to(tmp_path / "outside.md")
    bot = vault.as_token("bot", folder=["/team"])

    def set_daily(**settings):
        write_files(vault.root, {".obsidian/daily-notes.json": json.dumps(settings)})

    for settings in ({"folder": "../out"}, {"format": "[../]YYYY"}, {"folder": ".git"}, {"folder": "..\\out"}):
        set_daily(**settings)
        with refused("INVALID_PATH", "daily-notes.json"):
            vault.daily(content="a")
    set_daily(folder="hr")
    with refused("FORBIDDEN"):
        bot.daily(content="a")
    for day, (client, template) in enumerate(
        [(bot, "hr/Form"), (vault, "private/Diary"), (vault, "Diary"), (vault, "../outside"), (vault, "link")], 1
    ):
        set_daily(folder="team", template=template)
        made = client.daily(f"2031-05-0{day}", content="a")
        assert made["content"] == "a\n" and "without a template" in made["warnings"][0]
    write_files(vault.root, {".obsidian/daily-notes.json": "{"})
    with refused("INVALID_ARGUMENT", "cannot be read"):
        vault.daily(content="a")


@pytest.mark.parametrize("strategy", ["replace", "merge", "append"])
def test_content_fills_the_sections_that_its_template_has(open_vault, strategy):
    vault = open_vault({"Templates/Meeting.md": "# {{title}}\n\n## People\n\n## Notes\n\n## Actions\n"})
    vault.write("/Visit", "## People\n- Me\n\n## Notes\nLate.\n", template="Meeting", merge_strategy=strategy)
    lines = ["# Visit", "## People", "- Me", "## Notes", "Late.", "## Actions"]
    assert list(filter(None, vault.read("/Visit")["content"].splitlines())) == lines


def test_a_note_is_written_from_a_template(open_vault):
    meeting = "---\nname: {{title}}\nyear: {{date}}\ntags: [meeting]\n---\n# {{title}}\n"
    settings = '{"folder": "Forms", "dateFormat": "[the year]"}'
    vault = open_vault({"Forms/Work/Meeting.md": meeting, ".obsidian/templates.json": settings})
    vault.write("/a", "Notes.", template="meeting", title='Q1: "plans"', tags=["clay"], metadata={"room": 2})
    note = vault.read("/a")
    assert (note["title"], note["tags"], note["content"]) == (
        'Q1: "plans"',
        ["meeting", "clay"],
        '# Q1: "plans"\nNotes.',
    )
    assert note["metadata"] == {"name": 'Q1: "plans"', "year": "the year", "room": 2}
    with refused("CONFLICT", "already exists"):
        vault.write("/a", template="Meeting")
    vault.write("/a", template="/Forms/Work/Meeting", merge_strategy="append")
    assert (vault.read("/a")["metadata"], vault.read("/a")["content"]) == (
        note["metadata"],
        note["content"] + "\n# a\n",
    )
    with refused("NOT_FOUND", "The templates are: Meeting."):
        vault.write("/b", template="Party")
    with refused("INVALID_ARGUMENT", "content is required"):
        vault.write("/a")


def test_a_box_without_the_global_filter_is_a_plain_one(open_vault):
    image, repeating = "![](data:image/png;base64,{})", "🔁 every day 📅 2031-05-04"
    vault = open_vault(
        {
            "A.md": f"- [ ] Pack {repeating}\n- [ ] #task Sweep {image.format('QUJD' * 999)} {repeating}\n",
            ".obsidian/plugins/obsidian-tasks-plugin/data.json": '{"globalFilter": "#task"}',
        }
    )
    result = vault.tasks()
    assert [task["text"] for task in result["tasks"]] == [f"#task Sweep {image.format('…')} {repeating}"]
    assert "1 item without" in result["warnings"][0] and vault.find("task-todo:pack") == ["/A"]
    before = vault.text("A.md")
    vault.tick(path="/A", line=1, base_version=1)
    assert vault.text("A.md") == before.replace("[ ]", "[x]", 1)
    assert image.format("…") in vault.tick(path="/A", line=2, base_version=1)["next"]["text"]
    assert vault.text("A.md").count("QUJD" * 999) == 2
