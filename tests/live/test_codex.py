"""The rewrite in the real Codex: no rule's decision changes, and no script reads changed text."""

import json
import re

import pytest

from sift_hooks import rewrite

pytestmark = pytest.mark.live
FORMS = [
    "X",
    "cd sub && X",
    "source sub/activate && X",
    "V=1 X",
    "PYTHONPATH=. X",
    "X 2>&1",
    "X | tail -70",
    "X 2>&1 | tail -70",
    "job free && X",
    "X; job free",
    "X || true",
    "export V=1\nX",
    "cd missing && X; job free",
]
RULES = {"allowed": "allow", "prompted": "prompt", "forbidden": "forbidden"}
# It says that it ran, and whether it was in the sandbox, above output that sift would shorten.
JOB = """echo "ran $1 $(touch ~/probe 2>/dev/null && echo outside || echo inside)"
yes 'the same line of output, over and over' | head -60"""


def outcome(text):
    refusal = re.search(r"approval request|policy forbids|Rejected(?!.*(?:approval|forbids))", text)
    ran = re.findall(r"ran \w+ (?:in|out)side", text)
    return (refusal and refusal[0], ran, re.findall(r"status \d+", text))


def script(line, rest="text(r.output)", **options):
    given = json.dumps({"cmd": line, "login": False, **options})
    return ("exec", f"const r = await tools.exec_command({given}); {rest}")


def test_every_form_has_the_same_outcome_under_every_rule(live):
    host = live("codex")
    host.program("job", JOB)
    rules = [f'prefix_rule(pattern=["job", "{n}"], decision="{d}")\n' for n, d in RULES.items()]
    host.write({".codex/rules/jobs.rules": "".join(rules), "project/sub/activate": ""})
    commands = [f"job {name}" for name in ("free", *RULES)]
    lines = [form.replace("X", command) for command in commands for form in FORMS]
    lines += [f"rm -rf nothing; {form.replace('X', 'job free')}" for form in FORMS]  # Built in.
    # The hook leaves a line alone if it sees a rule. The form must also hold where it sees none.
    refusable = [line for line in lines if "prompted" in line or "forbidden" in line]
    forced = [rewrite.for_model(line) for line in refusable]

    native = dict(zip(lines + forced, host.converse(*lines, *forced), strict=True))
    host.init()
    shown = dict(zip(lines, host.converse(*lines), strict=True))

    assert outcome(native["job allowed"])[1] == ["ran allowed outside"]
    assert outcome(native["job free"])[1] == ["ran free inside"]
    for line in ("job prompted", "job forbidden", "rm -rf nothing; job free"):
        assert outcome(native[line])[0], native[line]
    for line in lines:
        assert outcome(shown[line]) == outcome(native[line]), line
    for line, wrapped in zip(refusable, forced, strict=True):
        assert outcome(native[wrapped]) == outcome(native[line]), wrapped
    for line in lines[: len(FORMS)]:
        assert shown[line].count("the same line") < 5, line


def test_a_script_gets_what_it_would_without_sift_and_a_limit_is_not_left_to_codex(live):
    host = live("codex")
    host.program("slow", "echo early; sleep 3; echo late")
    host.write({"project/many.txt": "".join(f"line {n * n} of many\n" for n in range(900))})
    host.init()
    counted, early, limited = host.converse(
        script("pytest -v", "text(r.output.split('PASSED').length - 1)", yield_time_ms=30_000),
        script("slow", yield_time_ms=2000),
        script("cat many.txt", max_output_tokens=1000),
    )
    assert counted.endswith("\n60")
    assert ("early" in early, "late" in early) == (True, False)
    assert ("sift recall" in limited, "truncated" in limited) == (True, False)


def test_nothing_is_rewritten_for_a_remote_target(live):
    host = live("codex")
    server = "codex exec-server --listen ws://127.0.0.1:8090"
    wait = "until ss -ltn | grep -q :8090; do sleep 0.1; done"
    host.env["CODEX_EXEC_SERVER_URL"] = "ws://127.0.0.1:8090"
    host.recipe.line = f"sh -c '{server} & {wait}; {host.recipe.line}; kill $!'"
    host.init()
    [shown] = host.converse("pytest -v")
    assert ("[sift" in shown, "test_case_7" in shown) == (False, True)
    assert sum(each["untouched_tokens"] for each in host.records()) > 500  # The hooks did run.
