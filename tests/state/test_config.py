import json
import os

import pytest

from sift import state
from tests.support import REPEATS, posix, python, table

RAW = REPEATS.encode()
LOUD = python(f"out({RAW!r}); sys.exit(4)")


def test_create_writes_the_defaults_once(sift):
    defaults = sift.json("config")
    assert not sift.config.exists()
    assert sift.json("config", "--create") == json.loads(sift.config.read_text()) == defaults
    assert (defaults["version"], defaults["hold_seconds"], defaults["enabled"]) == (1, 45, True)
    sift.configure(enabled=False)
    assert sift.json("config", "--create") == defaults | {"enabled": False}


@table(
    "data",
    {
        "a BOM and CRLF": b'\xef\xbb\xbf\r\n{\r\n"enabled": false\r\n}\r\n\r\n',
        "UTF-16": '{"enabled": false}'.encode("utf-16"),
        "another case": b'{"Enabled": false, "semantic_selection": {"MODE": "Off"}}',
    },
)
def test_a_file_as_people_save_it(sift, data):
    sift.configure(enabled=False)
    clean = sift.json("config")
    sift.config.write_bytes(data)
    assert sift.json("config") == clean


@table(
    ("data", "cause"),
    {
        "syntax": (b'{\n"enabled": true,\n}', "line"),
        "a list": (b"[]", "object"),
        "a type": (b'{"enabled": "no"}', '"enabled" must be true or false'),
        "a cap of zero": (b'{"originals_max_days": 0}', "positive"),
        "an unknown reader": (b'{"reader": "tiny"}', '"default" or "small"'),
        "not a number": (b'{"hold_seconds": NaN}', "hold_seconds"),
        "a nested value": (b'{"semantic_selection": {"mode": "on"}}', "semantic_selection.mode"),
        "twice": (b'{"enabled": true, "ENABLED": false}', "twice"),
        "a newer version": (b'{"version": 2}', "newer"),
        "not text": (b'{"a": "\xe9"}', "decode"),
        "deep": (b"[" * 100_000, "deeply"),
        "huge": (b" " * 2_000_000, "1 MiB"),
    },
)
def test_a_broken_file_is_named_and_breaks_no_command(sift, data, cause):
    sift.configure()
    sift.config.write_bytes(data)
    done = sift("config")
    assert (done.returncode, done.stdout) == (1, b"")
    [message] = done.stderr.decode().splitlines()
    assert str(sift.config) in message
    assert cause in message
    done = sift("run", "--capture", *LOUD)
    assert (done.returncode, done.stdout, done.stderr) == (4, RAW, b"")
    assert str(sift.config) in sift("gain").stderr.decode()


def test_an_unknown_key_is_named_but_leaves_sift_working(sift):
    sift.configure(keep_original=True)
    assert b'"keep_original" (did you mean "keep_originals"?)' in sift("config").stderr
    assert sift("run", "--capture", *LOUD).stdout != RAW


@posix
@pytest.mark.parametrize("settings", [{"enabled": False}, {"exclude_commands": ["tool"]}])
def test_run_can_be_turned_off_while_compact_still_works(sift, settings):
    sift.configure(**settings)
    env = sift.stub("tool", "cat")
    assert sift("run", "--capture", "tool", input=RAW, env=env).stdout == RAW
    assert sift("compact", input=RAW).stdout != RAW


@posix
def test_directories(monkeypatch):
    monkeypatch.delenv("SIFT_CONFIG_DIR")
    monkeypatch.delenv("SIFT_STATE_DIR")
    home = os.environ["HOME"]
    monkeypatch.setenv("XDG_STATE_HOME", "relative")
    assert state.config_dir() == f"{home}/.config/sift"
    assert state.state_dir() == f"{home}/.local/state/sift"
    monkeypatch.setenv("XDG_CONFIG_HOME", "/c")
    monkeypatch.setenv("XDG_STATE_HOME", "/s")
    assert (state.config_dir(), state.state_dir()) == ("/c/sift", "/s/sift")
