"""Where settings come from: `key=value` arguments and YAML files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from reloop.config.values import Argument, split
from reloop.errors import InputError
from reloop.inputs import MAX_CONFIG, is_file, nearest, read_text
from reloop.paths import shipped
from reloop.terminal import notice

Settings = dict[str, Any]

_SHORT_KEYS = {"sandbox": "sandbox.kind", "solver": "sandbox.solver", "l2": "method.l2"}
_GROUPS = ("model", "verifier", "benchmark", "method", "sandbox", "budget")


def parse_arguments(arguments: Sequence[str]) -> Settings:
    settings: Settings = {}
    for argument in arguments:
        key, equals, value = (part.strip() for part in argument.partition("="))
        if not key or not equals:
            raise InputError(
                f"{argument!r:.80} is not key=value. Put no space around = or after a comma, "
                "and quote a value that contains one."
            )
        if not value:
            # Most often an unset shell variable, and `ids=` must not come to mean everything.
            raise InputError(f"{key}= has no value")
        key = _SHORT_KEYS.get(key, key)
        if settings.pop(key, value) != value:
            notice(f"{key} is given twice; the last one counts.")
        settings[key] = Argument(value)
    return settings


def read_yaml(path: Path) -> Settings:
    """Never resolved: `${...}` is text, so a config cannot copy a key from the environment into results."""
    text = read_text(path, MAX_CONFIG)
    try:
        as_written = yaml.load(text, yaml.BaseLoader)
        if not isinstance(as_written, dict):
            raise InputError(f"{path} must hold lines of `key: value`")
        loaded = OmegaConf.to_container(OmegaConf.create(text), resolve=False)
    except (yaml.YAMLError, OmegaConfBaseException, ValueError, RecursionError) as error:
        cause = str(error).replace('in "<unicode string>", ', "at ")
        raise InputError(f"{path} is not valid YAML: {cause}") from None
    assert isinstance(loaded, dict)
    settings = {str(key): value for key, value in loaded.items()}
    if settings.get("ids") is not None:
        settings["ids"] = as_written.get("ids", settings["ids"])  # YAML would read 010 as 8
    return settings


def read_experiment(path: Path) -> Settings:
    """A file of command-line keys, which may also be nested."""
    settings: Settings = {}
    for key, value in read_yaml(path).items():
        if key in _GROUPS and isinstance(value, dict):
            entries = {f"{key}.{inner}": part for inner, part in value.items()}
        else:
            entries = {_SHORT_KEYS.get(key, key): value}
        if twice := entries.keys() & settings.keys():
            raise InputError(f"{path} sets {min(twice)} twice")
        settings |= entries
    return with_paths(settings, path.parent)


def shipped_names(group: str) -> list[str]:
    return sorted(path.stem for path in (shipped("configs") / group).glob("*.yaml"))


def shipped_file(group: str, name: str) -> Path | None:
    return (
        shipped("configs") / group / f"{name.lower()}.yaml" if name.lower() in shipped_names(group) else None
    )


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


def with_paths(settings: Settings, folder: Path) -> Settings:
    """A file that a YAML file names is looked for in that file's folder first."""
    found = dict(settings)
    for key, value in settings.items():
        leaf = str(key).rpartition(".")[2]
        if isinstance(value, dict) and leaf not in ("extra_body", "engine"):
            found[key] = with_paths(value, folder)
        elif leaf in ("file", "template", "licence", "verifier"):
            found[key] = _beside(folder, value)
        elif key in ("model", "benchmark", "ablation"):
            found[key] = [_beside(folder, part) for part in split(key, value)]
    return found


def _beside(folder: Path, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    prefix = "replay:" if value.startswith("replay:") else ""
    path = folder / value.removeprefix(prefix)
    return f"{prefix}{path}" if path.suffix and is_file(path) else value


def expand_home(path: str) -> str:
    """Shells leave the ~ in `replay:~/file`, and some in `out=~/folder`."""
    return str(Path(path).expanduser()) if path.startswith(("~/", "~\\")) else path


def take(settings: Settings, group: str) -> Settings:
    """Remove the keys under `group`, and return them without it."""
    found = [key for key in settings if key.startswith(f"{group}.")]
    return {key.removeprefix(f"{group}."): settings.pop(key) for key in found}
