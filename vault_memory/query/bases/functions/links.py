"""The functions of files, links and tags."""

import re
from dataclasses import replace

from vault_memory.model.text import caseless, nfc
from vault_memory.notes.links.resolve import link_name
from vault_memory.query.bases.functions.table import builtin
from vault_memory.query.bases.wording import to_text
from vault_memory.query.files import File, Link
from vault_memory.query.run import Run
from vault_memory.query.tags import is_within, tag_key, with_parents
from vault_memory.query.values.kinds import Markup, Value

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}://|mailto:|tel:")
_Target = str | Link | File


def is_url(text: str) -> bool:
    return _URL.match(text) is not None


def _as_link(target: _Target, source: File | None) -> Link:
    if isinstance(target, str):
        link = Link.parse(target, source.path if source else "")
        return replace(link, embed=False) if link.embed else link
    return Link(target.path) if isinstance(target, File) else target


@builtin("link", "string|link|file", "any?")
def _link(run: Run, row: File | None, target: _Target, label: Value = None) -> Link | Markup:
    if isinstance(target, str) and is_url(target):
        return Markup("url", target, target, "" if label is None else to_text(run, label))
    link = _as_link(target, row)
    return link if label is None else replace(link, display=to_text(run, label))


@builtin("file", "string|link|file")
def _file(run: Run, row: File | None, target: _Target) -> File | None:
    return target if isinstance(target, File) else run.files.resolve(_as_link(target, row)) if target else None


@builtin("image", "string|link|file")
def _image(run: Run, row: File | None, target: _Target) -> Markup:
    if isinstance(target, str):
        return Markup("image", f"![]({target})" if is_url(target) else f"![[{target}]]")
    file = _file(run, row, target)
    return Markup("image", f"![[{file.path if file else _as_link(target, row).destination}]]")


builtin("file.asLink", "any?")(lambda run, file, label=None: _link(run, file, file, label))
builtin("file.hasProperty", "string")(lambda run, file, name: name in file.properties)
builtin("link.asFile")(lambda run, link: run.files.resolve(link))
builtin("tag.matches", "string")(lambda run, tag, above: is_within(tag.text, above))


@builtin("file.hasLink", "string|link|file")
def _has_link(run: Run, file: File, target: _Target) -> bool:
    """Says whether the file links to the target. A target that is no file counts if a link is spelled like it."""
    wanted, found = _as_link(target, file).target, _file(run, file, target)
    links = file.derived(_links_by_name).get(link_name(wanted), ())
    return any(run.files.resolve(link) is found if found else link.target == wanted for link in links)


def _links_by_name(file: File) -> dict[str, list[Link]]:
    named: dict[str, list[Link]] = {}
    for link in file.links:
        named.setdefault(link_name(link.target or file.path), []).append(link)
    return named


@builtin("link.linksTo", "string|link|file")
def _links_to(run: Run, link: Link, target: _Target) -> bool:
    """In the app this asks where the link itself leads, though its help speaks of the links in the linked file."""
    file = run.files.resolve(link)
    return file is not None and file is _file(run, file, target)


@builtin("file.hasTag", "string...")
def _has_tag(run: Run, file: File, *tags: str) -> bool:
    held = file.derived(_tags_and_parents)
    return bool(held) and not held.isdisjoint(map(tag_key, tags))


def _tags_and_parents(file: File) -> frozenset[str]:
    return frozenset(name for tag in file.tags for name in with_parents(caseless(tag)))


@builtin("file.inFolder", "string")
def _in_folder(run: Run, file: File, folder: str) -> bool:
    path, start = file.path, folder.strip("/") + "/"
    return start == "/" or (path.startswith(start) if path.isascii() else nfc(path).startswith(nfc(start)))
