"""Paths as users give them."""

import itertools
import os
from contextlib import suppress
from pathlib import Path

from zoogym.runtime.errors import InputError, show

PathLike = str | os.PathLike[str]


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"expected a path, not {show(path)}")
    return Path(os.path.expanduser(path))  # unlike pathlib's, it leaves a name such as ~old.jsonl alone


def free_path(path: Path) -> Path:
    """`path`, or where that is taken, the first free one of name-2, name-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not os.path.lexists(free))


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Also through links, and for files that are yet to be made."""
    with suppress(OSError):
        return as_path(first).samefile(as_path(second))
    return os.path.realpath(as_path(first)) == os.path.realpath(as_path(second))
