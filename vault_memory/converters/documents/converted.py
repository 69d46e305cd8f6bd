"""What a converter makes of a document."""

from dataclasses import dataclass, field


@dataclass
class Converted:
    markdown: str
    properties: dict[str, str] = field(default_factory=dict)
    pictures: dict[str, bytes] = field(default_factory=dict)
    """The pictures that were inside the document, by the relative paths that `markdown` gives them."""
    losses: list[str] = field(default_factory=list)
    """The kinds of content that Markdown could not be made of, such as `equations`."""
