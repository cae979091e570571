import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reloop.method.chat import Reply
from reloop.method.replies import NoProgram, find_list, find_object, find_program

CODE = "import gurobipy as gp\n\nm = gp.Model()\nfor _ in range(2):\n    m.addVar()\nm.optimize()\n"
DRAFT = CODE.replace("2", "7")
INDENTED = "".join(f"   {line}" for line in CODE.splitlines(keepends=True))


@pytest.mark.parametrize(
    "text",
    [
        f"```python\n{CODE}```",
        f"```Python \n{CODE}```".replace("\n", "\r\n"),
        f"The code: ```py\n{CODE.rstrip()}```",
        f"```\n{CODE}```",
        f"~~~python\n{CODE}~~~",
        f"````python\n{CODE}````",
        f"1. Code:\n   ```python\n{INDENTED}   ```",
        f"```python\n{CODE}",
        f"```\nmin x\n```\n```python\n{CODE}```\nOutput:\n```\nobjective: 3\n```",
        f"```bash\npip install gurobipy\n```\n```python\n{CODE}```",
        f"```python\n{DRAFT}```\nThat was wrong.\n```python\n{CODE}```",
        f"```python\n{CODE}```\nNote this line:\n```python\nm.optimize()\n```",
        f"<think>```python\n{DRAFT}```</think>\n```python\n{CODE}```",
        f"a template opened the thought ```python\n{DRAFT}```</think>\n{CODE}",
        f"<model>min x</model>\n<python>\n{CODE}</python>",
        f"<python>```python\n{CODE}```</python>",
        f"```python\n{DRAFT}```\n<python>\n{CODE}</python>",
        CODE,
        f"Here is the program.\n\n{CODE}\nIt adds two variables, as asked.",
    ],
)
def test_the_program_is_found(text):
    assert find_program(Reply(text)) == CODE


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(f"```python\n{CODE}```", "length"), "truncated"),
        (Reply(f"<think>```python\n{CODE}```"), "truncated"),
        (Reply(f"<think>```python\n{CODE}```</think>The answer is 3."), "no_code"),
        (Reply("```\nx + y <= 4\n```"), "no_code"),
        (Reply("```python\n```"), "no_code"),
        (Reply(""), "no_code"),
        (Reply("", "refusal"), "refusal"),
        (Reply("", "context_overflow"), "context_overflow"),
    ],
)
def test_a_reply_without_a_program_says_why(reply, status):
    assert find_program(reply).status == status


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('```json\n{"a": {"b": 1}}\n```', {"a": {"b": 1}}),
        ('The set {1, 2} gives:\n{"a": 1}\nDone.', {"a": 1}),
        ('<think>{"a": 2}</think> {"a": 1}', {"a": 1}),
        ('<think>{"a": 1}', None),
        ('{"a":\n{"b": 1}, "c": 1/3}', None),
        ('{"a": {"b": 1}, "c": ', None),
        ("[1, 2]", None),
        ("{}", None),
        ('{"a": ' * 40 + "1" + "}" * 40, None),
        ('{"a": ' * 100_000, None),
    ],
    ids=range(10),
)
def test_an_extraction_is_a_whole_object_or_nothing(text, found):
    assert find_object(Reply(text)) == found


@pytest.mark.parametrize("text", ['[{"path": "a"}]', '{"constraints": [{"path": "a"}]}', '{"path": "a"}'])
def test_a_list_may_be_wrapped(text):
    assert find_list(Reply(f"```json\n{text}\n```")) == [{"path": "a"}]


PIECES = [
    "```",
    "```python",
    "```json",
    "~~~",
    "<think>",
    "</think>",
    "<python>",
    "</python>",
    "\n",
    "\r\n",
    CODE,
]
NOISE = st.lists(st.sampled_from([*PIECES, "{", "}", "[", '"', "\0"]) | st.text(max_size=8), max_size=14).map(
    "".join
)


@given(NOISE)
def test_no_reply_breaks_the_parser(text):
    program = find_program(Reply(text))
    assert isinstance(program, NoProgram) or program.strip()
    assert isinstance(find_object(Reply(text)), dict | None)
    assert isinstance(find_list(Reply(text)), list | None)


@given(NOISE, st.dictionaries(st.text("ab é"), st.integers(), min_size=1))
def test_nothing_in_the_thinking_matters(thinking, data):
    assert find_program(Reply(f"<think>{thinking}</think>\n```python\n{CODE}```")) == CODE
    assert find_object(Reply(f"<think>{thinking}</think>\n```json\n{json.dumps(data)}\n```")) == data
