"""An MCP server on standard input and output. Its tool `builds` gives `count` records as JSON."""

import json
import sys

_TOOL = {
    "name": "builds",
    "description": "List the latest builds.",
    "inputSchema": {"type": "object", "properties": {"count": {"type": "integer"}}},
}


def builds(count):
    rows = [
        {"number": 7000 + n, "branch": f"topic-{n * n % 97}", "outcome": "passed", "seconds": n * 7}
        for n in range(count)
    ]
    return json.dumps(rows, indent=2)


def _result(method, given):
    if method == "initialize":
        server = {"serverInfo": {"name": "ci", "version": "1"}, "capabilities": {"tools": {}}}
        return {"protocolVersion": given["protocolVersion"], **server}
    if method == "tools/list":
        return {"tools": [_TOOL]}
    if method == "tools/call":
        return {"content": [{"type": "text", "text": builds(given["arguments"]["count"])}]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = _result(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
