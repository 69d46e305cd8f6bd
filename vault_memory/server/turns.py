"""Letting MCP and OAuth requests in one at a time, in the order that they came. `relay.py` does so for Flask's.

Threads share one interpreter, so more of them finish no more. They hand it to each other at every system call, which
can double what a request costs, and they starve the indexer, for which searches wait.
"""

import asyncio
from collections.abc import Awaitable, Callable

_TURN_SECONDS = 0.025


class Turns:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def take(self, answer: Callable[[], Awaitable[None]]) -> None:
        """A request that outlasts its turn goes on beside the next, since it may be waiting for git or an LLM."""
        await self._lock.acquire()
        is_over = False

        def end() -> None:
            nonlocal is_over
            if not is_over:
                is_over = True
                self._lock.release()

        timer = asyncio.get_running_loop().call_later(_TURN_SECONDS, end)
        try:
            await answer()
        finally:
            timer.cancel()
            end()
