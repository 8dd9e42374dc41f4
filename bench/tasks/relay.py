"""Carries a confined agent's requests to the model server, and counts their tokens.

As a program, this is the other end: `relay.py SOCKET COMMAND...` runs the command, and passes
what it sends to PORT on to the socket.
"""

import json
import re
import socket
import subprocess
import sys
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer
from urllib.parse import urlsplit

PORT = 18080  # Inside the sandbox, whose loopback is its own.
_READ = re.compile(rb'"(?:prompt_eval_count|prompt_tokens)": ?(\d+)')
_WRITTEN = re.compile(rb'"(?:eval_count|completion_tokens)": ?(\d+)')
# The agent may talk to the model, and may not pull, copy or delete one.
_ALLOWED = re.compile(r"/api/(chat|show|tags)|/v1/(models|chat/completions|responses)")


class Relay(ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path: str, server_url: str) -> None:
        super().__init__(path, _Handler)
        self.target = urlsplit(server_url)
        self.exchanges: list[dict[str, object]] = []
        self.tokens_read = 0
        self.tokens_written = 0

    def note(self, request: bytes, reply: bytes) -> None:
        self.exchanges.append(
            {"request": json.loads(request), "reply": reply.decode(errors="replace")}
        )
        self.tokens_read += max(map(int, _READ.findall(reply)), default=0)
        self.tokens_written += max(map(int, _WRITTEN.findall(reply)), default=0)


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        if not _ALLOWED.fullmatch(self.path):
            self.send_error(404)
            return
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        target = self.server.target
        connect = HTTPSConnection if target.scheme == "https" else HTTPConnection
        reply = bytearray()
        with closing(connect(target.netloc)) as upstream, suppress(OSError, HTTPException):
            headers = {"Content-Type": "application/json"}
            upstream.request(self.command, target.path + self.path, request or None, headers)
            response = upstream.getresponse()
            self.send_response(response.status)
            self.send_header("Content-Type", response.getheader("Content-Type", "text/plain"))
            self.end_headers()
            while chunk := response.read1():
                reply += chunk
                self.wfile.write(chunk)
        if request and self.path != "/api/show":
            self.server.note(request, bytes(reply))

    do_GET = do_POST

    def log_message(self, format: str, *args: object) -> None:
        pass


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _forward(listener: socket.socket, path: str) -> None:
    while True:
        inside, _ = listener.accept()
        outside = socket.socket(socket.AF_UNIX)
        outside.connect(path)
        for ends in ((inside, outside), (outside, inside)):
            threading.Thread(target=_copy, args=ends, daemon=True).start()


if __name__ == "__main__":
    listening = socket.create_server(("127.0.0.1", PORT))
    threading.Thread(target=_forward, args=(listening, sys.argv[1]), daemon=True).start()
    sys.exit(subprocess.run(sys.argv[2:]).returncode)
