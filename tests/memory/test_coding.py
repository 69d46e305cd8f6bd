"""Memory as a coding agent uses it: in a repository, beside others, with a hook before each prompt."""

from dataclasses import replace

import pytest

from tests.benchmarks.coding import coding_scores, labelled_set
from tests.harness import files_in, git
from tests.memory.recalled import by_hand, properties, recalled
from vault_memory.config.vaults import copy_template
from vault_memory.memory.context.fitted import fitted
from vault_memory.memory.memories.exchange import Packed, import_memories

CHECK, LINT = "Always run `just check` before committing", "Run `npm run lint` before committing"
PINNED = "Whoosh must stay pinned at 2.7.4"
MODULES = "The web pages use plain ES modules with no build step"
HOW = "To add an operation, write its request, its result and its function, then add a row to the operation table"
RULE = "Every operation must go through the caller's view, and must have a test that it leaks nothing"
ABOUT_THE_CODE = [
    *(CHECK, PINNED, MODULES, HOW, RULE),
    "Only the committer may change files on the disk",
    "We chose SQLite for history because it needs no server",
    "The flaky watcher test was caused by inotify's limit on watches",
    "Never log the text of a user's document",
    "The server listens on port 8765 by default",
    "Errors name their cause and the next step",
    "Chroma takes two seconds to import, so it is loaded lazily",
]


def repository(folder, first="start"):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", first)
    return folder


def working_in(vault, folder):
    vault.caller = replace(vault.caller, directory=folder and str(folder))
    return vault


def given(vault, task, **options):
    return [item["content"] for item in vault.context(task, **options)["items"]]


@pytest.fixture
def coding(embedder, open_vault, root, tmp_path):
    copy_template(root)
    vault = working_in(open_vault(), repository(tmp_path / "kiln"))
    for text in ABOUT_THE_CODE:
        vault.add(text)
    return vault.settled()


def test_a_task_gets_the_memories_of_its_project_and_those_of_none(open_vault, tmp_path):
    old, question = "Sign your work before committing", "what must I run before committing?"
    vault, shop, site = (
        open_vault({"old.md": by_hand(old)}),
        repository(tmp_path / "shop"),
        repository(tmp_path / "site"),
    )
    working_in(vault, shop).add(CHECK)
    assert properties(vault, working_in(vault, site).add(LINT))["project"] == "site"
    git(tmp_path, "clone", site, "copy"), git(tmp_path, "clone", "copy", "again")
    git(site, "worktree", "add", tmp_path / "branch")
    (site / "src").mkdir()
    for folder in (site, site / "src", *(tmp_path / name for name in ("copy", "again", "branch"))):
        assert sorted(given(working_in(vault, folder), question)) == [LINT, f"old\n{old}"]
        assert sorted(recalled(vault, "committing")) == [LINT, old]
        assert "just check" not in vault.brief("commit this")["context"]
    assert len(recalled(vault, "committing", project="*")) == 3
    assert sorted(recalled(vault, "committing", project="shop")) == [CHECK, old]
    assert given(working_in(vault, tmp_path), question) == [f"old\n{old}"]
    assert {one.get("project") for one in vault.recall("committing")["memories"]} == {"shop", "site", None}


def test_a_project_is_not_its_name_alone_and_outlasts_a_new_remote(open_vault, tmp_path):
    ours, theirs = repository(tmp_path / "a/app", "ours"), repository(tmp_path / "b/app", "theirs")
    vault = working_in(open_vault(), ours)
    vault.add(CHECK)
    assert recalled(working_in(vault, theirs), "committing") == []
    git(ours, "remote", "add", "origin", "https://someone:hunter2@git.example.invalid/team/shop.git")
    assert recalled(working_in(vault, ours), "committing") == [CHECK]
    assert properties(vault, vault.add(PINNED))["project"] == "shop"
    assert b"hunter2" not in b"".join(files_in(vault.root).values())


def test_a_checkout_keeps_its_memories_through_a_rename_and_a_new_first_commit(open_vault, tmp_path):
    vault = working_in(open_vault(), site := repository(tmp_path / "site"))
    vault.add(CHECK)
    git(site, "commit", "--amend", "--allow-empty", "-m", "begin")
    assert recalled(working_in(vault, site.rename(tmp_path / "website")), "committing") == [CHECK]
    other = working_in(vault, repository(tmp_path / "shop")).recall("committing")
    assert (other["total"], other["warnings"][-1][:46]) == (0, "Only other projects have such memories: site. ")


