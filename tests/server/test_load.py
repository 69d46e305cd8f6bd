import asyncio
import random
from collections import Counter
from functools import partial

from tests.harness import PATIENCE
from tests.server.crowd import CLIENTS, lost_and_surplus, run_crowd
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


def test_a_long_file_arrives_whole_or_in_the_range_asked_for(served):
    (served.root / "long.bin").write_bytes(data := random.Random(1).randbytes(1_000_003))
    assert served.request("GET", "/files/long.bin").body == data
    part = served.request("GET", "/files/long.bin", headers={"Range": "bytes=5-600000"})
    assert (part.status, part.body) == (206, data[5:600_001])
    head = served.request("HEAD", "/files/long.bin")
    assert (head.headers["Content-Length"], head.body) == (str(len(data)), b"")
