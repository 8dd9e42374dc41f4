"""The file list, and the guide that leads a model which cannot use its tools."""

import importlib.util
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from rift.extensions.guide import merging
from rift.extensions.guide.project import Piece, pieces_of
from tests.agent.conftest import User, command, put
from tests.agent.model import call
from tests.support import ROOT, table

BUGGY = "import math\n\n\ndef double(n):\n    return n + 2\n\n\ndef half(n):\n    return n / 2\n"
FIXED = BUGGY.replace("n + 2", "n * 2")
TEST = "from calc import double\n\nassert double(5) == 10\n"


def code(text):
    return f"Here it is:\n```python\n{text}```\nThat should do."


def chose(**fields):
    return json.dumps(fields)


@pytest.fixture
def tiny(agent, model, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    model.weights = 3_000_000_000
    put("calc.py", BUGGY)

    def build(**settings):
        names = ("read", "write", "edit", "bash", "history", "file_list", "guide")
        return agent(*names, settings={"approve": False, **settings}, host=User())

    return build


def test_the_first_prompt_lists_the_files_that_may_be_read(agent, model):
    for name in ("a.py", "src/b.py", "secret/key", "node_modules/x.js"):
        put(name, "")
    runtime = agent("read", "file_list", settings={"permissions": {"deny": ["Read(secret/**)"]}})
    runtime.ask("one")
    runtime.ask("two")
    asked = [each["content"] for each in model.requests[1]["messages"] if each["role"] == "user"]
    assert asked == ["one\n\n[Project files: a.py, src/b.py]", "two"]


def test_a_large_project_lists_only_its_top(agent, model):
    for n in range(100):
        put(f"src/f{n}.py", "")
    agent("read", "file_list").ask("go")
    assert model.requests[0]["messages"][1]["content"] == "go\n\n[Top of the project: src/]"


def test_a_tiny_model_that_calls_tools_well_is_left_alone(tiny, model):
    edit = call("edit", path="calc.py", old_string="n + 2", new_string="n * 2")
    model.script(call("read", path="calc.py"), edit, "Fixed.")
    assert tiny().ask("Fix double").content == "Fixed."
    assert ["tools" in each for each in model.requests] == [True] * 3


def test_a_large_model_mends_its_own_slip(tiny, model):
    model.weights = 30_000_000_000
    model.script(call("read", path="src/calc.py"), call("read", path="calc.py"), "Seen.")
    assert tiny().ask("Look at double").content == "Seen."


@table(
    "slip",
    {
        "an invented path": call("read", path="src/calc.py"),
        "a blind edit": call(
            "edit", path="calc.py", old_string="n", new_string="x", replace_all=True
        ),
        "a twin of a file": call("write", path="src/calc.py", content="x = 1\n"),
        "a blind sed": call("bash", command="sed -i s/n/x/ calc.py"),
        "only talk": "Use this:\n```python\nreturn n * 2\n```",
    },
)
def test_after_a_slip_it_is_led_to_the_change(tiny, model, slip):
    fragment = "def double(n):\n    return n * 2\n"
    model.script(slip, chose(kind="edit"), chose(plan="Multiply.", file="calc.py"), code(fragment))
    runtime = tiny()
    response = runtime.ask("double is wrong. Fix it.")
    assert (response.outcome.reason, Path("calc.py").read_text()) == ("completed", FIXED)
    assert response.content == "Multiply. Changed calc.py. No test was run."
    assert "calc.py" in model.requests[2]["format"]["properties"]["file"]["enum"]
    assert not Path("src").exists()
    command(runtime, "undo")
    assert Path("calc.py").read_text() == BUGGY


def test_a_failing_test_is_run_again_until_it_passes_and_is_never_the_target(tiny, model):
    put("test_calc.py", TEST)
    plan = chose(plan="Mend it.", file="calc.py")
    model.script(chose(kind="edit"), plan, code(BUGGY.replace("n + 2", "n + 3")), plan, code(FIXED))
    response = tiny(guide={"mode": "always"}).ask("The test fails.")
    assert response.content.endswith("`python3 ./test_calc.py` passes.")
    assert model.requests[1]["format"]["properties"]["file"]["enum"] == ["calc.py"]
    assert "AssertionError" in model.requests[3]["messages"][1]["content"]


@table("words, asked", {"no reason": ("", 3), "named": (" And use.py too.", 4)})
def test_a_second_file_is_offered_only_for_a_reason(tiny, model, words, asked):
    put("use.py", "from calc import double\n")
    model.script(chose(kind="edit"), chose(plan="Mend it.", file="calc.py"), code(FIXED))
    model.script(chose(plan="Done.", file="none"))
    assert tiny(guide={"mode": "always"}).ask(f"Fix double.{words}").outcome.reason == "completed"
    assert len(model.requests) == asked


def test_a_question_is_never_offered_a_change(tiny, model):
    model.script(chose(kind="question"), "There is none.")
    assert tiny(guide={"mode": "always"}).ask("Where is setup.py?").content == "There is none."
    assert "edit" not in model.requests[0]["format"]["properties"]["kind"]["enum"]


def test_an_unchecked_fix_of_a_failing_test_is_checked(tiny, model):
    put("test_calc.py", TEST)
    edit = call("edit", path="calc.py", old_string="n + 2", new_string="n * 2")
    model.script(call("read", path="calc.py"), edit, "Fixed.", chose(kind="edit"))
    assert tiny().ask("The test fails.").content == "`python3 ./test_calc.py` passes."


def test_it_does_not_try_again_what_the_user_has_denied(tiny, model):
    edit = call("edit", path="calc.py", old_string="n + 2", new_string="n * 2")
    model.script(call("read", path="calc.py"), edit, "I may not.")
    assert tiny(permissions={"deny": ["Edit"]}).ask("Fix double").content == "I may not."


def test_a_syntax_error_is_a_slip_and_the_guide_writes_none(tiny, model):
    plan = chose(plan="Mend it.", file="one.py")
    model.script(call("write", path="one.py", content="x = {}}\n"), chose(kind="edit"), plan)
    model.script(code("x = 1\n"))
    tiny().ask("Add one.py")
    model.script(chose(kind="edit"), plan, code("x = (2\n"), code("x = 2\n"))
    tiny(guide={"mode": "always"}).ask("Set x in one.py to 2")
    assert Path("one.py").read_text() == "x = 2\n"
    assert "had a syntax error" in model.requests[-1]["messages"][-1]["content"]


def test_a_change_that_never_comes_is_a_failure(tiny, model):
    model.script(chose(kind="edit"), chose(plan="Mend it.", file="calc.py"))
    model.otherwise = code(BUGGY)
    outcome = tiny(guide={"mode": "always"}).ask("Fix double").outcome
    assert (outcome.reason, "no usable change" in outcome.detail) == ("gave_up", True)


def test_a_rename_reaches_every_file_and_only_whole_names(tiny, model):
    put("use.py", "from calc import double\n\ndoubled = double(1)\n")
    model.script(chose(kind="rename"), chose(old="double", new="twice"))
    tiny(guide={"mode": "always"}).ask("Rename double to twice")
    assert Path("use.py").read_text() == "from calc import twice\n\ndoubled = twice(1)\n"
    assert "def twice(n)" in Path("calc.py").read_text()


def test_its_calls_pass_the_gate_and_it_shows_no_guarded_file(tiny, model):
    put("double.txt", "SECRET double")
    model.script(chose(kind="edit"), chose(plan="Mend it.", file="calc.py"), code(FIXED))
    rules = {"deny": ["Edit(calc.py)", "Read(double.txt)"]}
    outcome = tiny(guide={"mode": "always"}, permissions=rules).ask("Fix double").outcome
    assert (outcome.reason, Path("calc.py").read_text()) == ("gave_up", BUGGY)
    assert "SECRET" not in str(model.requests)


def test_a_server_that_ignores_schemas_gets_the_usual_loop(tiny, model):
    model.script("I like trains.", "An answer.")
    assert tiny(guide={"mode": "always"}).ask("What is double?").content == "An answer."


@table(
    "reply, wanted",
    {
        "the whole file": (FIXED, FIXED),
        "one function": ("def double(n):\n    return n * 2\n", FIXED),
        "an elision": ("def double(n):\n    return n * 2\n\n# ... rest unchanged\n", FIXED),
        "a new function": ("def one():\n    return 1\n", f"{BUGGY}\ndef one():\n    return 1\n"),
    },
)
def test_what_a_reply_leaves_out_is_kept(reply, wanted):
    assert merging.merged(code(reply), Piece("a.py", BUGGY), BUGGY, may_remove=False) == wanted


def test_a_long_files_pieces_are_all_of_it():
    text = (ROOT / "agent/rift/runtime/turn.py").read_text("utf-8")
    pieces = pieces_of("turn.py", text)
    assert ("".join(each.text for each in pieces), len(pieces) > 5) == (text, True)


def suite_tasks():
    spec = importlib.util.spec_from_file_location("suite", ROOT / "bench/tasks/suite.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.load()


@pytest.mark.parametrize("task", suite_tasks(), ids=lambda task: task.name)
def test_each_tasks_check_fails_before_the_right_change_and_passes_after(task, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    task.create(Path())
    if task.answer:
        assert task.is_answered(Path(), task.right_answer)
        assert not task.is_answered(Path(), task.prompt)
        return
    if missing := [
        p for p in ("node", "ruby", "cc", "make") if p in task.check.split() and not shutil.which(p)
    ]:
        pytest.skip(f"needs {missing[0]}")
    assert subprocess.run(["sh", "-c", task.check], capture_output=True).returncode != 0
    task.solve(Path())
    assert subprocess.run(["sh", "-c", task.check], capture_output=True).returncode == 0
