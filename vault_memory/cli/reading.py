"""Text that a command is given in a file or a pipe."""

from typing import BinaryIO

import click

from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.limits import CONTENT_BYTES


def text_from(stream: BinaryIO) -> str:
    if stream.isatty():
        click.echo("Type the text, then press Ctrl-D on a line of its own.", err=True)
    if len(data := stream.read(CONTENT_BYTES + 1)) > CONTENT_BYTES:
        raise TooLarge(f"The input is over {CONTENT_BYTES // 2**20} MB. Split it.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidArgument(f"The input is not UTF-8 (at byte {error.start}). Convert it first.") from None
