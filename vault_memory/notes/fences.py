"""Choosing a code fence that no run of backticks in the text can close."""

import re


def fence_for(text: str, least: int = 3) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
