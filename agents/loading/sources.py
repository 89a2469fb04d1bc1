"""Finding a user's agent in a module or a file, and making it if it is a class or a factory."""

import functools
import hashlib
import importlib
import inspect
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from zoogym.agents.methods import is_agent, is_torch_module
from zoogym.agents.wrapper import FunctionAgent
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.paths import as_path

SOURCE_AND_ATTRIBUTE = re.compile(r"(\w[\w.]*|.+\.py):(\w[\w.]*)", re.DOTALL)


def _import_file(path: Path) -> ModuleType:
    """Its module is named by its place and its text, so two files of one name stay apart, and an edit takes effect."""
    text = path.read_bytes()
    name = f"zoogym_user_{hashlib.sha256(bytes(path) + text).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(text, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(module)  # no other process could import it by that name
    return sys.modules[name]


def import_attribute(source: str, attribute: str) -> Any:
    """As with `python -m`, the working folder is searched too; as with a script, a file's own folder is."""
    is_file = source.endswith(".py")
    folder = str(as_path(source).resolve().parent) if is_file else os.getcwd()
    if folder not in sys.path:
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        found = _import_file(as_path(source).resolve()) if is_file else importlib.import_module(source)
        return functools.reduce(getattr, attribute.split("."), found)
    except Exception as error:
        raise InputError(f"cannot load the agent {show(f'{source}:{attribute}')}: {show(error, 200)}") from error


def _parameters(thing: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(thing).parameters
    except (TypeError, ValueError):
        return {}


def is_factory(thing: Any) -> bool:
    return isinstance(thing, type) or (callable(thing) and not is_agent(thing) and not is_torch_module(thing))


def takes_seed(thing: Any) -> bool:
    return is_factory(thing) and "seed" in _parameters(thing)


def instantiate(thing: Any, seed: int | None, settings: Mapping[str, Any]) -> tuple[Any, Mapping[str, Any]]:
    """Call a class or factory, with `seed` if it has that parameter. Also gives the settings that are left over."""
    if not is_factory(thing):
        return thing, settings
    positional = [
        name
        for name, parameter in _parameters(thing).items()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and parameter.default is parameter.empty
        and name not in (*settings, "seed")
    ]
    if not isinstance(thing, type) and len(positional) == 2:
        function = functools.update_wrapper(functools.partial(thing, **settings), thing) if settings else thing
        return FunctionAgent(function), {}
    if positional and not isinstance(thing, type):
        raise InputError(f"a function that is an agent takes (observation, mask), not ({', '.join(positional)})")
    try:
        return thing(**{**({"seed": seed} if takes_seed(thing) else {}), **settings}), {}
    except Exception as error:
        raise InputError(f"cannot make an agent of {show(thing)}: {show(error, 200)}") from error
