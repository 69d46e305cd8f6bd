"""The relay, line by line."""

import json

from tests.processes import cli


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


def answers(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_first_start_prints_only_json_rpc_and_exits_at_the_end_of_input(root):
    lines = request(1, "initialize", protocolVersion="2025-06-18", clientInfo={"name": "potter"})
    lines += '{"jsonrpc":"2.0","method":"notifications/initialized"}\n\n'
    lines += request(2, "tools/call", name="memory_write", arguments={"path": "/a", "content": "x"})
    hello, written = answers(cli("mcp", "--vault", root, stdin=lines))
    assert (hello["result"]["protocolVersion"], written["result"]["isError"]) == ("2025-06-18", False)
    assert json.loads(cli("read", "/a", "--json", "--vault", root).stdout)["source"] == "potter"


def test_faulty_lines_get_errors_and_stop_nothing(served):
    lines = b'not json\n\xff\n3\n{"id":4,"method":"ping","params":[1]}\n' + request(5, "nothing").encode()
    lines += f"[{request(6, 'ping').strip()}]\n{request(7, 'ping')}".encode()
    found = answers(served.cli("mcp", stdin=lines))
    codes = sorted(answer["error"]["code"] for answer in found if "error" in answer)
    assert codes == [-32700, -32700, -32602, -32601, -32600]
    assert [{"jsonrpc": "2.0", "id": 6, "result": {}}] in found
    assert {"jsonrpc": "2.0", "id": 7, "result": {}} in found


def test_an_unknown_toolset_is_named(served):
    done = served.cli("mcp", "--tools", "nots")
    assert (done.returncode, done.stdout, "'nots'" in done.stderr) == (1, "", True)
