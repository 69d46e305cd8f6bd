"""How often a context holds the lines that answer a question, and how often it is empty when nothing does."""

import json
from statistics import mean, median
from time import perf_counter

_BUDGETS = (500, 2000)


async def _context(server, query, budget):
    started = perf_counter()
    found = json.loads(await server.tool("memory_context", query=query, tokenBudget=budget, preview=True))
    return found, 1000 * (perf_counter() - started)


async def measure_evidence(server, queries, unanswered):
    """`unanswered` are questions on another subject."""
    figures = {}
    async with server.session():
        await server.wait_for("vectors")
        for budget in _BUDGETS:
            rows = []
            for query in queries:
                found, took = await _context(server, query["query"], budget)
                text = "\n".join(item["content"] for item in found["items"])
                held = [line in text for line in query["evidence"]]
                rows.append((all(held), any(held), found["totalTokens"], took))
            every, some, tokens, times = zip(*rows, strict=True)
            figures |= {f"{budget}: all evidence": mean(every), f"{budget}: any evidence": mean(some)}
            figures |= {f"{budget}: tokens given": mean(tokens), f"{budget}: median ms": median(times)}
        if unanswered:
            contexts = [await _context(server, query, _BUDGETS[-1]) for query in unanswered]
            figures["Empty, on another subject"] = mean(not found["items"] for found, _ in contexts)
    return figures
