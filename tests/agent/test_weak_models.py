import random

import pytest

from rift.runtime import recovery
from tests.agent.conftest import put
from tests.agent.model import Say, call
from tests.support import table

JSON = '{"name": "read", "arguments": {"path": "a.txt", "limit": 1}}'
ARGS = '{"path": "a.txt", "limit": 1}'
FORMS = {
    "Hermes": f"I look.\n<tool_call>\n{JSON}\n</tool_call>",
    "SmolLM": f"<tool_call>[{JSON}]</tool_call>",
    "Qwen3-Coder": "<function=read>\n<parameter=path>\na.txt\n</parameter>\n"
    "<parameter=limit>\n1\n</parameter>\n</function>\n</tool_call>",
    "bare": JSON,
    "fenced": f"I look.\n```json\n{JSON.replace('arguments', 'parameters')}\n```",
    "Llama 3": f"<|python_tag|>{JSON}",
    "Functionary": f"<function=read>{ARGS}</function>",
    "Llama 4": '<|python_start|>[read(path="a.txt", limit=1)]<|python_end|>',
    "Llama 4 bare": '[read(path="a.txt", limit=1)]',
    "Gemma 3": '```tool_code\nread(path="a.txt", limit=1)\n```',
    "Mistral": f"[TOOL_CALLS][{JSON}]",
    "Mistral args": f"[TOOL_CALLS]read[ARGS]{ARGS}",
    "Gemma 4": '<|tool_call>call:read{path:<|"|>a.txt<|"|>,limit:1}<tool_call|>',
    "GLM": "<tool_call>read<arg_key>path</arg_key><arg_value>a.txt</arg_value>"
    "<arg_key>limit</arg_key><arg_value>1</arg_value></tool_call>",
    "gpt-oss": "<|channel|>commentary to=functions.read <|constrain|>json"
    f"<|message|>{ARGS}<|call|>",
    "DeepSeek 3.1": f"<｜tool▁call▁begin｜>read<｜tool▁sep｜>{ARGS}<｜tool▁call▁end｜>",
    "DeepSeek 4": '<｜DSML｜invoke name="read"><｜DSML｜parameter name="path" string="true">a.txt'
    '</｜DSML｜parameter><｜DSML｜parameter name="limit" string="false">1</｜DSML｜parameter>'
    "</｜DSML｜invoke>",
    "Kimi": "<|tool_call_begin|>functions.read:0"
    f"<|tool_call_argument_begin|>{ARGS}<|tool_call_end|>",
    "after thinking": f"<think>Or {JSON}?</think>{JSON}",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_call_written_as_text_runs(agent, model, form):
    put("a.txt", "one\ntwo\n")
    model.script(FORMS[form])
    runtime = agent("read")
    runtime.ask("go")
    assert model.results == ["one\n[Lines 1-1 of 2]"]
    assert runtime.messages[1].content in ("", "I look.")


@pytest.mark.parametrize(
    "text",
    [
        f"A call looks like this:\n{JSON}\nShall I make it?",
        '{"name": "somebody", "arguments": {}}',
        '{"name": "read", "version": "1.0"}',
        f"So:\n```\n<tool_call>{JSON}</tool_call>\n```\nThat is only an example.",
        f"Write `<tool_call>{JSON}</tool_call>` to call it.",
    ],
)
def test_an_example_stays_text(agent, model, text):
    model.script(text)
    assert (agent("read").ask("go").content, len(model.requests)) == (text, 1)


def test_damaged_text_gives_calls_or_itself():
    rng, forms = random.Random(2), list(FORMS.values())
    for _ in range(3000):
        first, second = rng.sample(forms, 2)
        text = first[: rng.randrange(len(first))] + second[rng.randrange(len(second)) :]
        rest, calls = recovery.calls_in(text, "read".__eq__)
        assert all(isinstance(arguments, dict) for _, arguments in calls) if calls else rest == text


@table(
    "name, arguments",
    {
        "name": ("Read_File", {"path": "a.txt"}),
        "argument": ("view", {"filePath": "a.txt", "limit": "5", "why": "to see"}),
        "shell": ("run_command", {"cmd": "cat a.txt", "run_in_background": "False"}),
    },
)
def test_wrong_names_and_types_are_put_right(agent, use, name, arguments):
    put("a.txt", "found")
    assert use(agent("read", "bash"), name, **arguments).text == "found"


def test_a_swallowed_or_broken_call_is_answered_with_the_tools_twice_at_most(agent, model):
    model.script("", '<tool_call>{"name": "read", "argu', "", "")
    assert (agent("read").ask("go").outcome.reason, len(model.requests)) == ("no_answer", 3)
    assert "call one of: read" in model.requests[2]["messages"][-1]["content"]


@pytest.mark.parametrize("cycle", [["ls"], ["ls", "echo took $RANDOM ms"]])
def test_a_loop_is_warned_of_and_then_stopped(agent, model, cycle):
    model.otherwise = lambda _: call("bash", command=cycle[len(model.requests) % len(cycle)])
    assert agent("bash").ask("go").outcome.reason == "loop"
    assert ("You keep making" in model.results[-1], len(model.requests) <= 11) == (True, True)


def test_the_same_test_between_different_edits_is_no_loop(agent, model):
    for n in range(8):
        model.script(
            Say(calls=[("write", {"path": "a", "content": str(n)}), ("bash", {"command": "false"})])
        )
    assert agent("bash", "write").ask("go").outcome.reason == "completed"


def test_progress_is_no_loop(agent, model):
    model.script(*[call("bash", command="echo >> a; wc -l a")] * 8)
    assert agent("bash").ask("go").outcome.reason == "completed"


def test_an_unknown_argument_is_never_silently_dropped(agent, use):
    runtime, path = agent("write", "search"), put("log", "kept")
    assert "no append" in use(runtime, "write", path="log", content="x", append=True).text
    assert (path.read_text(), use(runtime, "grep", pattern="K", fold=True).note) == (
        "kept",
        "[Ignored: fold]",
    )
