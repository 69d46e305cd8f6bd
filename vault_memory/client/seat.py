"""The owner's seat: the lock that makes one process the owner, and the address that it leaves for clients."""

import hmac
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.config.places import Places
from vault_memory.errors import Unavailable, VaultError
from vault_memory.system.holds import patiently
from vault_memory.system.names import real_path

if TYPE_CHECKING:
    from filelock import BaseFileLock

_ROOM_TO_START = 2**18


@dataclass(frozen=True)
class Address:
    url: str
    pid: int
    secret: str
    """What this owner's own clients know. It dies with the process."""
    version: str
    background: bool
    port: int = 0
    """The port of the direct protocol, on the loopback address."""


def proof(secret: str, challenge: str) -> str:
    """Shows a client that this is the owner, and not some program that took its port, before it sends anything."""
    return hmac.new(secret.encode(), challenge.encode(errors="replace"), "sha256").hexdigest()


class Seat:
    def __init__(self, root: Path, places: Places) -> None:
        self.root = real_path(root)
        self._data = places.data
        with self.writing():
            self.folder = places.seat(self.root)
        self.log = self.folder / "owner.log"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Turns a failure to write in the data folder into an error that names its disk."""
        try:
            yield
        except OSError as error:
            step = "Check its permissions" if isinstance(error, PermissionError) else "Free some space on that disk"
            raise Unavailable(f"Cannot write to {self._data}: {error.strerror}. {step}, then retry.") from error

    def require_room(self) -> None:
        """Raises Unavailable if the disk is full. An owner that failed for that reason could not write that down."""
        import tempfile

        with self.writing(), tempfile.TemporaryFile(dir=self.folder) as probe:
            probe.write(bytes(_ROOM_TO_START))

    def lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.folder / "lock", thread_local=False)

    def wait_until_free(self, seconds: float) -> bool:
        from filelock import Timeout

        try:
            with self.lock().acquire(timeout=seconds, poll_interval=0.01):
                return True
        except Timeout:
            return False

    def address(self) -> Address | None:
        """The published address, which may be that of an owner that has died."""
        try:
            values = json.loads((self.folder / "address.json").read_bytes())
            return Address(**{field.name: values[field.name] for field in fields(Address)})
        except (OSError, ValueError, KeyError):
            return None

    def publish(self, address: Address) -> None:
        self._write("address.json", asdict(address))

    def withdraw(self) -> None:
        patiently(lambda: (self.folder / "address.json").unlink(missing_ok=True))

    def leave_failure(self, error: VaultError) -> None:
        """Records why the vault could not be opened, for the client that started this owner."""
        self._write("failure.json", {**error.to_wire(), "at": time.time()})

    def failure_since(self, moment: float) -> VaultError | None:
        """The failure that an owner recorded since then.

        It stays, as several clients may each have started an owner.
        """
        try:
            failure = json.loads((self.folder / "failure.json").read_bytes())
            return VaultError.from_wire(failure) if failure["at"] >= moment else None
        except (OSError, ValueError, KeyError):
            return None

    def _write(self, name: str, values: object) -> None:
        temporary = self.folder / f"{name}.tmp"
        with self.writing(), open(temporary, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            json.dump(values, file)
        patiently(lambda: temporary.replace(self.folder / name))
