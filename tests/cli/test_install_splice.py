"""The splice, on seeded random documents whose values are known without parsing them."""

import json
import random
import re

import pytest

from vault_memory.cli.install.hook_settings import before_hooks, with_hooks, without_hooks
from vault_memory.cli.install.jsonc import parse
from vault_memory.cli.install.splice import put, remove
from vault_memory.cli.install.text import Unusable

ENTRY = {"command": 'C:\\a "b"\\図', "args": ["-m", "// x", "/* y"], "env": {"HOME": "/h"}}
SCALARS = [None, True, -1.5e3, 0, "", "https://a/*b*/", 'q"}],\\', "図\u2028é", "vault-memory"]
COMMAND = {"command": "python", "args": ["-P", "-m", "vault_memory.hook", "--vault", "/v"]}
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|//[^\r\n]*|/\*.*?\*/|\S', re.S)


def some_value(rng, depth=0):
    kind = rng.randrange(3) if depth < 3 else 0
    if kind == 0:
        return rng.choice(SCALARS)
    items = [some_value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return items if kind == 1 else {f"k{index}//": item for index, item in enumerate(items)}


def some_object(rng, **maybe):
    members = [(f"k{index}", some_value(rng)) for index in range(rng.randrange(3))]
    members += [member for member in maybe.items() if rng.random() < 0.7]
    return dict(rng.sample(members, len(members)))


def written(rng, document):
    newline = rng.choice(["\n", "\r\n"])
    fillers = ["", "", " ", "\t", newline, f" {newline}    ", newline * 2, '/* "a": [, // */', f"/*{newline}*/"]
    fillers = rng.sample([*fillers, f' // }}, "vault-memory": /* {newline}'], rng.randint(1, 10))

    def gap():
        return "".join(rng.choices(fillers, k=rng.randrange(3)))

    def write(value):
        if isinstance(value, dict):
            brackets, items = "{}", [f"{gap()}{json.dumps(key)}{gap()}:{write(item)}" for key, item in value.items()]
        elif isinstance(value, list):
            brackets, items = "[]", [write(item) for item in value]
        else:
            return gap() + json.dumps(value, ensure_ascii=rng.random() < 0.5) + gap()
        comma = "," * (bool(items) and rng.random() < 0.3)
        return f"{gap()}{brackets[0]}{','.join(items)}{comma}{gap()}{brackets[1]}{gap()}"

    return write(document)


def comments(text):
    return [token for token in TOKEN.findall(text) if token.startswith("/")]


def loaded(text):
    """By the standard parser, so that ours is not its own judge."""
    tokens = [token for token in TOKEN.findall(text) if not token.startswith("/")]
    pairs = zip(tokens, [*tokens[1:], ""], strict=True)
    return json.loads("".join(token for token, following in pairs if token != "," or following not in ("]", "}")))


def is_one_insertion(before, after):
    """One run of new text, and perhaps a comma somewhere ahead of it."""
    same = next((index for index, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    if same is None or after.endswith(before[same:]):
        return True
    return after[same] == "," and is_pure_insertion(before[same:], after[same + 1 :])


def is_pure_insertion(before, after):
    return any(after.startswith(before[:cut]) and after.endswith(before[cut:]) for cut in range(len(before) + 1))


@pytest.mark.parametrize("seed", range(4))
def test_adding_an_entry_keeps_every_other_byte(seed):
    rng = random.Random(seed)
    for _ in range(250):
        document = some_object(rng, servers=some_object(rng))
        before = written(rng, document)
        assert parse(before).value == document
        after = put(before, ("servers", "vault-memory"), ENTRY)
        wanted = document | {"servers": document.get("servers", {}) | {"vault-memory": ENTRY}}
        assert json.dumps(loaded(after)) == json.dumps(wanted), before
        assert is_one_insertion(before, after), before
        assert comments(after) == comments(before), before
        assert "\r\n" not in before or after.count("\n") == after.count("\r\n"), before
        assert put(after, ("servers", "vault-memory"), ENTRY) == after


@pytest.mark.parametrize("seed", range(4))
def test_changing_an_entry_keeps_its_comments_and_other_keys(seed):
    rng = random.Random(seed)
    for _ in range(250):
        old = some_object(rng, command="old", args=rng.choices(SCALARS, k=rng.randrange(6)), env=some_object(rng))
        document = some_object(rng) | {"ours": old, "next": some_value(rng)}
        before = written(rng, document)
        after = put(before, ("ours",), ENTRY)
        assert loaded(after) == document | {"ours": old | ENTRY | {"env": old.get("env", {}) | ENTRY["env"]}}, before
        span = parse(before).item("ours").node
        assert after.startswith(before[: span.start]) and after.endswith(before[span.end :]), before
        assert re.sub(r"\s", "", "".join(comments(after))) == re.sub(r"\s", "", "".join(comments(before))), before
        assert put(after, ("ours",), ENTRY) == after


@pytest.mark.parametrize("seed", range(4))
def test_removing_the_hooks_gives_back_the_text(seed):
    rng = random.Random(seed)
    for _ in range(100):
        theirs = [{"hooks": [{"type": "command", "command": "say done"}]}]
        before = written(rng, some_object(rng, hooks=some_object(rng, Stop=theirs, PreCompact=[])))
        after = with_hooks(before, COMMAND)
        assert json.dumps(loaded(after)).count("vault_memory.hook") == 4
        assert with_hooks(after, COMMAND) == after
        assert without_hooks(after, before_hooks(before)) == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{\n  "a": {\n    "b": [1, 2]\n  }\n}'),
        ('{"x":1}', '{"x":1, "a": {"b": [1, 2]}}'),
        ('{\n\t"x": 1 // why\n}\n', '{\n\t"x": 1, // why\n\t"a": {\n\t\t"b": [1, 2]\n\t}\n}\n'),
        ('{\r\n    "a": {},\r\n}', '{\r\n    "a": {\r\n        "b": [1, 2]\r\n    },\r\n}'),
        ('{\n "a": {\n  "x": 1,\n },\n}', '{\n "a": {\n  "x": 1,\n  "b": [1, 2],\n },\n}'),
        ('{"a": 0, "a": {"b": [1]}}', '{"a": 0, "a": {"b": [1, 2]}}'),
    ],
)
def test_what_is_added_looks_like_its_neighbours(before, after):
    assert put(before, ("a", "b"), [1, 2]) == after


def test_removal_never_joins_a_bracket_to_a_comment():
    assert remove("[1, // one\n  2]", (1,)) == "[1 // one\n]"


@pytest.mark.parametrize(
    ("text", "line"),
    [('{\n"a": 1\n"b": 2}', 3), ("{\r\n,}", 2), ('{"a":\n"x', 2), ("{}\n/* open", 2), ("[1,\n,]", 2), ("[" * 9999, 1)],
    ids=range(6),
)
def test_a_fault_is_found_by_line(text, line):
    with pytest.raises(Unusable) as caught:
        parse(text)
    assert caught.value.line == line
