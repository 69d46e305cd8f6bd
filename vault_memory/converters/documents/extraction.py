"""Converting documents in a process of its own, which a damaged file cannot hang or exhaust."""

import base64
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from vault_memory.converters.documents.converted import Converted
from vault_memory.errors import InvalidArgument, VaultError
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import DOCUMENTS, NotePath
from vault_memory.notes.isolation import IsolatedFailure, limit_this_process, run_isolated

_SECONDS = 60
_BATCH_FILES, _BATCH_BYTES = 50, 2**20
"""The most that one process converts. Starting a process costs more than converting a small file."""
_ADVICE = {"pdf": "Export it in parts, or without a password.", "word": "Save it again.", "html": "Save it again."}
"""What to do about a failure, for each kind of document. Each kind has a module of its name in this package."""


class Original(NamedTuple):
    path: NotePath
    data: bytes

    @property
    def kind(self) -> str:
        """The kind of document. An unknown extension means a web page, which may have been saved under any."""
        return DOCUMENTS.get(self.path.extension, "html")


def batches(originals: Iterable[Original]) -> Iterator[list[Original]]:
    """Groups documents into what one process should be given. It reads no further ahead than that."""
    batch = list[Original]()
    for original in originals:
        batch.append(original)
        if len(batch) == _BATCH_FILES or sum(len(one.data) for one in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    yield from [batch] * bool(batch)


def convert_all(batch: Sequence[Original], *, pictures: bool = False) -> list[Converted | InvalidArgument]:
    """Gives each document's Markdown, or the reason why there is none."""
    request = json.dumps([(one.kind, _packed(one.data), pictures) for one in batch]).encode()
    try:
        answers = json.loads(run_isolated(__name__, request, _SECONDS))
    except (TimeoutError, IsolatedFailure) as failure:
        if len(batch) > 1:
            return [outcome for one in batch for outcome in convert_all([one], pictures=pictures)]
        slow = f"Its text was not extracted within {_SECONDS} seconds. Split it."
        answers = [slow if isinstance(failure, TimeoutError) else _reason(batch[0].kind, str(failure))]
    return [InvalidArgument(answer) if isinstance(answer, str) else _unpacked(answer) for answer in answers]


def document_text(original: Original) -> str:
    """Returns one document's Markdown, or raises InvalidArgument if it cannot be read."""
    if isinstance(outcome := convert_all([original])[0], InvalidArgument):
        raise outcome
    return outcome.markdown


def _packed(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _unpacked(answer: dict[str, Any]) -> Converted:
    answer["pictures"] = {name: base64.b64decode(one) for name, one in answer["pictures"].items()}
    return Converted(**answer)


def _reason(kind: str, fault: str) -> str:
    return f"Its text cannot be extracted ({fault[:200]}). {_ADVICE[kind]}"


def _answer(kind: str, data: str, with_pictures: bool) -> dict[str, Any] | str:
    try:
        converted: Converted = import_module(f"{__package__}.{kind}").convert(base64.b64decode(data))
    except VaultError as error:
        return error.message
    except Exception as error:
        return _reason(kind, f"{type(error).__name__}: {error}")
    # A character past the limit tells an import that the text is not whole.
    markdown = converted.markdown.encode(errors="replace")[: FILE_BYTES + 4 * with_pictures].decode(errors="ignore")
    pictures = {name: _packed(one) for name, one in converted.pictures.items() if with_pictures}
    return vars(converted) | {"markdown": markdown, "pictures": pictures}


if __name__ == "__main__":
    limit_this_process(_SECONDS)
    # Pages nest deeply where a tag is never closed.
    sys.setrecursionlimit(5000)
    sys.stdout.buffer.write(json.dumps([_answer(*one) for one in json.load(sys.stdin.buffer)]).encode())
