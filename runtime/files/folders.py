"""Keeping two processes from one job's files: a record, or the folder of a training run or a tournament."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from zoogym.runtime.errors import InputError
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.writing import remove_drafts, writable_folder


@contextmanager
def _locked(lock_file: Path, guarded: PathLike, advice: str) -> Iterator[None]:
    """Only the system's own lock will do, as it ends with its process. `advice` is for where there is none."""
    lock = filelock.FileLock(lock_file, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"{guarded} is in use by another zoogym process; end that one first") from None
    except OSError as error:
        cause = f"cannot lock a file in {lock_file.parent} ({error.strerror})"
        raise InputError(f"{cause}, to keep other zoogym processes from {guarded}; {advice}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed_file(path: PathLike) -> Iterator[None]:
    """A file for this process alone. Its lock is among the temporary files, so a kill leaves nothing beside it."""
    # With the home folder in its name, no user meets a lock file that only another may open.
    identity = os.path.expanduser("~") + os.path.normcase(os.path.realpath(as_path(path)))
    lock_file = Path(tempfile.gettempdir(), f"zoogym-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:32]}.lock")
    with _locked(lock_file, path, "set TMPDIR to a folder on a local disk"):
        try:
            yield
        finally:
            with suppress(OSError):
                lock_file.unlink()


@contextmanager
def claimed_folder(path: PathLike, marker: str, *subfolders: str) -> Iterator[Path]:
    """A folder for this process alone. It must be empty, or have the `marker` file that such a job leaves."""
    folder = writable_folder(path)
    if not (folder / marker).exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(f"{folder} already holds other files; choose an empty or new folder")
    with _locked(folder / ".zoogym-lock", folder, "choose a folder on a disk that has file locks, such as a local one"):
        for own in (folder, *(folder / name for name in subfolders)):
            remove_drafts(own)
        yield folder
