"""The least that a client of `rift --serve` does: serve_client.py PROMPT [RIFT'S FLAGS]"""

import json
import subprocess
import sys


def main(prompt: str, *flags: str) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen(["rift", "--serve", *flags], stdin=pipe, stdout=pipe, text=True) as rift:
        assert rift.stdout

        def send(cmd: str, **fields: object) -> None:
            print(json.dumps({"cmd": cmd, **fields}), file=rift.stdin, flush=True)

        for event in map(json.loads, rift.stdout):
            match event["event"]:
                case "ready":
                    send("prompt", text=prompt)
                case "content":
                    print(event["text"], end="", flush=True)
                case "tool_start":
                    print(f"[{event['name']}]")
                case "warning":
                    print(event["text"], file=sys.stderr)
                case "ask":
                    print(event["question"], *event["detail"], event["choices"], sep="\n")
                    send("answer", id=event["id"], text=input("> "))
                case "done":
                    print()
                    return


if __name__ == "__main__":
    main(*sys.argv[1:])
