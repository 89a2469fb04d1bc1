"""Paths as users give them."""

import os
from pathlib import Path

from zoogym.envs.errors import InputError, show

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"expected a path, not {show(path)}")
    return Path(path).expanduser()