def test_a_fact_about_a_user_has_a_project_and_a_link_is_none(open_vault, tmp_path):
    vault = working_in(
        open_vault({"a.md": by_hand("The launch is in May.", project='"[[Apollo]]"')}), repository(tmp_path / "pay")
    )
    assert vault.add("The user's cart is stored in Redis")["project"] == "pay"
    assert recalled(vault, "launch") == ["The launch is in May."]


def test_global_memories_follow_the_callers_project_and_reach_the_hook(open_vault, default_vault, tmp_path):
    vault = working_in(open_vault(), repository(tmp_path / "shop"))
    vault.add("Sign off every commit", scope="global", always=True)
    vault.add("Deploys go through Argo", scope="global", project="shop")
    assert given(vault, "deploy with Argo") == ["Sign off every commit", "Deploys go through Argo"]
    first = vault.context("deploy with Argo")["items"][0]
    assert (first["always"], first["subtype"]) == (True, vault.recall("sign off")["memories"][0]["subtype"])
    assert ["Sign off" in vault.brief("hello", session_id="s")["context"] for _ in range(2)] == [True, False]
    assert recalled(working_in(vault, repository(tmp_path / "site")), "Argo") == []


def test_the_same_rule_can_be_added_to_each_project_and_an_update_stays_in_its_own(open_vault, tmp_path):
    vault, shop, site = open_vault(), repository(tmp_path / "shop"), repository(tmp_path / "site")
    first, general = working_in(vault, shop).add(CHECK), vault.add(PINNED, project="*")
    assert [working_in(vault, site).add(text)["action"] for text in (CHECK, CHECK, PINNED)] == [
        *("created", "duplicate", "duplicate")
    ]
    assert properties(vault, vault.update(first["id"], text=LINT))["project"] == "shop"
    assert "project" not in properties(vault, vault.update(general["id"], text="Whoosh must stay pinned at 2.7"))
    assert "project" not in properties(vault, vault.add("I prefer short answers"))
    assert recalled(working_in(vault, shop), "committing") == [LINT]


def test_one_projects_rule_is_updated_and_imported_without_the_same_rule_of_another(open_vault, tmp_path):
    vault = open_vault({"typed.md": by_hand(PINNED, project="shop")})
    first, _ = (vault.add(CHECK, project=name) for name in ("shop", "site"))
    vault.update(first["id"], text=LINT)
    assert [recalled(vault, "committing", project=name) for name in ("shop", "site")] == [[LINT], [CHECK]]
    arriving = [Packed(path="/other", properties={"project": name}, text=PINNED) for name in ("Shop", "site")]
    assert [import_memories(vault.vault, vault.caller, [one]).skipped for one in arriving] == [1, 0]


def test_a_memory_that_is_given_another_project_in_an_editor_holds_there(open_vault, tmp_path):
    shop, site = repository(tmp_path / "shop"), repository(tmp_path / "site", "other")
    vault = working_in(open_vault(), shop)
    file = vault.root / f"{vault.add(CHECK)['path'][1:]}.md"
    file.write_bytes(file.read_bytes().replace(b"project: shop", b"project: site"))
    vault.doctor()
    assert [recalled(working_in(vault, folder), "committing") for folder in (shop, site)] == [[], [CHECK]]


def test_a_corrected_project_moves_an_episode_or_a_memory_out_of_its_repository(open_vault, tmp_path):
    shop, site = repository(tmp_path / "shop"), repository(tmp_path / "site", "other")
    vault = working_in(open_vault(), shop)
    vault.edit(vault.episode_capture("Stop the glaze running")["path"], metadata={"project": "site"})
    path = vault.add(CHECK)["path"]
    text = vault.text(f"{path[1:]}.md").replace("project: shop", "project: site").replace(CHECK, LINT)
    vault.save(path, text, base_version=1, revise=True)
    assert [len(given(working_in(vault, folder), "the glaze is running")) for folder in (shop, site)] == [0, 1]
    assert [recalled(working_in(vault, folder), "committing") for folder in (shop, site)] == [[], [LINT]]


def test_the_vault_is_no_project_and_a_remote_caller_has_no_folder_looked_at(open_vault, tmp_path):
    git(tmp_path, "clone", repository(tmp_path / "shop"), "copy")
    git((vault := open_vault()).root, "init")
    assert "project" not in properties(vault, working_in(vault, vault.root).add(CHECK))
    added = vault.as_token("bot").add(PINNED, project=str(tmp_path / "copy"))
    assert (properties(vault, added)["project"], "repository" in properties(vault, added)) == ("copy", False)


