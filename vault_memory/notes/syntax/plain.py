"""Inline Markdown as the plain text that a reader sees."""

from collections.abc import Iterable

from markdown_it.token import Token

from vault_memory.notes.syntax.links import Target


def shown_target(target: Target) -> str:
    """What a wikilink without a label reads as: `Kiln > Vents` for `[[Kiln#Vents]]`."""
    return " > ".join(part for part in (target.path, *target.fragment.split("#")) if part)


def plain_text(tokens: Iterable[Token]) -> str:
    return " ".join("".join(map(_text_of, tokens)).split())


def _text_of(token: Token) -> str:
    match token.type:
        case "comment" | "html_inline":
            return ""
        case "softbreak" | "hardbreak":
            return " "
        case "tag":
            return f"#{token.content}"
        case "wikilink":
            return token.content or shown_target(token.meta["target"])
        case _:
            return token.content
