"""Arguments, roles and errors, which are the same on every surface."""

import pytest

from tests.generate import GENERATED, ROOT
from tests.harness import files_in, refused
from vault_memory.model.caller import Caller


def test_lists_and_maps_may_come_as_json_text_and_null_is_left_out(open_vault):
    vault = open_vault()
    vault.call(
        "memory_write", path="/a", content="x", tags='["kiln","raku"]', metadata='{"cone":6}', mergeStrategy=None
    )
    note = vault.read("/a")
    assert (note["tags"], note["metadata"]) == (["kiln", "raku"], {"cone": 6})


def test_a_faulty_argument_is_named_and_nothing_is_written(open_vault):
    vault = open_vault()
    cases = [
        ({"merge_strategy": "append"}, "Did you mean mergeStrategy?"),
        ({"mergeStrategy": "prepend"}, "mergeStrategy"),
        ({"content": None}, "content is required"),
        ({"content": "\ud800"}, "surrogate"),
        ({"tags": '["open'}, "tags"),
        ({"metadata": '{"a":"\\ud800"}'}, "metadata"),
        ({"baseVersion": 2**70}, "baseVersion"),
    ]
    for arguments, named in cases:
        with refused("INVALID_ARGUMENT", named):
            vault.call("memory_write", **{"path": "/a", "content": "x", **arguments})
    assert not files_in(vault.root)
    with refused("INVALID_ARGUMENT", "limit"):
        vault.list(limit=201)
    with refused("NOT_FOUND", "memory_read"):
        vault.call("memory_raed")


def test_a_role_bounds_what_may_be_called(open_vault):
    vault = open_vault({"a.md": "x"})
    for role, forbidden in (("read", "memory_delete"), ("write", "memory_reindex"), ("admin", "branch_list")):
        vault.caller = Caller("remote", role)
        assert vault.read("/a")["content"] == "x"
        with refused("FORBIDDEN"):
            vault.call(forbidden)


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_not_stale(path):
    assert (ROOT / path).read_text(encoding="utf-8") == GENERATED[path](), "Run `just generate`"
