"""Writing files so that a failure leaves the old one whole."""

import errno
import functools
import io
import json
import os
import platform
import re
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import psutil

from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.paths import PathLike, as_path, is_same_file
from zoogym.runtime.files.reading import parse_json_object

DRAFT = re.compile(r"\..*?(?:\.(?P<host>[0-9a-f]{8})-(?P<process>\d{1,9}))?\.[0-9a-f]{12}\.tmp", re.DOTALL)
HOST = f"{zlib.crc32(platform.node().encode()):08x}"
DAY = 86_400
Writer = Callable[[BinaryIO], Any]
_next_sweep: dict[Path, float] = {}  # by folder


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:50]}.{HOST}-{os.getpid()}.{os.urandom(6).hex()}.tmp")


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of this machine's dead processes, and any that nobody has written to for a day."""
    if (started := time.perf_counter()) < _next_sweep.get(folder, started):
        return
    with suppress(OSError):
        for draft in filter(None, map(DRAFT.fullmatch, os.listdir(folder))):
            is_dead = draft["host"] == HOST and not psutil.pid_exists(int(draft["process"]))
            with suppress(OSError):
                if is_dead or time.time() - (folder / draft[0]).stat().st_mtime > DAY:
                    (folder / draft[0]).unlink()
    # Listing a large folder before each of many writes would take most of the time.
    _next_sweep[folder] = started + 20 * (time.perf_counter() - started)


def _stream_of(path: Path) -> Path | int | None:
    """What to open where a file cannot be replaced: this process's own output, a pipe or a device."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return path if path.exists() and not path.is_file() else None


@contextmanager
def _replacing(target: Path, mode: int) -> Iterator[BinaryIO]:
    """A new file that takes the target's name once it is whole."""
    _remove_abandoned_drafts(target.parent)
    draft = _draft_beside(target)
    try:
        with open(draft, "xb", opener=functools.partial(os.open, mode=mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _replace(target: Path, write: Writer) -> None:
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with _replacing(target, 0o600 if old else 0o666) as file:
        write(file)
        if old:
            with suppress(OSError, AttributeError):
                os.chown(file.name, old.st_uid, old.st_gid)
            os.chmod(file.name, old.st_mode)


def publish(target: Path, content: bytes) -> None:
    """Atomically, for all to read and for its owner alone to change. What had the name, even a link, is not heeded."""
    with _replacing(target, 0o600) as file:
        file.write(content)
        os.chmod(file.fileno() if os.chmod in os.supports_fd else file.name, 0o644)


def write_atomically(path: PathLike, content: bytes | str | Iterable[str]) -> None:
    """Write beside the target and rename, so that a reader sees the old file or the new one.

    It goes through symbolic links and keeps the file's mode. A pipe or a device is simply written to.
    """
    given = [content] if isinstance(content, bytes | str) else content
    parts = (part.encode(errors="backslashreplace") if isinstance(part, str) else part for part in given)
    write_with(path, lambda file: file.writelines(parts))


def write_with(path: PathLike, write: Writer) -> None:
    """The same for a library that writes to an open file."""
    target = as_path(path)
    try:
        if (stream := _stream_of(target)) is None:
            _replace(Path(os.path.realpath(target)), write)
        else:
            with open(stream, "wb", closefd=isinstance(stream, Path)) as file:
                write(file)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def remove_drafts(folder: Path) -> None:
    """All of them, for a folder that no other process writes in."""
    for path in folder.glob(".*.tmp"):
        if DRAFT.fullmatch(path.name):
            path.unlink(missing_ok=True)


def writable_folder(path: PathLike) -> Path:
    """Make the folder and prove that it takes a file, so that a long run does not fail at its end."""
    folder = as_path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, prefix=".") as probe:
            probe.write(b"probe")
    except OSError as error:
        raise InputError(f"{path}: cannot write in this folder: {error.strerror}") from None
    return folder


def check_writable(path: PathLike) -> None:
    """For a file that is written after a long wait."""
    target = as_path(path)
    if target.is_dir():
        raise InputError(f"{path}: cannot write it: it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{path}: cannot write it: it is read-only")
    if _stream_of(target) is None:
        writable_folder(Path(os.path.realpath(target)).parent if target.is_symlink() else target.parent)


def check_outputs(outputs: Mapping[str, PathLike | None], kept: Mapping[str, PathLike | None]) -> None:
    """Each output must be writable, and no other output or `kept` path. Both are by what a message calls them."""
    written = [(name, path) for name, path in outputs.items() if path is not None]
    for index, (name, path) in enumerate(written):
        is_stream = as_path(path).is_fifo() or as_path(path).is_char_device()
        for other, taken in [*kept.items(), *written[:index]]:
            if taken is not None and not is_stream and is_same_file(path, taken):
                raise InputError(f"{other} and {name} must be different files, but both are {path}")
    for _, path in written:
        check_writable(path)


def png_of(figure: Any) -> bytes:
    """A matplotlib figure as the content of a file."""
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def json_text(facts: Mapping[str, Any], indent: int | None = 2) -> str:
    """For a file that we read again: what its reader would refuse is refused now."""
    try:
        text = json.dumps(facts, indent=indent, default=_plain_number) + "\n"
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"cannot be saved as JSON: {error}") from None
    with located("it could not be read again"):
        parse_json_object(text)
    return text


def _plain_number(value: Any) -> Any:
    if not isinstance(value, np.generic):
        raise TypeError(f"{show(value)} is no number, text, list or dict")
    return value.item()
