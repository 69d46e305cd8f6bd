"""Which heading or block a link's `#` part names."""

import pytest

from vault_memory.notes.document import parse_document
from vault_memory.notes.links.anchors import Anchors, HeadingIndex
from vault_memory.notes.structure import scan

NOTE = """\
# Kiln
## Vents
### Top
## Cone 6: what's *hot*?
A paragraph. ^B-1

## Café and [[Glaze|glazes]]
## C# tips
## Vents
## Named {#custom}
> ## Quoted

<a id="spot"></a> Text.[^n]

[^n]: A footnote.

1. A step. ^step
   ![[pot.png]]

```
## Code
```
"""


@pytest.mark.parametrize(
    ("fragment", "lines"),
    [
        ("vents", [1]),
        ("Kiln#Vents#Top", [0, 1, 2]),
        ("Kiln#Top", [0, 2]),
        ("Cone 6 what's hot", [3]),
        ("Cafe\u0301 and Glaze glazes", [6]),
        ("Café and glazes", [6]),
        ("C tips", [7]),
        ("Top#Vents", None),
        ("Vents#Vents", None),
        ("Cone 6 whats hot", None),
        ("Vent", None),
        ("^Vents", None),
        ("Code", None),
    ],
)
def test_each_step_names_the_first_later_and_deeper_heading(fragment, lines):
    found = HeadingIndex(scan(NOTE).headings).named(fragment)
    assert (found and [heading.line for heading in found]) == lines


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_note_lacks_only_what_no_reader_would_find(newline):
    anchors = Anchors(parse_document(NOTE.replace("\n", newline)))
    everywhere = ["Vents", "^b-1", "^step", "[^n]", "C# tips", "#"]
    on_the_web = ["cone-6-whats-hot", "vents-1", "custom", "spot", "quoted", "fn1"]
    nowhere = ["Flues", "^gone", "[^gone]", "vents-2", "Code"]
    fragments = everywhere + on_the_web + nowhere
    assert [one for one in fragments if anchors.lacks(one, "wiki")] == on_the_web + nowhere
    assert [one for one in fragments if anchors.lacks(one, "markdown")] == nowhere


def test_doctor_names_a_link_to_a_heading_or_block_that_has_gone(open_vault):
    log = '---\nup: "[[Kiln#Vents]]"\n---\n[[Kiln#Vents|air]] ![[Kiln#^b]]\n'
    log += "[[#Own]] [[Plan#^x]] ![[a.png#left]]\n# Own\n%% [[Kiln#Later]] %%"
    plan = "---\nexcalidraw-plugin: parsed\n---\n"
    vault = open_vault({"Kiln.md": "## Vents\nOpen. ^b\n", "Log.md": log, "Plan.md": plan, "a.png": b"x"})
    assert vault.doctor()["findings"] == []
    vault.write("/Kiln", "## Flues\nOpen.\n")
    found = [
        (one["kind"], one["path"], one["line"], one["message"].split(".")[0]) for one in vault.doctor()["findings"]
    ]
    assert found == [
        ("link", "/Log", 2, "The link to Kiln#Vents names no heading of /Kiln"),
        ("link", "/Log", 4, "The link to Kiln#Vents names no heading of /Kiln"),
        ("link", "/Log", 4, "The link to Kiln#^b names no block of /Kiln"),
    ]
