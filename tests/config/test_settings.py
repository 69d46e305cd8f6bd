import pytest

from tests.harness import eventually, write_files
from vault_memory.config.places import Places
from vault_memory.config.settings import DEFAULT_MODEL, load_settings

CONFIG = ".vault-memory/config.toml"


@pytest.fixture
def load(root, home):
    def loading(shared="", user="", **environment):
        write_files(root, {CONFIG: shared})
        write_files(home, {"data/settings.toml": user})
        return load_settings(root, Places.under(home), environment)

    return loading


def test_the_environment_wins_over_the_users_file(load):
    settings = load(user='[embedding]\nmodel = "a"\nfloor = 0.5', VAULT_MEMORY_MODEL="b")
    assert (settings.user.embedding.model, settings.user.embedding.floor, settings.faults) == ("b", 0.5, {})


def test_the_vaults_file_cannot_reach_the_network_or_drop_history(load):
    settings = load('exclude = ["x"]\n[embedding]\nurl = "http://example.invalid"\n[history]\nkeep_days = 1')
    assert (settings.user.embedding.url, settings.user.history.keep_days) == (None, None)
    assert settings.shared.exclude == ("x",)
    assert "embedding: this file has no such setting" in settings.faults[f"/{CONFIG}"]


def test_a_faulty_setting_keeps_its_default_and_the_rest_apply(load):
    settings = load(user='watch = 3\n[embedding]\nmodel = 4\nkey = "hush"\n[history]\nkeep_days = 9')
    assert (settings.user.embedding.model, settings.user.history.keep_days) == (DEFAULT_MODEL, 9)
    [fault] = settings.faults.values()
    assert "embedding.model" in fault
    assert "hush" not in repr(settings)


@pytest.mark.parametrize(
    "text", ["exclude = [", b"\xff\xfe", "exclude = 1", "folders.memory = '../x'", "exclude = [1, 2]", "search = []"]
)
def test_a_broken_file_is_reported(load, text):
    settings = load(text)
    assert (list(settings.faults), settings.shared.exclude) == ([f"/{CONFIG}"], ())


def test_a_file_saved_by_notepad_is_read(load):
    assert load('\ufeffexclude = [\r\n"x"]\r\n').shared.exclude == ("x",)


def test_settings_as_people_type_them(load):
    settings = load('exclude = "Templates/"\nfolders.memory = "/Agent Notes/"')
    assert (settings.shared.exclude, settings.shared.folders.memory) == (("Templates/",), "Agent Notes")
    assert not settings.faults


def test_a_typo_lifts_no_exclusion(root, open_vault):
    vault = open_vault({CONFIG: 'exclude = ["drafts/"]\n', "drafts/a.md": "ash", "b.md": "ash"})
    write_files(root, {CONFIG: 'exclude = ["drafts/"]\n[folders\n'})
    assert "earlier settings hold" in eventually(lambda: vault.status()["problems"])[0]["message"]
    vault.doctor()
    assert vault.find("ash") == ["/b"]
