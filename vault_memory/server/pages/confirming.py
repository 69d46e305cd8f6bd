"""Showing a dry run, and then carrying out just what was shown."""

from typing import NamedTuple

from flask import current_app, g, request

from vault_memory.errors import Conflict
from vault_memory.server.pages.visit import Wire, ask, offset

_FILES = 50
_LAST_PREVIEW = "vault_memory.last_preview"


class Confirmation(NamedTuple):
    """What came of a request to a page that asks before it changes notes."""

    result: Wire
    is_done: bool = False
    is_outdated: bool = False
    """Whether the reader confirmed a preview that no longer holds. `result` is then the new preview."""

    @property
    def status(self) -> int:
        return Conflict.status if self.is_outdated else 200

    @property
    def paging(self) -> tuple[int, int, int]:
        """The page's offset, size and total. With `whole`, a page has only one file, and all of its diff."""
        return offset(), 1 if "whole" in request.args else _FILES, len(self.result["diffs"])


def preview_or_do(operation: str, /, *, needs_preview: bool = True, **arguments: object) -> Confirmation:
    """A GET is a dry run. A POST makes the change, unless that would differ from the preview whose form it is."""
    shown, is_post = request.form.get("previewId"), request.method == "POST"
    if is_post and (shown or not needs_preview):
        try:
            return Confirmation(ask(operation, previewId=shown, **arguments), is_done=True)
        except Conflict as error:
            if "previewId" not in (error.details or {}):
                raise
    return Confirmation(_dry_run(operation, arguments), is_outdated=is_post and bool(shown))


def _dry_run(operation: str, arguments: Wire) -> Wire:
    """Returns a dry run. One can take seconds, so the last is kept for its further pages until the vault changes."""
    asked = (g.caller, g.get("revision"), operation, arguments)
    last: tuple[object, Wire] | None = current_app.extensions.get(_LAST_PREVIEW)
    if not (last and last[0] == asked and request.args.keys() & {"offset", "whole"}):
        current_app.extensions[_LAST_PREVIEW] = last = (asked, ask(operation, dryRun=True, **arguments))
    return last[1]
