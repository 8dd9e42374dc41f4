"""A whole host for rift, in plain lines: python examples/host.py

Type a prompt or a /command. A number answers a request, and Ctrl+C cancels a turn.
"""

import sys

import rift
from rift import events, updates
from rift.extensions.common.text import inert
from rift.session import why_stopped


def show(text: str, end: str = "\n") -> None:
    print(inert(text), end=end, flush=True)  # A model's text must not drive the terminal.


def render(event: events.Event) -> None:
    match event:
        case updates.Snapshot(status=status, history=history):
            show(f"== {status.model}, conversation {status.id}")
            for past in history:
                render(events.TextDelta(past.content) if type(past) is events.TextDone else past)
        case updates.Started(work) if work.text:
            show(f"> {work.text}")
        case events.TextDelta(content):
            show(content, end="")
        case events.AfterToolCall(tool=tool, result=result):
            show(f"[{tool}: {result.error_type or 'ok'}]")
        case events.CommandOutput(text=text) | events.Notify(message=text):
            show(text)
        case events.TurnEnd():
            show(f"\n{why_stopped(event) or ''}")
        case updates.RequestOpened(request):
            show(f"{request.detail}\n{request.question}")
            for number, option in enumerate(request.options, 1):
                show(f"  {number}. {option.text}")


def take(session: rift.Session, line: str) -> None:
    """Answer the open request with a line, or else submit it."""
    requests = session.snapshot().requests
    if not requests:
        session.submit(line)
    elif line.isdecimal() and requests[0].options:
        session.answer(requests[0].id, int(line) - 1)
    else:
        session.answer(requests[0].id, text=line)


def main() -> None:
    with rift.Session(defer_trust=True) as session:
        session.subscribe(render)
        session.open()
        while True:
            try:
                if not (line := sys.stdin.readline()):
                    break
                take(session, line.strip())
            except KeyboardInterrupt:
                session.cancel()
            except rift.RiftError as error:
                show(str(error))


if __name__ == "__main__":
    main()
