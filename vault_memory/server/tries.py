"""Limits on failed sign-ins.

A token or a link cannot be guessed, so a right one always passes, and no stranger can shut its holder out. A PIN
can be, so once its tries are used up not even the right one is looked at.
"""

import logging
import secrets
import threading
from math import ceil

from limits import RateLimitItem, RateLimitItemPerDay, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from vault_memory.errors import RateLimited
from vault_memory.server.rates import seconds_until

log = logging.getLogger(__name__)

_SECRETS_BY_ADDRESS = RateLimitItemPerMinute(10)
_PINS_BY_ADDRESS = RateLimitItemPerDay(10)
_PINS_OVERALL = RateLimitItemPerDay(50)
"""At this pace, a year of guessing finds a PIN of eight digits once in 5,000 times."""


class FailedTries:
    """Its methods raise RateLimited, with `retryAfter` among the details."""

    def __init__(self) -> None:
        self._limiter, self._lock = MovingWindowRateLimiter(MemoryStorage()), threading.Lock()

    def count(self, address: str) -> None:
        """Counts a wrong token or link from this address."""
        if not self._limiter.hit(_SECRETS_BY_ADDRESS, address):
            wait = self._wait(_SECRETS_BY_ADDRESS, address)
            raise RateLimited("Too many failed tries. Check what you were given.", details={"retryAfter": wait})

    def is_pin(self, given: str, pin: str, address: str) -> bool:
        limits = ((_PINS_BY_ADDRESS, address), (_PINS_OVERALL, "overall"))
        # Guesses that arrive together must not all pass the test before any is counted.
        with self._lock:
            if waits := [self._wait(*limit) for limit in limits if not self._limiter.test(*limit)]:
                raise RateLimited(
                    f"Too many wrong PINs. Use a token or the link, or wait {ceil(max(waits) / 3600)} h.",
                    details={"retryAfter": max(waits)},
                )
            if secrets.compare_digest(given.encode(errors="replace"), pin.encode(errors="replace")):
                return True
            for limit in limits:
                self._limiter.hit(*limit)
        log.warning("A wrong PIN came from %a", address)
        return False

    def _wait(self, limit: RateLimitItem, key: str) -> int:
        return seconds_until(self._limiter.get_window_stats(limit, key).reset_time)
