"""Running the Dataview queries that are written in a note."""

from collections.abc import Iterator
from contextlib import suppress

from vault_memory.errors import InvalidArgument, InvalidQuery, TooLarge
from vault_memory.notes.document import Document
from vault_memory.operations.fitting import Room, size_of
from vault_memory.operations.notes.queries.query_results import OtherQuery, QueryRow
from vault_memory.query.dataview.engine import run_query
from vault_memory.query.dataview.in_notes import WrittenQuery, queries_in
from vault_memory.query.run import Run, Table

_MOST_OTHERS = 200


class NoteQueries:
    """A note's Dataview queries, which share the limits of one run. A query's view is its number, from 1."""

    def __init__(self, document: Document, run: Run) -> None:
        self._run = run
        self._queries = {str(number): query for number, query in enumerate(queries_in(document, run.files), 1)}
        self._shown: WrittenQuery | None = None

    def __len__(self) -> int:
        return len(self._queries)

    def __contains__(self, view: str) -> bool:
        return view in self._queries

    def run(self, view: str) -> tuple[Table, int]:
        """Returns a query's table and line. Without a view it is the first that can be read, code blocks first."""
        if view and view not in self:
            raise InvalidArgument(f"The note has no view {view[:80]!r}. Its queries are numbered 1 to {len(self)}.")
        candidates = [self._queries[view]] if view else sorted(self._queries.values(), key=lambda one: one.is_inline)
        self._shown = next(filter(self._can_be_read, candidates), candidates[0])
        return run_query(self._shown.parsed(), self._run), self._shown.line

    def others(self, room: Room) -> list[OtherQuery]:
        """Runs the queries that `run` has not shown. Each gets an equal share of the room that is left."""
        rest = [(view, query) for view, query in self._queries.items() if query is not self._shown]
        room.cut = room.cut or len(rest) > _MOST_OTHERS or None
        return room.take(self._answers(rest[:_MOST_OTHERS], room))

    def _answers(self, queries: list[tuple[str, WrittenQuery]], room: Room) -> Iterator[OtherQuery]:
        for done, (view, query) in enumerate(queries):
            run = Run(self._run.files, self._run.this, 0, self._run.limit, self._run.now, self._run.budget)
            try:
                run.budget.check_time()
                table = run_query(query.parsed(), run)
            except (InvalidQuery, TooLarge) as error:
                yield OtherQuery(view=view, line=query.line, error=error.message)
                continue
            answer = OtherQuery(
                view=view, line=query.line, columns=table.columns, total=table.total, warnings=run.warnings or None
            )
            part = room.part(1 / (len(queries) - done), size_of(answer) + len(',"rows":[],'))
            rows = part.take(map(QueryRow.of, table.rows))
            room.cut = room.cut or part.cut
            yield answer.model_copy(update={"rows": rows})

    def _can_be_read(self, query: WrittenQuery) -> bool:
        self._run.budget.check_time()
        with suppress(InvalidQuery):
            return bool(query.parsed())
        return False
