"""What any fault in the keyword index's files comes out as."""

from collections.abc import Iterator
from contextlib import contextmanager


class Damaged(Exception):
    """The files cannot be read or written. They hold nothing that the notes do not."""


@contextmanager
def guarded() -> Iterator[None]:
    # Whoosh unpickles whatever it finds, so damage can raise anything.
    try:
        yield
    except Exception as error:
        raise Damaged(repr(error)) from error
