import asyncio
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.harness import PATIENCE
from tests.server.crowd import CLIENTS, lost_and_surplus, run_crowd
from vault_memory.server.relay import Relay
from vault_memory.server.turns import Turns


def test_fifty_clients_get_no_errors_and_lose_no_write(served):
    calls = run_crowd(served, tens=1, seed=1)
    assert Counter(call.status for call in calls) == {200: 10 * CLIENTS}
    assert sum(call.kind == "write" for call in calls) == CLIENTS
    assert lost_and_surplus(served.root, calls) == ([], [])


def test_requests_go_in_order_and_slow_ones_keep_none_waiting():
    async def run():
        turns, begun, last = Turns(), [], asyncio.Event()

        async def answer(number):
            begun.append(number)
            await last.wait() if number < 3 else last.set()

        async with asyncio.timeout(PATIENCE):
            await asyncio.gather(*(turns.take(partial(answer, number)) for number in range(4)))
        return begun

    assert asyncio.run(run()) == [0, 1, 2, 3]


def test_answers_reach_their_clients_while_slow_requests_before_and_after_them_still_run():
    release = threading.Event()

    async def run(relay):
        slow = partial(release.wait, 2 * PATIENCE)
        first, quick, failing, abandoned, last = map(relay.run, (slow, lambda: "quick", lambda: 1 / 0, slow, slow))
        abandoned.cancel()
        try:
            async with asyncio.timeout(PATIENCE):
                assert await quick == "quick"
                with pytest.raises(ZeroDivisionError):
                    await failing
                assert await relay.run(lambda: "later") == "later"
            assert not (first.done() or last.done())
        finally:
            release.set()
        return await asyncio.gather(first, last, relay.run(lambda: "alone"))

    with ThreadPoolExecutor(4) as pool:
        assert asyncio.run(run(Relay(pool))) == [True, True, "alone"]


def test_a_long_file_arrives_whole_or_in_the_range_asked_for(served):
    (served.root / "long.bin").write_bytes(data := random.Random(1).randbytes(1_000_003))
    assert served.request("GET", "/files/long.bin").body == data
    part = served.request("GET", "/files/long.bin", headers={"Range": "bytes=5-600000"})
    assert (part.status, part.body) == (206, data[5:600_001])
    head = served.request("HEAD", "/files/long.bin")
    assert (head.headers["Content-Length"], head.body) == (str(len(data)), b"")
