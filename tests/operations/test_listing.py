import os
from dataclasses import replace

import pytest

from tests.harness import paths, write_files

NOTES = {
    "top.md": "# Zinc\n\nOpening **words** " + "and more " * 30,
    "work/a.md": "---\ntype: log\n---\n#clay #hot",
    "work/deep/b.md": "#clay",
    "workshop/c.md": "",
    "work/photo.png": "",
}


@pytest.fixture
def vault(root, open_vault):
    write_files(root, NOTES)
    for age, name in enumerate(NOTES):
        os.utime(root / name, (0, 1_700_000_000 - age * 86_400))
    return open_vault()


def test_list_shows_one_folder(vault):
    result = vault.list()
    assert (paths(result), result["folders"], result["total"]) == (["/top"], ["/work", "/workshop"], 1)
    assert vault.list(folder="work")["documents"] == [
        {
            "path": "/work/a",
            "title": "a",
            "tags": ["clay", "hot"],
            "type": "log",
            "updatedAt": "2023-11-13T22:13:20.000Z",
        }
    ]
    assert paths(vault.list(folder="/work/", recursive=True)) == ["/work/a", "/work/deep/b"]
    assert "no folder" in vault.list(folder="/wor")["warnings"][0]


def test_list_filters_sorts_and_pages(vault):
    assert paths(vault.list(recursive=True, tags=["clay", "hot"])) == paths(vault.list(recursive=True, type="log"))
    assert paths(vault.list(recursive=True, sort="-title", limit=2)) == ["/top", "/workshop/c"]
    page = vault.list(recursive=True, sort="updated", limit=2, offset=1)
    assert (paths(page), page["total"], page["nextOffset"]) == (["/work/deep/b", "/work/a"], 4, 3)
    assert paths(vault.list(recursive=True, since="2023-11-13", until="2023-11-13")) == ["/work/a"]


def test_index_gives_the_whole_vault_newest_first(vault):
    result = vault.index()
    assert paths(result) == ["/top", "/work/a", "/work/deep/b", "/workshop/c"]
    assert result["stats"] == {"totalDocuments": 4, "totalFolders": 3, "totalTags": 2}
    assert result["tags"] == vault.tags()["tags"] == [{"name": "clay", "count": 2}, {"name": "hot", "count": 1}]
    assert result["folders"][0] == {"path": "/work", "children": ["/work/deep"], "documentCount": 2}
    assert vault.folders()["folders"][0]["children"] == [{"path": "/work/deep", "documentCount": 1, "children": []}]


def test_index_options(vault):
    result = vault.index(include_snippets=True, include_tags=False, include_folders=False, limit=1)
    assert not {"tags", "folders"} & result.keys()
    snippet = result["documents"][0]["snippet"]
    assert "Opening words" in snippet
    assert (len(snippet), result["nextOffset"]) == (100, 1)
    assert paths(vault.index(folder="/work", offset=1)) == ["/work/deep/b"]


@pytest.mark.parametrize(("name", "options"), [("index", {}), ("list", {"recursive": True})])
def test_a_cut_listing_continues_to_the_end(open_vault, name, options):
    vault = open_vault({f"f{number % 7}/note {number}.md": f"#t{number}" for number in range(60)})
    everything, seen, offset = vault.everything(), [], 0
    vault.caller = replace(vault.caller, result_bytes=4000)
    while offset is not None:
        page = getattr(vault, name)(offset=offset, **options)
        assert len(page["documents"]) < 50
        seen, offset = seen + paths(page), page.get("nextOffset")
    assert sorted(seen) == sorted(everything)


def test_a_search_of_many_long_notes_is_cut_with_a_total_and_an_offset(open_vault):
    vault = open_vault({f"{number}.md": "ash glaze on red clay " * 200 for number in range(60)})
    vault.caller = replace(vault.caller, result_bytes=5000)
    page = vault.search("ash", limit=50)
    assert (page["total"], page["truncated"], page["nextOffset"]) == (60, True, len(page["results"]))
    assert all(len(hit["snippet"]) < 500 for hit in page["results"])


def test_a_tag_typed_with_a_space_is_found_as_typed(open_vault):
    vault = open_vault({"a.md": "---\ntags: [machine learning]\n---\n", "b.md": "#machine"})
    assert paths(vault.list(tags=["machine learning"])) == ["/a"]
