"""Letting a few requests in at a time, in the order that they came.

Threads share one interpreter, so more of them finish no more. They only starve the indexer, for which searches wait.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_AT_ONCE = 4
_TURN_SECONDS = 0.25


class Turns:
    def __init__(self) -> None:
        self._free = asyncio.Semaphore(_AT_ONCE)

    @asynccontextmanager
    async def taken(self) -> AsyncIterator[None]:
        """A request that outlasts its turn goes on beside the others, since it may be waiting for git or an LLM."""
        await self._free.acquire()
        is_over = False

        def end() -> None:
            nonlocal is_over
            if not is_over:
                is_over = True
                self._free.release()

        timer = asyncio.get_running_loop().call_later(_TURN_SECONDS, end)
        try:
            yield
        finally:
            timer.cancel()
            end()
