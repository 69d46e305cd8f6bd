"""Taking a vault over, for a command that must have it to itself."""

from filelock import BaseFileLock

from vault_memory.client.line import DirectLine
from vault_memory.client.owner import running_owner, stop_owner
from vault_memory.client.seat import Seat
from vault_memory.server.owner import take_seat


def take_over(seat: Seat) -> BaseFileLock | DirectLine:
    """The vault's lock, once an owner in the background has stopped; or else a line to the one under `serve`."""
    while (lock := take_seat(seat)) is None:
        if found := running_owner(seat):
            address, line = found
            if not address.background:
                return line
            line.close()
            stop_owner(seat)
    return lock
