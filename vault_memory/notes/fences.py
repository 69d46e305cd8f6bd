"""Code blocks that hold any text as it is."""

import re


def fence_for(text: str, least: int = 3) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
