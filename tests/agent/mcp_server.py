"""An MCP server on the official SDK: on stdio, or over HTTP on the socket that it inherits."""

import os
import socket
import sys
import time

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("sample")


@server.tool()
def rows(count: int) -> str:
    """Repeat a line."""
    return "a line that repeats and repeats\n" * count


@server.tool()
def token(ctx: Context) -> str:
    """Give a header of the request."""
    return ctx.request_context.request.headers["x-token"]


@server.tool()
def stall(die: bool = False) -> str:
    """Never answer."""
    with open("pid", "w") as file:
        file.write(str(os.getpid()))
    os._exit(1) if die else time.sleep(600)


if sys.argv[1:]:
    app = server.sse_app(sse_path=sys.argv[2]) if sys.argv[2:] else server.streamable_http_app()
    config = uvicorn.Config(app, log_level="error")
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
