"""Episodes and their utility."""

from vault_memory.operations.operation import Operation

ROWS: tuple[Operation, ...] = ()
