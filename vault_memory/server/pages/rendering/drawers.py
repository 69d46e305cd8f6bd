"""The table of what draws each kind of fenced block and embedded file after its page has been sent."""

from collections.abc import Callable
from typing import NamedTuple

from vault_memory.notes.render.later import Later


class Drawn(NamedTuple):
    html: str
    """The HTML goes into the page as it is, so the drawer escapes whatever comes from a note."""
    live: bool = False
    """Whether the block is to be drawn again when the vault changes."""


Drawer = Callable[[Later], Drawn]
DRAWERS: dict[str, Drawer] = {}


def draws(*kinds: str) -> Callable[[Drawer], Drawer]:
    """Registers a drawer for these languages or extensions. It runs as the visitor, and may raise a VaultError."""

    def enter(drawer: Drawer) -> Drawer:
        DRAWERS.update(dict.fromkeys(kinds, drawer))
        return drawer

    return enter
