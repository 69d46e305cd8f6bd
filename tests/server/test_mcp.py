"""The official client, over every transport."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from pydantic.alias_generators import to_snake

from tests.harness import PATIENCE, eventually
from tests.processes import COMMAND
from vault_memory.client.manifest import operations, tools, toolsets_in
from vault_memory.model.limits import MCP_RESULT_BYTES

WAYS = ["stdio", "stdio-legacy", "http", "http-legacy", "sse-legacy"]


@asynccontextmanager
async def connected(served, way, *, toolsets="notes", read_only=False):
    transport, _, mode = way.partition("-")
    query, headers = f"?tools={toolsets}&readOnly={str(read_only).lower()}", {"Authorization": f"Bearer {served.token}"}
    arguments = [*COMMAND[1:], "mcp", "--tools", toolsets, *["--read-only"] * read_only]
    async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE) as http:
        targets = {
            "stdio": lambda: StdioServerParameters(command=COMMAND[0], args=arguments, env=served.env),
            "http": lambda: streamable_http_client(f"{served.url}/mcp{query}", http_client=http),
            "sse": lambda: sse_client(f"{served.url}/sse{query}", headers=headers, timeout=PATIENCE),
        }
        async with Client(targets[transport](), **({"mode": mode} if mode else {})) as client:
            yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(f"memory_{tool}", arguments)
    assert len(result.content[0].text.encode()) <= MCP_RESULT_BYTES
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == ("error" in result.structured_content)
    return result.structured_content


@pytest.mark.parametrize("way", WAYS)
def test_tools_and_resources(served, way):
    path = f"/mcp/{way}/Crème #1"
    # The first request loads the SDK. A client whose probe waits too long for that falls back to the old protocol.
    served.request("POST", "/mcp", {})

    async def session():
        async with connected(served, way) as client:
            assert (client.protocol_version == "2026-07-28") == ("legacy" not in way)
            assert "memory_search" in client.instructions
            listed = [tool.name for tool in (await client.list_tools()).tools]
            assert {"memory_search", "memory_sync"} <= set(listed) and "memory_reindex" not in listed
            assert (await call(client, "write", path=path, content="図 ash", tags='["a","b"]'))["action"] == "created"
            assert (await call(client, "search", query="ash", folder=f"/mcp/{way}"))["results"][0]["path"] == path
            assert (await call(client, "read", path=path))["tags"] == ["a", "b"]
            assert (await call(client, "read", path="/absent"))["error"]["code"] == "NOT_FOUND"
            assert "pth" in (await call(client, "read", pth=path))["error"]["message"]
            assert (await call(client, "reindex"))["error"]["code"] == "FORBIDDEN"
            page = await client.list_resources()
            uris = [resource.uri for resource in page.resources]
            while page.next_cursor:
                page = await client.list_resources(cursor=page.next_cursor)
                uris += [resource.uri for resource in page.resources]
            [uri] = [uri for uri in uris if f"/mcp/{way}/" in uri]
            assert (await client.read_resource(uri)).contents[0].text == "図 ash"
            assert "memory_read" in (await client.read_resource(uris[0])).contents[0].text
            assert (await client.list_resource_templates()).resource_templates
            with pytest.raises(MCPError):
                await client.read_resource("vault://note/absent")

    asyncio.run(session())


@pytest.mark.parametrize("way", ["stdio", "http", "sse-legacy"])
def test_read_only_and_toolsets_bind_per_connection(served, way):
    async def session():
        async with connected(served, way, read_only=True) as reader, connected(served, way, toolsets="team") as other:
            listed = {tool.name for tool in (await reader.list_tools()).tools}
            assert ("memory_read" in listed, "memory_write" in listed) == (True, False)
            assert "stats" in await call(reader, "index")
            assert "memory_read" not in {tool.name for tool in (await other.list_tools()).tools}
            for client in (reader, other):
                assert (await call(client, "write", path="/denied", content="x"))["error"]["code"] == "FORBIDDEN"

    asyncio.run(session())


def test_long_results_are_cut_with_a_way_to_continue(served):
    body = "".join(f'## Part {number}\n{"図 é " * 200}"\n' for number in range(200)) + "x" * 90_000
    served.client.write("/long/note", body)
    served.client.write("/long/title", "x", title="t" * 100_000)

    async def session():
        async with connected(served, "stdio") as client:
            pages = [await call(client, "read", path="/long/note")]
            assert (pages[0]["truncated"], "version" in pages[0]) == (True, False)
            assert pages[0]["outline"][1] == {"level": 2, "text": "Part 1", "line": 3}
            while "nextLine" in pages[-1]:
                place = {"startLine": pages[-1]["nextLine"], "startColumn": pages[-1].get("nextColumn", 0)}
                pages.append(await call(client, "read", path="/long/note", **place))
            assert "".join(page["content"] for page in pages) == body
            assert (await call(client, "write", path="/long/note", content="x"))["error"]["code"] == "CONFLICT"
            assert (await call(client, "history", path="/long/note", diffTo=1))["truncated"]
            assert (await call(client, "index", folder="/long"))["stats"]["totalDocuments"] == 2

    asyncio.run(session())
    assert served.client.read("/long/note")["content"] == body
    for path in ("/long/note", "/long/title"):
        served.client.delete(path)


def test_schemas_are_flat_typed_and_small():
    listed = tools(toolsets_in("notes,memory"), read_only=False)
    assert len(text := json.dumps(listed)) < 28_000
    assert not any(word in text for word in ("$ref", "anyOf", "oneOf", "allOf"))
    for schema in (tool["inputSchema"] for tool in listed):
        for name, field in schema["properties"].items():
            assert field["description"].lower() != to_snake(name).replace("_", " ")
            assert all(part["description"] for part in field.get("items", {}).get("properties", {}).values())
            assert field["type"] != "array" or name in ("relations", "steps") or field["items"] == {"type": "string"}


@pytest.mark.parametrize("way", ["stdio", "http"])
def test_a_rare_argument_is_listed_on_request_and_always_taken(served, way):
    served.client.write("/rare/note", "ochre")

    async def session():
        for toolsets, is_listed in (("notes", False), ("advanced", True)):
            async with connected(served, way, toolsets=toolsets) as client:
                (search,) = (tool for tool in (await client.list_tools()).tools if tool.name == "memory_search")
                assert ("explain" in search.input_schema["properties"]) == is_listed
                assert ("additionalProperties" in search.input_schema) == is_listed
                assert (await call(client, "search", query="ochre", explain=True))["results"][0]["explanation"]

    asyncio.run(session())
    assert all(set(row["rare"]) <= row["arguments"]["properties"].keys() for row in operations().values())


def test_the_server_two_agents_and_the_cli_append_at_once(served):
    append = {"path": "/together", "mergeStrategy": "append"}

    async def session():
        async with connected(served, "stdio") as first, connected(served, "stdio-legacy") as second:
            ways = [
                lambda line: call(first, "write", content=line, **append),
                lambda line: call(second, "write", content=line, **append),
                lambda line: asyncio.to_thread(
                    served.request, "PUT", "/api/documents/together", {**append, "content": line}
                ),
                lambda line: asyncio.to_thread(
                    served.cli, "write", "/together", "--merge-strategy", "append", stdin=line
                ),
            ]
            await asyncio.gather(*(ways[number % 4](f"voice{number}") for number in range(10)))
            assert {(await call(client, "status"))["pid"] for client in (first, second)} == {served.process.pid}

    asyncio.run(session())
    assert sorted(served.client.read("/together")["content"].split()) == [f"voice{number}" for number in range(10)]
    assert eventually(lambda: served.client.search("voice0 voice9")["total"]) == 1
