"""Episodes and feedback."""

from collections.abc import Iterator
from textwrap import indent

from vault_memory.cli.views.style import Result, Views, bold, dim
from vault_memory.model.text import counted


def _line(episode: Result) -> str:
    title = f"{episode['project']}: " if "project" in episode else ""
    facts = f"{episode['created'][:10]}  {episode['outcome']:7}  {episode['utility']:.2f}"
    return f"{facts}  {title}{bold(episode['title'])}  {dim(episode['id'])}"


def _captured(result: Result) -> Iterator[str]:
    for one in (*result.get("earlier", ()), result):
        yield f"{one['action'].capitalize()} {one['path']} (outcome: {one['outcome']})"


def _imported(result: Result) -> Iterator[str]:
    counts = [f"{count:,} {name}" for name, count in result.items() if name != "warnings" and count]
    yield f"Episodes: {', '.join(counts)}" if counts else "No transcripts were found"


def _recalled(result: Result) -> Iterator[str]:
    for one in result["episodes"]:
        yield f"{bold(one['path'])}  {dim(one['id'])}  " + dim(f"utility {one['utility']:.2f}")
        yield indent(one["brief"], "  ") + "\n"
    if not result["episodes"]:
        yield dim("No episode matches")


def _listed(result: Result) -> Iterator[str]:
    yield from map(_line, result["episodes"])
    yield dim(f"{len(result['episodes']):,} of {counted(result['total'], 'episode')}")


def _standing(one: Result) -> str:
    votes = f"{one['helpful']:,} of {counted(one['helpful'] + one['unhelpful'], 'vote')} helpful"
    return f"utility {one['utility']:.2f}: {votes}, value {one['value']:.2f}, {counted(one['retrievals'], 'retrieval')}"


def _shown(result: Result) -> Iterator[str]:
    yield from (_line(result), dim(result["path"]), _standing(result["standing"]), "", result["content"].strip())
    for heading, links in (("Recalled for it", result["helpedBy"]), ("It was recalled for", result["helped"])):
        yield from [f"\n{bold(heading)}"] * bool(links)
        yield from (f"{'  ' * link['depth']}{link['title']}  {dim(link['path'])}" for link in links)
    if "diff" in result:
        yield f"\n{result['diff'].rstrip()}"


def _stats(result: Result) -> Iterator[str]:
    yield bold(counted(result["total"], "episode"))
    for name, count in result["outcomes"].items():
        yield from [f"  {name:8}{count:6,}  mean utility {result['meanUtility'][name]:.2f}"] if count else []
    for label, key in (("Projects", "projects"), ("Tasks", "taskTypes")):
        yield from [f"{label}: {', '.join(f'{n} {c:,}' for n, c in result[key].items())}"] if result[key] else []
    votes = result["helpful"] + result["unhelpful"]
    rate = f", {result['helpfulRate']:.0%} helpful" if votes else ""
    yield f"{counted(result['retrievals'], 'retrieval')}, {counted(votes, 'vote')}{rate}"
    yield from [f"\n{bold('Most useful')}"] * bool(result["mostUseful"])
    yield from map(_line, result["mostUseful"])


def _propagated(result: Result) -> Iterator[str]:
    carried = "credit was carried back" if result["propagated"] else "no credit was waiting"
    yield f"Logged {counted(result['outcomeCount'], 'new outcome')}; {carried}"


def _pruned(result: Result) -> Iterator[str]:
    yield from map(_line, result["episodes"])
    yield f"{'Trashed' if result['trashed'] else 'Proposed'} {counted(len(result['episodes']), 'episode')}"


def _voted(result: Result) -> Iterator[str]:
    yield from (f"{one['id']}  {_standing(one)}" for one in result["utilities"])


VIEWS: Views = {
    "episode_capture": _captured,
    "episode_ingest": _captured,
    "episode_import": _imported,
    "episode_recall": _recalled,
    "episode_list": _listed,
    "episode_show": _shown,
    "episode_stats": _stats,
    "episode_propagate": _propagated,
    "episode_prune": _pruned,
    "memory_feedback": _voted,
}
