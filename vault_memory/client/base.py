"""What the generated client is built on."""

from typing import Any, Self

from vault_memory.client.connection import Connection


class BaseClient:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def call(self, operation: str, /, **arguments: Any) -> Any:
        """Run any operation by its name, with arguments named as on the wire."""
        return self._connection.call(operation, {name: value for name, value in arguments.items() if value is not None})

    def close(self) -> None:
        """Let go of the owner, which may then exit when it is idle. A later call connects again."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
