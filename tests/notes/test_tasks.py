import random
from datetime import date

import pytest

from vault_memory.config.obsidian import TasksPluginSettings
from vault_memory.errors import Conflict, InvalidArgument
from vault_memory.model.days import days_named
from vault_memory.notes.editing.tasks import tick_task

NOTE = "\ufeff---\r\na: 1\r\n---\r\n- [ ] one [ ]\r\n> 1. [-] two\r\n\r\n```\r\n- [ ] code\r\n```\r\n- [a](b)\r\n- [ ]"
TODAY = date(2022, 2, 13)


def tick(text, line=1, done=True, base=None, **settings):
    return tick_task(text, base or text, line, done, TODAY, TasksPluginSettings(**settings))


def test_only_the_box_changes():
    assert tick(NOTE, 4).text == NOTE.replace("[ ] one", "[x] one")
    assert tick(NOTE, 5, False).text == NOTE.replace("[-]", "[ ]")
    assert tick(NOTE, 11).text == NOTE[:-2] + "x]"
    assert tick("- [ ] 🏁 finish ⛔ or not").text == "- [x] 🏁 finish ⛔ or not"
    assert tick("- [ ]\xa0pasted").text == "- [x]\xa0pasted"
    assert tick("- [ ]\u3000買い物").text == "- [x]\u3000買い物"
    assert tick("- [/] begun [id:: 7] [completion:: 50%]").text == "- [x] begun [id:: 7] [completion:: 50%]"


def test_a_task_already_so_is_left():
    assert tick(NOTE, 4, False).text == tick(NOTE, 5).text == NOTE


@pytest.mark.parametrize("line", [0, 2, 6, 8, 10, 99])
def test_a_line_without_a_task_is_refused(line):
    with pytest.raises(InvalidArgument, match=f"Line {line} is not a task"):
        tick(NOTE, line)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] a 📅 2022-03-01", "- [x] a 📅 2022-03-01 ✅ 2022-02-13"),
        ("- [ ] a ⏫ #b ^id\r\n", "- [x] a ⏫ #b ✅ 2022-02-13 ^id\r\n"),
        ("- [ ] a [due:: 2022-03-01]  \n  more\n", "- [x] a [due:: 2022-03-01]  [completion:: 2022-02-13]  \n  more\n"),
        ("> - [ ] a\n>   b ⏳ 2022-03-01\n", "> - [x] a\n>   b ⏳ 2022-03-01 ✅ 2022-02-13\n"),
    ],
)
def test_a_task_with_fields_gains_and_loses_its_done_date(before, after):
    assert tick(before).text == after
    assert tick(after, done=False).text == before
    assert tick(before, setDoneDate=False).text == before.replace("[ ]", "[x]")


@pytest.mark.parametrize(
    ("rule", "due", "following"),
    [
        ("every Sunday", "2021-04-25", "2021-05-02"),
        ("every 3 days", "2021-12-30", "2022-01-02"),
        ("every 10 days when done", "2021-01-01", "2022-02-23"),
        ("Every Weekday", "2022-02-11", "2022-02-14"),
        ("every week on Tuesday, Friday", "2022-02-08", "2022-02-11"),
        ("every tue and thurs", "2022-02-10", "2022-02-15"),
        ("every other week", "2022-02-08", "2022-02-22"),
        ("every 3 weeks on Friday", "2022-02-11", "2022-03-04"),
        ("every month", "2021-10-31", "2021-11-30"),
        ("every month", "2022-01-30", "2022-02-28"),
        ("every 3 months", "2022-01-31", "2022-04-30"),
        ("every month on the last", "2022-02-28", "2022-03-31"),
        ("every month on the last day", "2022-01-31", "2022-02-28"),
        ("every month on the 31st", "2022-01-31", "2022-03-31"),
        ("every month on the 15th and last", "2022-01-15", "2022-01-31"),
        ("every month on the last Friday", "2022-01-28", "2022-02-25"),
        ("every month on the 2nd last Friday", "2022-01-21", "2022-02-18"),
        ("every month on the first and third Monday", "2022-02-07", "2022-02-21"),
        ("every month on the last weekday", "2022-03-31", "2022-04-29"),
        ("every 6 months on the 2nd Wednesday", "2022-01-12", "2022-07-13"),
        ("every January on the 15th", "2022-01-15", "2023-01-15"),
        ("every February on the last", "2023-02-28", "2024-02-29"),
        ("every April and December on the 1st and 24th", "2022-04-24", "2022-12-01"),
        ("every Friday the 13th", "2022-01-01", "2022-05-13"),
        ("every year", "2024-02-29", "2025-02-28"),
        ("every day until 2022-03-02", "2022-03-01", "2022-03-02"),
    ],
)
def test_the_next_day_of_a_rule(rule, due, following):
    ticked = tick(f"- [ ] a 🔁 {rule} 📅 {due}\n")
    assert ticked.text == f"- [ ] a 🔁 {rule} 📅 {following}\n- [x] a 🔁 {rule} 📅 {due} ✅ 2022-02-13\n"
    assert (ticked.next_line, ticked.line, ticked.warnings) == (1, 2, [])


