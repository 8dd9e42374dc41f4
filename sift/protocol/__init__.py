"""The JSONL protocols: one request a line in, one flushed reply a line out."""

import json
from collections.abc import Callable, Iterable

from sift.errors import SiftError
from sift.protocol import request, v1, v2


def serve(version: int, lines: Iterable[bytes], send: Callable[[bytes], None]) -> int:
    """Answer every line. The status is 1 if any was rejected."""
    answer = v1.answer if version == 1 else v2.answer
    status = 0
    for line in lines:
        found: request.Request = {}
        try:
            found = request.parse(line)
            request.check_version(found, version)
            reply = answer(found)
        except Exception as error:  # One bad request must not end a host's only worker.
            known = isinstance(error, SiftError | OSError)
            reply = {"error": str(error) if known else f"internal error: {error!r}"}
            status = 1
        echo = f'"id":{request.spelled_id(found)},' if version > 1 else ""
        # ASCII only, so that no client's idea of a line end can split a reply.
        body = json.dumps(reply, separators=(",", ":"))[1:]
        send(f'{{"version":{version},{echo}{body}\n'.encode())
    return status
