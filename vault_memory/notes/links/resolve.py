"""Which file a link means. A file is a vault-relative path with its extension."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from vault_memory.model.paths import NOTE_EXTENSIONS
from vault_memory.model.text import caseless, nfc

Lookup = Callable[[str], Sequence[str]]
Resolver = Callable[[str, str], str | None]

_FULL, _RELATIVE, _SUFFIX = range(3)
_RARE_ENDINGS = tuple(extension for extension in NOTE_EXTENSIONS if extension != ".md")


def link_name(target_or_file: str) -> str:
    """The key that a link shares with every file it can mean by name: the last segment, caseless and bare.

    It has no extension of a note's.
    """
    name = caseless(target_or_file.rpartition("/")[2])
    end = len(name)
    # `[[notes.md]]` can mean `notes.md.md`.
    while name.endswith(NOTE_EXTENSIONS, 0, end):
        end = name.rfind(".", 0, end)
    return name[:end]


def resolve(target: str, source: str, named: Lookup, aliased: Lookup) -> str | None:
    """The file that `target` means in the file `source`, or None. An empty target is `source` itself.

    `named(key)` gives the files whose `link_name` is `key`; `aliased(caseless(alias))` those with that alias.

    Case is ignored, but a match in the same case wins. Then come the full path, the path from the source's folder,
    and the end of a path; among equals, the source's folder, the shallowest, the first in the alphabet. A target that
    starts with `/` is only a full path, and one with `./` or `../` only relative. Aliases count if no name fits.
    `page` means `page.mdx` only where it can mean no `page.md`.
    """
    if not target:
        return source
    folder = posixpath.dirname(nfc(source))
    files = named(link_name(target))
    if files:
        rare = tuple(ending for ending in _RARE_ENDINGS if any(file.lower().endswith(ending) for file in files))
        readings = _readings(nfc(target), folder, rare)
        fits = [(fit, _nearness(file, folder)) for file in files if (fit := _fit(nfc(file), readings))]
        if fits:
            return min(fits)[1][-1]
    return min(aliased(caseless(target)), key=lambda file: _nearness(file, folder), default=None)


def as_address(target: str, source: str, resolver: Resolver) -> str:
    """The target by which to resolve an HTML address: from the note's folder, as in a browser, if a file is there."""
    is_bare = target and not target.startswith("/") and not is_relative(target)
    return f"./{target}" if is_bare and resolver(f"./{target}", source) else target


def is_relative(target: str) -> bool:
    return target.startswith(("./", "../"))


def _readings(target: str, folder: str, rare: tuple[str, ...]) -> list[tuple[int, int, str]]:
    """The paths that a target may stand for, each with its kind and the rank of its extension, the likeliest first."""
    relative = (_RELATIVE, posixpath.normpath(posixpath.join(folder, target)))
    if target.startswith("/"):
        paths = [(_FULL, posixpath.normpath(target).lstrip("/"))]
    elif is_relative(target):
        paths = [relative]
    else:
        paths = [(_FULL, target), relative, (_SUFFIX, f"/{target}")]
    endings = ("", ".md") if "." in posixpath.basename(target) else (".md", "")
    return [(kind, rank, path + ending) for kind, path in paths for rank, ending in enumerate(endings + rare)]


def _fit(file: str, readings: list[tuple[int, int, str]]) -> tuple[int, bool, int] | None:
    def matches(kind: int, file: str, path: str) -> bool:
        return file.endswith(path) if kind == _SUFFIX else file == path

    folded = caseless(file)
    fits = (
        (unlikely, not matches(kind, file, path), kind)
        for kind, unlikely, path in readings
        if matches(kind, folded, caseless(path))
    )
    return min(fits, default=None)


def _nearness(file: str, folder: str) -> tuple[bool, int, str, str]:
    return posixpath.dirname(nfc(file)) != folder, file.count("/"), caseless(file), file


def resolver_among(paths: Iterable[str], gone: Collection[str] = ()) -> Resolver:
    """Resolves links among these paths, with no aliases. A link to a file that is `gone` means nothing."""
    named = defaultdict(list)
    for path in paths:
        named[link_name(path)].append(path)

    def resolved(target: str, source: str) -> str | None:
        found = resolve(target, source, lambda name: named.get(name, ()), lambda _: ())
        return None if found in gone else found

    return resolved
