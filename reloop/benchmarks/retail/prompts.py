"""Our statement of an instance: every convention that its label relies on, and no formulation."""

import json
from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

from reloop.benchmarks.retail.mechanisms import Data, switched_on


@cache
def _template() -> Template:
    source = files(__package__).joinpath("prompt.jinja").read_text(encoding="utf-8")
    return Environment(trim_blocks=True, undefined=StrictUndefined).from_string(source)


def statement(story: str, data: Data, *, embedded: bool) -> str:
    """With the instance as JSON if `embedded`, else with its shape alone."""
    on = {mechanism.name for mechanism in switched_on(data)}
    return _template().render(story=story, on=on, instance=_as_json(data) if embedded else None).strip()


def _as_json(data: Data) -> str:
    """A field a line, since a number a line would multiply the tokens."""
    fields = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in data.items())
    return f"{{\n{fields}\n}}"
