"""Text that a command is given in a file or a pipe."""

import codecs
from typing import BinaryIO

import click

from vault_memory.cli.streams import streams
from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.limits import CONTENT_BYTES


def text_from(stream: BinaryIO) -> str:
    if stream.isatty():
        click.echo("Type the text, then press Ctrl-D on a line of its own.", streams().stderr)
    if len(data := stream.read(CONTENT_BYTES + 1)) > CONTENT_BYTES:
        raise TooLarge(f"The input is over {CONTENT_BYTES // 2**20} MB. Split it.")
    # Windows PowerShell writes files in UTF-16, with this mark.
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not data.startswith(codecs.BOM_UTF32_LE)
    try:
        return data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        name = "UTF-16" if is_wide else "UTF-8"
        raise InvalidArgument(f"The input is not {name} (at byte {error.start}). Save it as UTF-8 first.") from None
