"""Time a key press in the page of `rift web`: in an empty chat, and in a long one that streams."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path
from statistics import median, quantiles

from agent_speed import MESSAGES, REPLY, RIFT, _Model
from playwright.sync_api import Browser, expect, sync_playwright

# From the key's own time until the frame that shows it has been drawn.
_WATCH = """() => {
  window.delays = [];
  addEventListener("keydown", (event) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => delays.push(performance.now() - event.timeStamp);
    channel.port2.postMessage(0);
  }), true);
}"""


def key_milliseconds(browser: Browser, env: dict[str, str], *, is_loaded: bool) -> list[float]:
    flags = ["--resume=long.jsonl", "--num-ctx=1000000"] if is_loaded else []
    argv = [RIFT, *flags, "web", "--no-open"]
    with subprocess.Popen(argv, env=env, cwd=env["HOME"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            page = browser.new_page()
            page.goto(server.stdout.readline().split()[-1].decode())
            expect(page.locator(".gauge")).to_contain_text("/", timeout=120_000)
            if is_loaded:
                page.keyboard.type("go\n")
                expect(page.locator(".reply")).to_have_count(MESSAGES // 2 + 1, timeout=120_000)
            page.wait_for_timeout(2000)
            page.evaluate(_WATCH)
            blocks = page.locator(".block").count()
            for at in range(80):
                page.keyboard.press("x")
                page.wait_for_timeout(60 + at % 7 * 10)
            assert not is_loaded or page.locator(".block").count() > blocks  # It still streams.
            delays: list[float] = page.evaluate("delays")
            page.close()
            return delays
        finally:
            server.terminate()


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as home,
        ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        rows: list[object] = [{"type": "header", "schema_version": 1, "id": "long", "model": "m"}]
        pair = [{"role": "user", "content": "And then?"}, {"role": "assistant", "content": REPLY}]
        rows += [{"type": "message", "message": each} for each in pair * (MESSAGES // 2)]
        Path(home, "long.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        env = {"HOME": home, "PATH": os.environ["PATH"], "RIFT_MODEL": "m"}
        env["RIFT_HOST"] = f"http://127.0.0.1:{server.server_port}"
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[only_loopback]
        )
        empty = key_milliseconds(browser, env, is_loaded=False)
        loaded = key_milliseconds(browser, env, is_loaded=True)
        server.shutdown()
    figures = [
        ("Median", median(loaded), median(empty)),
        ("90th percentile", quantiles(loaded, n=10)[8], quantiles(empty, n=10)[8]),
    ]
    print("| A key | Under load | Empty | Ratio, at most 2 |\n|---|---|---|---|")
    for name, ours, base in figures:
        print(f"| {name} | {ours:.1f} ms | {base:.1f} ms | {ours / base:.2f} |")
    return int(any(ours > 2 * base for _, ours, base in figures))


if __name__ == "__main__":
    raise SystemExit(main())
