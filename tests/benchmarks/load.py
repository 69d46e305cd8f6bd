"""Fifty clients at once over REST, under the default rate limits, on a copy of the notes."""

import random
import time
from collections import Counter
from statistics import median, quantiles

import psutil

from tests.benchmarks.servers import releases, served_copy, show_side_by_side
from tests.benchmarks.speed import word_runs
from tests.server.crowd import lost_and_surplus, run_crowd

_TENS = 10


def processor_seconds(*pids):
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def crowd_plan(served, notes, seed, tens=_TENS):
    """What `crowd_steps` takes, for reads and searches of these notes."""
    paths = (note["path"] for note in served.client.index(offset=0)["documents"])
    own = sorted(path for path in paths if not path.startswith("/crowd/"))
    return {"tens": tens, "seed": seed, "notes": own, "queries": word_runs(notes, 2, random.Random(seed))}


def figures_of(root, calls):
    seconds = max(call.ended for call in calls) - min(call.began for call in calls)
    figures = {"calls": len(calls), "calls a second": len(calls) / seconds}
    for kind in ("read", "search", "write", "all"):
        if times := [1000 * (call.ended - call.began) for call in calls if kind in (call.kind, "all")]:
            figures |= {f"{kind} median ms": median(times), f"{kind} p99 ms": quantiles(times, n=100)[-1]}
    if errors := Counter(call.status for call in calls if call.status != 200):
        print(f"Failed, by status: {dict(errors)}")
    lost, surplus = lost_and_surplus(root, calls)
    return figures | {"errors": errors.total(), "writes lost": len(lost), "writes doubled": len(surplus)}


def report(columns):
    """Exits with 1 if any call failed, or any write is lost or doubled."""
    show_side_by_side(columns)
    if any(one[name] for one in columns.values() for name in ("errors", "writes lost", "writes doubled")):
        raise SystemExit(1)


def measure_load(notes, seed, against, keep):
    columns = {}
    for name, program in releases(against).items():
        with served_copy(notes, name, program, keep) as served:
            plan, pid = crowd_plan(served, notes, seed), served.process.pid
            served.request("GET", "/api/health")
            server, clients = processor_seconds(pid), time.process_time()
            calls = run_crowd(served, **plan)
            costs = {"server": processor_seconds(pid) - server, "clients": time.process_time() - clients}
            columns[name] = figures_of(served.root, calls)
            columns[name] |= {f"{who} CPU ms a call": 1000 * cost / len(calls) for who, cost in costs.items()}
    report(columns)
