"""What the views have in common."""

from collections.abc import Callable, Iterator
from typing import Any

import click

Result = dict[str, Any]
Views = dict[str, Callable[[Result], Iterator[str]]]


def bold(text: str) -> str:
    return click.style(text, bold=True)


def dim(text: str) -> str:
    return click.style(text, dim=True)