@pytest.mark.parametrize(
    ("before", "following", "settings"),
    [
        (
            "🔁 every 2 weeks 🛫 2021-10-01 ⏳\ufe0f 2021-10-28 📅 2021-10-30",
            "🔁 every 2 weeks 🛫 2021-10-15 ⏳\ufe0f 2021-11-11 📅 2021-11-13",
            {},
        ),
        (
            "🔁 every week when done 🛫 2021-02-04 ⏳ 2021-02-06",
            "🔁 every week when done 🛫 2022-02-18 ⏳ 2022-02-20",
            {},
        ),
        ("🔁 every day", "🔁 every day", {}),
        ("🆔 a1 ⛔ b, c 🔼 🔁 every day ➕ 2020-01-01 📅 2021-01-01 #t ^id", "🔼 🔁 every day 📅 2021-01-02 #t", {}),
        ("[repeat:: every day] (due:: 2021-01-01T09:00)", "[repeat:: every day] (due:: 2021-01-02T09:00)", {}),
        (
            "🔁 every day ➕ 2020-01-01 📅 2021-01-01",
            "🔁 every day ➕ 2022-02-13 📅 2021-01-02",
            {"setCreatedDate": True},
        ),
        (
            "🔁 every day ⏳ 2020-01-01 📅 2021-01-01",
            "🔁 every day 📅 2021-01-02",
            {"removeScheduledDateOnRecurrence": True},
        ),
    ],
)
def test_the_fields_of_the_next_task(before, following, settings):
    assert tick(f"> 1. [/] a {before}", **settings).text.split("\n")[0] == f"> 1. [ ] a {following}"


@pytest.mark.parametrize("below", [False, True])
@pytest.mark.parametrize("end", ["", "\r\n", "\r\n- b"])
def test_the_next_task_is_made_once_with_the_notes_line_endings(below, end):
    task = "- [{}] a 🔁 every day 📅 2022-01-0{}"
    first = tick(f"# H\r\n{task.format(' ', 1)}{end}", 2, recurrenceOnNextLine=below)
    lines = [task.format(" ", 2), task.format("x", 1) + " ✅ 2022-02-13"]
    assert first.text == "\r\n".join(["# H", *(lines[::-1] if below else lines)]) + end
    cleared = tick(first.text, first.line, False).text
    assert tick(cleared, first.line, recurrenceOnNextLine=below) == first


@pytest.mark.parametrize(
    "rule",
    [
        "every blue moon",
        "weekly",
        "every 0 days",
        "every day for 3 times",
        "every 2nd Monday",
        "every February on the 30th",
        "every week on the 3rd",
        "every 9999 years",
        "every day until never",
    ],
)
def test_a_rule_that_gives_no_day_ticks_with_a_warning(rule):
    ticked = tick(f"- [ ] a 🔁 {rule} 📅 9000-01-01")
    assert ticked.text == f"- [x] a 🔁 {rule} 📅 9000-01-01 ✅ 2022-02-13"
    assert rule in ticked.warnings[0]


