"""Finding what `module:attribute` or `file.py:attribute` names."""

import functools
import hashlib
import importlib
import os
import re
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from zoogym.agents.asking import FAILURES
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.paths import as_path
from zoogym.runtime.users_modules import FolderImports, sources_hash

SOURCE_AND_ATTRIBUTE = re.compile(r"(\w[\w.]*|.+\.py):(\w[\w.]*)", re.DOTALL)


class Imported(NamedTuple):
    thing: Any
    imports: AbstractContextManager[Any]  # inside which its code must run


@functools.cache
def _run_file(path: Path, sources: str) -> Imported:
    """Its module is named by its place and by the hash of its sources, with those that it imports. So two files of
    one name stay apart, and an edit takes effect."""
    name = f"zoogym_user_{hashlib.sha256(bytes(path) + sources.encode()).hexdigest()[:16]}"
    code = compile(path.read_bytes(), path, "exec")
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    imports = FolderImports(path.parent)
    with imports:
        exec(code, vars(module))
    cloudpickle.register_pickle_by_value(module)  # no other process could import it by that name
    return Imported(module, imports)


def _import_file(source: str) -> Imported:
    path = as_path(source).resolve()
    return _run_file(path, sources_hash([path]))


def _import_module(name: str) -> Imported:
    """As with `python -m`, the working folder is searched too."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return Imported(importlib.import_module(name), nullcontext())


def import_attribute(source: str, attribute: str) -> Imported:
    importlib.invalidate_caches()
    try:
        module, imports = _import_file(source) if source.endswith(".py") else _import_module(source)
        return Imported(functools.reduce(getattr, attribute.split("."), module), imports)
    except FAILURES as error:
        raise InputError(f"cannot load the agent {show(f'{source}:{attribute}')}: {show(error, 200)}") from error
