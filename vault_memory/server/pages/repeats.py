"""A form that is sent twice, as by a double click, is carried out once, and both requests get its answer."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from flask import Blueprint, Response, g, request, session

from vault_memory.vault.disk.files import digest_of

_KEPT_SECONDS = 10
_NOTICES = "_flashes"


@dataclass
class _Answer:
    done: threading.Event = field(default_factory=threading.Event)
    response: Response | None = None
    """The first request's answer, or None if that failed and so may be tried again."""
    notices: list[Any] = field(default_factory=list)
    ends: float = float("inf")


def answer_repeats(pages: Blueprint) -> None:
    """Answers a repeated form by its field `once`, which is new on each page. Visitors must be admitted first."""
    answers, lock = dict[bytes, _Answer](), threading.Lock()
    pages.add_app_template_global(lambda: secrets.token_hex(8), "once")

    @pages.before_request
    def repeated() -> Response | None:
        if request.method != "POST" or "once" not in request.form:
            return None
        key = digest_of(ascii([g.caller, request.full_path, list(request.form.items(multi=True))]).encode())
        with lock:
            for old in [old for old, answer in answers.items() if answer.ends < time.monotonic()]:
                del answers[old]
            first = answers.setdefault(key, own := _Answer())
        if first is own:
            g.first_answer = own
            return None
        first.done.wait()
        if first.response is None:
            return None
        # The browser has dropped the first answer, and the notice in its cookie.
        session[_NOTICES] = list(first.notices)
        return _copy_of(first.response)

    @pages.after_request
    def remember(response: Response) -> Response:
        if "first_answer" in g and response.status_code < 400 and response.is_sequence:
            g.first_answer.response, g.first_answer.notices = _copy_of(response), list(session.get(_NOTICES, ()))
        return response

    @pages.teardown_request
    def release(_: BaseException | None) -> None:
        if answer := g.pop("first_answer", None):
            answer.ends = time.monotonic() + _KEPT_SECONDS * (answer.response is not None)
            answer.done.set()


def _copy_of(response: Response) -> Response:
    return Response(response.get_data(), response.status_code, list(response.headers))
