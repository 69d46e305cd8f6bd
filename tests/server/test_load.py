from collections import Counter

from tests.server.crowd import CLIENTS, lost_and_surplus, run_crowd


def test_fifty_clients_get_no_errors_and_lose_no_write(served):
    calls = run_crowd(served, tens=1, seed=1)
    assert Counter(call.status for call in calls) == {200: 10 * CLIENTS}
    assert sum(call.kind == "write" for call in calls) == CLIENTS
    assert lost_and_surplus(served.root, calls) == ([], [])
