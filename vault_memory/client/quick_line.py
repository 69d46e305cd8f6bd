"""A line to an owner that is running already, for processes that live a few milliseconds.

Importing `json`, `socket`, `pathlib`, `typing` or `platformdirs` would each take most of the time that Python needs to
start, so this module does without them. Where it finds no owner, its caller goes the usual way, through `connection`.
"""

import _socket
import hashlib
import hmac
import os

from vault_memory.model.release import VERSION
from vault_memory.system.data_folder import usual_data_folder

RESULT, FAILURE, FAREWELL = b"+", b"-", b"!"
"""What an answer starts with. A farewell says that the owner is stopping and has not taken the request."""
_GREETING_SECONDS = 0.5
"""An owner that is starting, or is suspended, listens but does not answer. Not even `--help` should wait for that."""


def _address(root: str) -> dict[str, str]:
    """The fields of the file that `Seat.publish` writes, as text."""
    home = os.environ.get("VAULT_MEMORY_HOME")
    data = os.path.join(os.path.expanduser(home), "data") if home else usual_data_folder("vault-memory")
    if not (home or os.path.isabs(data)):
        return {}
    seat = hashlib.sha256(os.fsencode(root)).hexdigest()[:24]
    with open(os.path.join(data, "owners", seat, "address.json"), "rb") as file:
        fields = (field.partition(": ") for field in file.read().decode().strip("{}").replace('"', "").split(", "))
    return {name: value for name, _, value in fields}


class QuickLine:
    def __init__(self, root: str, seconds: float) -> None:
        """Raises OSError unless an owner of this release serves this real path. `seconds` is for each answer."""
        if (address := _address(root)).get("version") != VERSION:
            raise ConnectionRefusedError
        self._socket = _socket.socket()
        try:
            self._socket.settimeout(_GREETING_SECONDS)
            self._socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            # As bytes, the address does not load the codec for host names.
            self._socket.connect((b"127.0.0.1", int(address["port"])))
            secret, challenge = address["secret"].encode(), os.urandom(16).hex().encode()
            if self.exchange(challenge) != hmac.digest(secret, challenge, "sha256").hex().encode():
                raise ConnectionRefusedError
            self._socket.sendall(secret + b"\n")
            self._socket.settimeout(seconds)
        except BaseException:
            self.close()
            raise

    def exchange(self, request: bytes) -> bytes:
        """Sends a line and gives the one that answers it, as `line` describes them."""
        self._socket.sendall(request + b"\n")
        answer, part = bytearray(), b""
        while b"\n" not in part:
            if not (part := self._socket.recv(2**16)):
                raise ConnectionResetError
            answer += part
        # A farewell may have come right behind it.
        return bytes(answer.partition(b"\n")[0])

    def close(self) -> None:
        self._socket.close()
