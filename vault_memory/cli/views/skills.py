"""Skills."""

from collections.abc import Iterator

from vault_memory.cli.views.style import Result, Views, bold, dim


def _marks(one: Result) -> list[str]:
    return [*[one["status"]] * (one["status"] != "active"), *["signed"] * one["signed"]]


def _skills(result: Result) -> Iterator[str]:
    for skill in result["skills"]:
        version = [f"version {skill['version']}"] if "version" in skill else []
        yield f"{bold(skill['name'])}  {dim(', '.join(version + _marks(skill)))}"
        yield f"  {skill['description']}"
    yield from [] if result["total"] else ["No skills"]


def _versions(result: Result) -> Iterator[str]:
    for one in result["versions"]:
        remarks = ", ".join(filter(None, [*_marks(one), one.get("reason")]))
        yield f"{one['version']:>3}  {dim(one['createdAt'][:10])}  {one['agent']}  {remarks}"


def _uploaded(result: Result) -> Iterator[str]:
    yield f"{result['action'].capitalize()} {result['name']} (version {result['version']})"


def _withdrawn(result: Result) -> Iterator[str]:
    noun, numbers = "version" + "s" * (len(result["versions"]) > 1), ", ".join(map(str, result["versions"]))
    yield f"{result['status'].capitalize()} {result['name']} ({noun} {numbers})"


VIEWS: Views = {
    "skill_list": _skills,
    "skill_search": _skills,
    "skill_versions": _versions,
    "skill_upload": _uploaded,
    "skill_deprecate": _withdrawn,
    "skill_revoke": _withdrawn,
}