def test_a_client_with_no_folder_gets_no_projects_rules_unless_it_names_one(open_vault, tmp_path):
    vault = working_in(open_vault(), repository(tmp_path / "shop"))
    vault.add(CHECK), vault.episode_capture("Run the checks before committing")
    remote, task = vault.as_token("bot"), "what must I run before committing?"
    assert "holds in all" in remote.add(general := "Sign your work before committing")["warnings"][-1]
    assert "Give project" in remote.context(task)["warnings"][-1]
    assert given(remote, task) == [general]
    assert "just check" not in remote.brief("commit this")["context"]
    assert CHECK in given(remote, task, project="shop")
    assert "Give project" not in str(remote.context(task, project="shop"))
    assert 'project="shop">Always run' in remote.brief("commit this", project="*")["context"]


def test_what_always_holds_is_in_every_context_of_its_project(open_vault, tmp_path):
    vault = working_in(open_vault({"b.md": by_hand("Be kind.", always="true")}), repository(tmp_path / "shop"))
    vault.add(CHECK, always=True, importance=0.9)
    assert given(vault, "water the plants") == [CHECK, "b\nBe kind."]
    assert [len(vault.brief("hello", session_id="s")["ids"]) for _ in range(2)] == [2, 0]
    vault.add("Be kind.", always=True, relations=[{"kind": "supports", "target": "/b"}], valid_to="2999-01-01")
    assert not any("too small" in said for said in vault.context("water the plants")["warnings"])
    assert "too small" in vault.context("water the plants", 14)["warnings"][-1]
    assert given(working_in(vault, repository(tmp_path / "site")), "water the plants") == ["b\nBe kind."]


def test_another_projects_episodes_stay_out_of_a_context(open_vault, tmp_path):
    vault = working_in(open_vault(), repository(tmp_path / "shop"))
    vault.episode_capture("Stop the glaze running")
    assert len(given(vault, "the glaze is running")) == 1
    git(tmp_path, "clone", "shop", "copy")
    assert len(given(working_in(vault, tmp_path / "copy"), "the glaze is running")) == 1
    assert given(working_in(vault, repository(tmp_path / "other/shop", "theirs")), "the glaze is running") == []


def test_the_hook_and_a_context_give_what_bears_on_a_task_and_no_more(coding):
    assert coding.recall("just check")["memories"][0]["kind"] == "constraint"
    for prompt, rule in [
        ("commit this", "just check"),
        ("Upgrade Whoosh to the latest version", PINNED),
        ("Upgrade all dependencies", PINNED),
    ]:
        assert rule in coding.brief(prompt)["context"], prompt
    items = coding.context("Add a rename_tag operation that renames a tag in every note, with tests")["items"]
    assert ({item["content"] for item in items[:2]}, {item["source"] for item in items}) == ({HOW, RULE}, {"memory"})
    assert coding.context("How do I undo a change to a note?")["items"][0]["path"].startswith("/Guides/")
    assert (given(coding, "fix typo in README"), coding.brief("fix typo in README")["ids"]) == ([], [])
    assert "8765" in coding.brief("which port does the server listen on?")["context"]
    assert [coding.brief(prompt)["ids"] for prompt in ("explain list comprehensions", "make the button blue")] == [
        [],
        [],
    ]
    assert recalled(coding, "what database do we use for billing") == []


@pytest.mark.parametrize("prompt", ["thanks, go on", "what is a closure?", "sort the imports"])
def test_small_talk_questions_and_tidying_have_a_higher_bar_than_work(prompt):
    assert fitted().bar(prompt, None) > fitted().bar("send the customer an email when the order ships", None) + 1


def test_a_memory_that_says_the_opposite_is_named_and_the_newer_comes_first(coding):
    added = coding.add(new := "The web pages are now bundled with Vite")
    assert (added["action"], [one["text"] for one in added["similar"]]) == ("created", [MODULES])
    for question in ("how are the web pages built?", "web pages build step"):
        assert recalled(coding, question)[:2] == given(coding, question)[:2] == [new, MODULES]


def test_a_newer_memory_about_another_thing_does_not_come_first(embedder, open_vault):
    vault, texts = (
        open_vault(),
        [f"The database port of {place} is {n}." for n, place in enumerate(("staging", "production"))],
    )
    for text in texts:
        vault.add(text)
    assert recalled(vault, "database port of staging") == texts


def test_the_hook_keeps_its_quality(embedder, open_vault):
    labelled = labelled_set("coding_tasks")
    labelled["projects"] = dict(list(labelled["projects"].items())[:2])
    scores = coding_scores(open_vault(), labelled)
    assert scores["The hook gives the needed memory"] >= 0.8
    assert scores["The hook speaks on an unrelated task"] <= 0.1
    assert scores["Another project's memory is given"] == 0
