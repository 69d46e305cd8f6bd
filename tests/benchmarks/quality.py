"""How well hybrid search finds the notes that were judged relevant."""

from math import log2
from statistics import mean, median
from time import perf_counter


def scores(answers, queries):
    """The means over all queries, of the first ten answers to each."""
    rows = []
    for found, query in zip(answers, queries, strict=True):
        relevant = set(query["relevant"])
        ranks = [rank for rank, path in enumerate(found[:10], 1) if path in relevant]
        best_gain = sum(1 / log2(rank + 1) for rank in range(1, min(len(relevant), 10) + 1))
        rows.append(
            {
                "recall@5": sum(rank <= 5 for rank in ranks) / len(relevant),
                "MRR": 1 / ranks[0] if ranks else 0,
                "nDCG@10": sum(1 / log2(rank + 1) for rank in ranks) / best_gain,
            }
        )
    return {name: mean(row[name] for row in rows) for name in rows[0]}


async def measure_quality(server, queries, rerank=False):
    options, answers, times = {"rerank": True} if rerank else {}, [], []
    async with server.session():
        await server.wait_for("vectors")
        for query in queries:
            started = perf_counter()
            answers.append(await server.search(query["query"], "hybrid", **options))
            times.append(1000 * (perf_counter() - started))
    return scores(answers, queries) | {"A search, median ms": median(times)}
