"""Search in and across languages. Each top folder of the notes is one translation of the same pages."""

from collections import defaultdict
from time import perf_counter

from tests.benchmarks.quality import scores
from vault_memory.notes.document import parse_document


def translations(notes):
    """By language: the pages without their frontmatter, and by `permalink`, each one's path and description."""
    bodies, pages = defaultdict(dict), defaultdict(dict)
    for name, data in sorted(notes.items()):
        language, _, path = name.removeprefix("./").partition("/")
        bodies[language][path] = (document := parse_document(data.decode())).body
        pages[language][document.properties.get("permalink", path)] = path, document.properties.get("description")
    return bodies, pages


def queries_for(pages, asked_in, written_in):
    return [
        {"query": description, "relevant": [pages[written_in][link][0]]}
        for link, (_, description) in pages[asked_in].items()
        if description and link in pages[written_in]
    ]


async def measure_language(server, pages, language):
    async with server.session():
        started = perf_counter()
        await server.wait_for("vectors")
        figures = {"First index, s": perf_counter() - started}
        for asked_in in dict.fromkeys((language, "en")):
            queries, started = queries_for(pages, asked_in, language), perf_counter()
            answers = [await server.search(query["query"], "hybrid") for query in queries]
            figures[f"MRR, {len(queries)} asked in {asked_in}"] = scores(answers, queries)["MRR"]
            figures["A search, mean ms"] = 1000 * (perf_counter() - started) / len(queries)
        memory = max(process.memory_info().rss for process in await server.processes())
        return figures | {"The owner's memory, MB": memory / 2**20}
