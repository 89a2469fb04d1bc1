"""Folders that hold one long job, such as a training run or a tournament."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from zoogym.envs.errors import InputError
from zoogym.envs.storage.paths import PathLike
from zoogym.envs.storage.writing import remove_drafts, writable_folder


@contextmanager
def claimed_folder(path: PathLike, marker: str, *subfolders: str) -> Iterator[Path]:
    """A folder for this process alone. It must be empty, or have the `marker` file that such a job leaves."""
    folder = writable_folder(path)
    if not (folder / marker).exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder} already holds other files; choose an empty or new folder")
    lock = filelock.FileLock(folder / ".zoogym-lock")
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use by another zoogym process") from None
    try:
        for own in (folder, *(folder / name for name in subfolders)):
            remove_drafts(own)
        yield folder
    finally:
        lock.release()
