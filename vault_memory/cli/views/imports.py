"""What came of an import."""

from collections import defaultdict
from collections.abc import Iterator

from vault_memory.cli.views.style import Result, dim
from vault_memory.model.text import abridged, counted

_MOST_LISTED = 20


def imported(result: Result) -> Iterator[str]:
    is_dry = result.get("dryRun")
    if is_dry:
        yield from result["paths"]
        yield from (f"memory: {' '.join(text.split())[:100]}" for text in result.get("memories", ()))
    by_reason = defaultdict(list)
    for one in result["leftOut"]:
        by_reason[one["reason"]].append(one["file"])
    for reason, files in by_reason.items():
        yield f"Left out {abridged(files, _MOST_LISTED)}: {dim(reason)}"
    if any(len(files) > _MOST_LISTED for files in by_reason.values()):
        yield dim("With --dry-run --json, every file that is left out is listed.")
    counts = f"{'Would import' if is_dry else 'Imported'} {counted(result['imported'], 'note')}"
    counts += f" and {counted(result['attachments'], 'attachment')}" * bool(result["attachments"])
    counts += f" from {', '.join(result['formats'])}" * bool(result["formats"])
    counts += f"; {result['updated']:,} had grown" * bool(result["updated"])
    skipped = result["skipped"]
    yield counts + f"; {skipped:,} {'was' if skipped == 1 else 'were'} here already" * bool(skipped)
    if len(paths := result["paths"]) and not is_dry:
        yield dim(f"{abridged(paths, 3)}. To take it back: vault-memory undo {result.get('changeId')}")
