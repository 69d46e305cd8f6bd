import pytest

from vault_memory.notes.links.resolve import link_name, resolve


def find(target: str, source: str, files: list[str]) -> str | None:
    aliases = {"oven": ["Kiln.md"]}
    return resolve(
        target, source, lambda key: [file for file in files if link_name(file) == key], lambda key: aliases.get(key, [])
    )


@pytest.mark.parametrize(
    ("target", "source", "winner", "others"),
    [
        ("", "Log.md", "Log.md", []),
        ("raku firing", "Log.md", "Raku Firing.md", []),
        ("Plan", "b/Log.md", "b/Plan.md", ["a/Plan.md", "Floor Plan.md"]),
        ("Plan", "b/Log.md", "Plan.md", ["b/Plan.md"]),
        ("Plan", "Log.md", "z/Plan.md", ["a/b/Plan.md"]),
        ("Plan", "Log.md", "a/Plan.md", ["B/Plan.md"]),
        ("plan", "Log.md", "z/plan.md", ["a/Plan.md"]),
        ("Plan.md", "Log.md", "Plan.md", ["Plan.md.md"]),
        ("Plan.md", "Log.md", "Plan.md.md", []),
        ("Plan", "Log.md", "a/Plan.md", ["Plan"]),
        ("Cr\u00e8me", "Log.md", "Cre\u0300me.md", []),
        ("Glaze v2.1", "Log.md", "Glaze v2.1.md", ["Glaze v2.md"]),
        ("pot.png", "Log.md", "img/pot.png", ["pot.png.md", "pot.md"]),
        ("pot", "Log.md", None, ["pot.png"]),
        ("b/Plan", "x/Log.md", "x/b/Plan.md", ["a/b/Plan.md"]),
        ("b/Plan", "Log.md", "en/b/Plan.md", ["ab/Plan.md", "Plan.md"]),
        ("../Plan.md", "a/b/Log.md", "a/Plan.md", ["Plan.md"]),
        ("./Plan", "a/Log.md", None, ["Plan.md"]),
        ("../Plan", "Log.md", None, ["Plan.md"]),
        ("/Plan", "a/Log.md", None, ["a/Plan.md"]),
        ("/a/Plan", "a/Log.md", "a/Plan.md", []),
        ("Oven", "Log.md", "Kiln.md", []),
        ("Oven", "Log.md", "far/oven.md", ["Kiln.md"]),
    ],
)
def test_which_file_a_link_means(target: str, source: str, winner: str | None, others: list[str]) -> None:
    assert find(target, source, [*others, winner] if winner else others) == winner


def test_a_link_and_its_file_share_a_name() -> None:
    assert link_name("a/Glaze V2.1.md") == link_name("../glaze v2.1") == "glaze v2.1"
