import pytest

from tests.skips import needs_links
from vault_memory.config.obsidian import DailyNoteSettings, PropertyTypes, TasksPluginSettings
from vault_memory.errors import InvalidArgument


def stored(root, kind, text):
    path = root / ".obsidian" / kind.FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return kind.read(root)


def test_what_is_missing_empty_or_mistyped_has_its_default(tmp_path):
    assert DailyNoteSettings.read(tmp_path) == DailyNoteSettings()
    found = stored(tmp_path, DailyNoteSettings, '\ufeff{"folder": "Days", "format": "", "template": 3, "fault": "x"}')
    assert found.sound() == DailyNoteSettings(folder="Days", isPresent=True)
    assert stored(tmp_path, PropertyTypes, '{"types": {"due": "date"}}').types == {"due": "date"}


def test_the_statuses_of_the_tasks_plugin(tmp_path):
    text = '{"setDoneDate": false, "statusSettings": {"customStatuses": [{"symbol": "d", "type": "DONE", "name": ""}]}}'
    found = stored(tmp_path, TasksPluginSettings, text)
    assert ([(s.symbol, s.type) for s in found.custom_statuses], found.set_done_date) == ([("d", "DONE")], False)
    assert stored(tmp_path, TasksPluginSettings, '{"statusSettings": {"customStatuses": [3]}}').custom_statuses == []


@pytest.mark.parametrize("text", ["{", "[]", "[" * 100_000, " " * 2**21], ids=len)
def test_a_broken_file_is_named(tmp_path, text):
    with pytest.raises(InvalidArgument, match=r"/\.obsidian/daily-notes\.json cannot be read"):
        stored(tmp_path, DailyNoteSettings, text).sound()


@needs_links
def test_a_link_makes_no_other_file_readable(tmp_path):
    (tmp_path / "other.json").write_text('{"folder": "secret"}')
    (tmp_path / ".obsidian").mkdir()
    (tmp_path / ".obsidian/daily-notes.json").symlink_to(tmp_path / "other.json")
    found = DailyNoteSettings.read(tmp_path)
    assert not found.folder and "symbolic link" in found.fault
