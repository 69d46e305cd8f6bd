"""Properties that look like dates."""

import re
from collections.abc import Mapping
from datetime import date

_DATE = re.compile(r"([12][0-9]{3})-([0-9]{2})-([0-9]{2})(?:[T ][0-9]{2}:[0-9]{2}.*)?")


def date_warning(properties: Mapping[str, object]) -> str | None:
    """Names the first property that holds a day which no calendar has. Its value is still good as text."""
    for name, value in properties.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str) and (found := _DATE.fullmatch(item)):
                try:
                    date(*map(int, found.groups()))
                except ValueError:
                    return (
                        f"The property {name[:80]} holds {item[:10]}, which is no date, so it is read as text. Mend it."
                    )
    return None
