"""Working memory, context and the graph."""

from vault_memory.operations.operation import Operation

ROWS: tuple[Operation, ...] = ()