def test_an_impossible_date_or_an_ended_rule_gives_no_next_task():
    assert "2022-02-30, is no date" in tick("- [ ] a 🔁 every day 📅 2022-02-30").warnings[0]
    ended = tick("- [ ] a 🔁 every day until March 1, 2022 📅 2022-03-01")
    assert (ended.next_line, ended.warnings) == (None, [])


@pytest.mark.parametrize(
    ("base", "line", "now", "found"),
    [
        ("- [ ] a|- [ ] b", 2, "- [ ] b|- [ ] c|- [ ] a", 1),
        ("# A|- [ ] a", 2, "---|k: 1|---|# Renamed|* [ ] a ^id", 5),
        ("- [ ] a|- [ ] a", 2, "New|- [x] a|- [ ] a", 3),
        ("# Mon|- [ ] a|# Tue|- [ ] a", 4, "# Tue|- [ ] a|# Wed|- [ ] a", 2),
        ("# Mon|- [ ] a|# Tue|- [ ] a", 2, "# Tue|- [ ] a|# Wed|- [ ] a", None),
        ("Mon|- [ ] a||Tue|- [ ] a", 2, "Tue|- [ ] a||Wed|- [ ] a", None),
        ("- p|  - [ ] a", 2, "- q|  - [ ] a", None),
        ("- [ ] buy milk", 1, "- [ ] buy bread", None),
        ("- [ ] a|- [ ] a", 2, "- [ ] a", None),
        ("- [x] a|- [ ] a", 2, "- [ ] a|- [x] a", None),
        ("- [ ] a", 1, "```|- [ ] a", None),
        ("- [ ] a 🔁 every day", 1, "- [ ] a 🔁 every day|- [x] a 🔁 every day ✅ 2022-02-13", None),
    ],
)
def test_a_stale_line_finds_its_own_task_or_none(base, line, now, found):
    base, now = base.replace("|", "\n"), now.replace("|", "\n")
    if found:
        assert tick(now, line, base=base).text == tick(now, found).text != now
    else:
        with pytest.raises(Conflict, match="nothing was ticked"):
            tick(now, line, base=base)


def test_a_repeated_tick_leaves_the_next_task_open():
    once = tick(base := "- [ ] a 🔁 every day 📅 2022-01-01\n").text
    assert tick(once, base=base).text == once


def test_whatever_was_done_to_the_note_no_other_task_is_ticked():
    for seed in range(200):
        chance = random.Random(seed)
        base = [
            chance.choice([f"- [ ] task {n}", f"- [ ] task {n}", f"  - [ ] task {n}", f"# H{n}", ""]) for n in range(8)
        ]
        now = [line for line in (*base, "- [ ] task 9", "text") if chance.random() < 0.8]
        now.insert(chance.randrange(len(now) + 1), now.pop() if now else "")
        line = chance.randrange(8)
        try:
            text = tick("\n".join(now), line + 1, base="\n".join(base)).text
        except (Conflict, InvalidArgument):
            continue
        assert text == "\n".join(now).replace(f"[ ] task {line}", f"[x] task {line}")


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("Tomorrow", "2022-02-14"),
        ("sunday", "2022-02-13"),
        ("friday", "2022-02-18"),
        ("in 2 weeks", "2022-02-27"),
        ("3 days ago", "2022-02-10"),
        ("+7d", "2022-02-20"),
        ("2031-05-04T09:00", "2031-05-04"),
        ("this week", "2022-02-07 2022-02-13"),
        ("next month", "2022-03-01 2022-03-31"),
        ("last year", "2021-01-01 2021-12-31"),
    ],
)
def test_days_in_words(words, days):
    assert " ".join(map(str, dict.fromkeys(days_named(words, TODAY)))) == days
