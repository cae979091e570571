"""Where settings come from: `key=value` arguments and YAML files. Both become one flat `Settings`."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from reloop.config.values import masked, split, unmasked
from reloop.errors import InputError
from reloop.inputs import MAX_CONFIG, is_file, nearest, parse_json, read_text
from reloop.paths import shipped
from reloop.terminal import notice

Settings = dict[str, Any]
"""Values by dotted key. It is flat because `model` is both a choice and a group, and names contain dots."""

_GROUPS = ("model", "benchmark", "ablation")
_SHORT_KEYS = {
    "sandbox": "sandbox.kind",
    "solver": "sandbox.solver",
    "l2": "method.l2",
    "convention": "method.convention",
}
# These values are passed on to a server or an engine, so they have no type to go by.
_UNTYPED = re.compile(r"(^|\.)(extra_body|vllm\.engine)(\.|$)")


def parse_arguments(arguments: Sequence[str]) -> Settings:
    settings: Settings = {}
    for argument in arguments:
        key, equals, text = (part.strip() for part in argument.partition("="))
        if not key or not equals:
            raise InputError(
                f"{argument!r:.80} is not key=value. Put no space around = or after a comma, "
                "and quote a value that contains one."
            )
        if not text:
            # Most often an unset shell variable, and `ids=` must not come to mean everything.
            raise InputError(f"{key}= has no value")
        key = _SHORT_KEYS.get(key, key)
        value = _json_or_text(key, text) if _UNTYPED.search(key) else text
        if settings.pop(key, value) != value:
            notice(f"{key} is given twice; the last one counts.")
        settings[key] = value
    return settings


def _json_or_text(key: str, text: str) -> Any:
    try:
        return parse_json(text.lower() if text.lower() in ("true", "false") else text, key)
    except InputError:
        if text.startswith(("{", "[")):
            raise
        return text


def read_yaml(path: Path, short_keys: bool = False) -> Settings:
    text = read_text(path, MAX_CONFIG)
    try:
        as_written = yaml.load(text, yaml.BaseLoader)
        if not isinstance(as_written, dict):
            raise InputError(f"{path} must hold lines of `key: value`")
        loaded = unmasked(OmegaConf.create(masked(text)))
    except (yaml.YAMLError, OmegaConfBaseException, ValueError, RecursionError) as error:
        cause = str(error).replace('in "<unicode string>", ', "at ")
        raise InputError(f"{path} is not valid YAML: {cause}") from None
    if loaded.get("ids") is not None:
        loaded["ids"] = as_written.get("ids", loaded["ids"])  # YAML would read 010 as 8
    settings: Settings = {}
    for written, value in _dotted(loaded):
        key = _SHORT_KEYS.get(written, written) if short_keys else written
        if key in settings:
            raise InputError(f"{path} sets {key} twice")
        settings[key] = _with_paths(key, value, path.parent)
    return settings


def read_experiment(path: Path) -> Settings:
    """A file of command-line keys."""
    return read_yaml(path, short_keys=True)


def _dotted(nested: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in nested.items():
        key = f"{prefix}{name}"
        if isinstance(value, dict) and not _UNTYPED.search(key):
            yield from _dotted(value, f"{key}.")
        else:
            yield key, value


def _with_paths(key: str, value: Any, folder: Path) -> Any:
    """A file that a YAML file names is looked for in that file's folder first."""
    if key in (*_GROUPS, "members"):
        return [_with_paths("file", part, folder) for part in split(key, value)]
    if isinstance(value, str) and (key.rpartition(".")[2] == "agent" or value.startswith("agent:")):
        place, _, name = value.removeprefix("agent:").rpartition(":")
        prefix = "agent:" if value.startswith("agent:") else ""
        return f"{prefix}{folder / place}:{name}" if is_file(folder / place) else value
    names_a_file = key.rpartition(".")[2] in ("file", "template", "licence", "verifier", "llm")
    if not names_a_file or not isinstance(value, str) or _UNTYPED.search(key):
        return value
    prefix = "replay:" if value.startswith("replay:") else ""
    path = folder / value.removeprefix(prefix)
    is_folder = key.endswith("file") and not prefix and os.path.isdir(path)  # noqa: PTH112
    is_folder = is_folder and not any(shipped_file(group, value) for group in _GROUPS)
    return f"{prefix}{path}" if is_folder or (path.suffix and is_file(path)) else value


def shipped_names(group: str) -> list[str]:
    return sorted(path.stem for path in (shipped("configs") / group).glob("*.yaml"))


def shipped_file(group: str, name: str) -> Path | None:
    name = name.lower()
    return shipped("configs") / group / f"{name}.yaml" if name in shipped_names(group) else None


def is_yaml(choice: str) -> bool:
    return choice.lower().endswith((".yaml", ".yml"))


def find_config(group: str, choice: str, also: str = "") -> Path:
    """A shipped config by its name, or the user's own by its path."""
    if is_yaml(choice):
        return Path(expand_home(choice))
    if path := shipped_file(group, choice):
        return path
    raise InputError(
        f"unknown {group} {choice!r}. {nearest(choice, shipped_names(group))} Or give {also}a YAML file."
    )


def expand_home(path: str) -> str:
    """Shells leave the ~ in `replay:~/file`, and some in `out=~/folder`."""
    return str(Path(path).expanduser()) if path.startswith(("~/", "~\\")) else path


def take(settings: Settings, group: str) -> Settings:
    """Remove the keys under `group`, and return them without it."""
    found = [key for key in settings if key.startswith(f"{group}.")]
    return {key.removeprefix(f"{group}."): settings.pop(key) for key in found}
