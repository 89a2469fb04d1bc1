"""The cache of compiled kernels.

numba's own cache watches only the file that defines a function, ignores bounds checking, and keeps an
index that two processes can race on. Here each kernel is one file, written atomically and named by a hash
of everything that went into it, so a stale or half-written kernel is never found.

Only zoogym's own kernels are kept. What a user's kernel reads, from a notebook's cells, a closure or a module that was
loaded again, is in no file that could be hashed, so it is compiled in each process.
"""

import functools
import hashlib
import importlib.util
import os
import pickle
import re
import stat
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import compiler, config, serialize
from numba.core.caching import NullCache
from numba.core.registry import cpu_target

from zoogym.runtime.errors import InputError
from zoogym.runtime.files.writing import DRAFT, publish

FROM_IMPORT = re.compile(r"^from (zoogym\.[\w.]+) import (\([^)]*|.*)", re.MULTILINE)
DIGEST_SIZE = 32
KERNEL_FILE = re.compile(r"(.+)-[0-9a-f]{24}\.kernel")
CLAIMS = "claims"  # a folder of lock files
DAY = 86_400
KEPT_DAYS, KEPT_VERSIONS = 30, 4  # since a kernel was last used; of one kernel


def cache_folder() -> Path:
    return Path(os.environ.get("ZOOGYM_CACHE_DIR") or platformdirs.user_cache_dir("zoogym"))


def system_folder() -> Path:
    """Where root keeps kernels for all users."""
    return Path(platformdirs.site_cache_dir("zoogym"))


def _searched_folders() -> list[Path]:
    return [cache_folder()] if os.environ.get("ZOOGYM_CACHE_DIR") else [cache_folder(), system_folder()]


def _is_trusted(status: os.stat_result) -> bool:
    """A kernel is machine code. Only those may have written it who could change this program anyway."""
    if not hasattr(os, "getuid"):
        return True
    writers = (0, os.getuid(), os.stat(__file__).st_uid)
    return status.st_uid in writers and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _digest(name: str, payload: bytes) -> bytes:
    """It covers the file's name, so that one kernel cannot be passed off as another."""
    return hashlib.sha256(name.encode() + payload).digest()


def _payload_in(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        status = os.fstat(file.fileno())
        if not _is_trusted(status):
            return None
        digest = file.read(DIGEST_SIZE)
        payload = file.read()
        if digest != _digest(path.name, payload):
            return None
        if time.time() - status.st_mtime > DAY:
            with suppress(OSError):
                os.utime(path)
        return payload
    return None


def _make_folder() -> None:
    cache_folder().mkdir(mode=0o755, parents=True, exist_ok=True)


def open_to_readers() -> None:
    """Lets other users read the cache folder, unless it holds other things too."""
    folder = cache_folder()
    with suppress(OSError):  # it is somebody else's, or the system's folder has all
        names = set(os.listdir(folder)) - {CLAIMS}
        if all(KERNEL_FILE.fullmatch(name) or DRAFT.fullmatch(name) for name in names):
            folder.chmod(folder.stat().st_mode | 0o055)


def can_share_cache() -> bool:
    with suppress(OSError):
        _make_folder()
    return os.access(cache_folder(), os.W_OK) and not config.DISABLE_JIT


@functools.cache
def _submodules(package: str) -> set[str]:
    """From a listing, as a disk that ignores case would find `game.py` for the class `Game`."""
    folders = getattr(importlib.util.find_spec(package), "submodule_search_locations", None) or []
    return {name.removesuffix(".py") for folder in folders for name in os.listdir(folder) if name.endswith(".py")}


@functools.cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's text, and the modules that it imports from zoogym."""
    text = Path(getattr(importlib.util.find_spec(module), "origin", "")).read_bytes()
    imports = [
        f"{parent}.{name}" if name in _submodules(parent) else parent
        for parent, names in FROM_IMPORT.findall(text.decode())
        for name in re.findall(r"\w+", names)
    ]
    return text, imports


@functools.cache
def source_hash(module: str) -> str:
    """Covers the module and all of our code that it imports, directly or not."""
    found = {module}
    waiting = [module]
    while waiting:
        fresh = set(_source(waiting.pop())[1]) - found
        found |= fresh
        waiting += fresh
    return hashlib.sha256(b"\0".join(_source(name)[0] for name in sorted(found))).hexdigest()


class CompilingNotice:
    """Says once why the program is slow to start."""

    is_due = True

    @classmethod
    def give(cls) -> None:
        if cls.is_due:
            cls.is_due = False
            print(
                "zoogym: compiling the game kernels for this machine. This can take a minute, and happens once; "
                f"they are kept in {cache_folder()}. `zoogym compile` makes them all in advance",
                file=sys.stderr,
                flush=True,
            )


def _prune(folder: Path) -> None:
    """A file's time is that of its last use, to within a day."""
    versions = Counter[str]()
    now = time.time()
    files = [(path.stat().st_mtime, path) for path in folder.iterdir()]
    for used, path in sorted(files, reverse=True):
        if found := KERNEL_FILE.fullmatch(path.name):
            versions[found[1]] += 1
            if versions[found[1]] > KEPT_VERSIONS or now - used > KEPT_DAYS * DAY:
                path.unlink(missing_ok=True)
        elif DRAFT.fullmatch(path.name) and now - used > DAY:
            path.unlink(missing_ok=True)


class KernelCache(NullCache):
    def __init__(self, name: str, modules: list[str]) -> None:
        self.name = name
        # Hashed at import: an upgrade under a running process must not file old code under the new hash.
        self.sources = [source_hash(module) for module in modules]

    def has_code(self) -> bool:
        return self._payload(cpu_target.target_context) is not None

    @contextmanager
    def claim(self, patience: float) -> Iterator[bool]:
        """Gives whether no other process is compiling it. A claim only saves work, so none is needed to go on."""
        import filelock

        with ExitStack() as held:
            try:
                _make_folder()
                path = cache_folder() / CLAIMS / self.name
                held.enter_context(filelock.FileLock(path, timeout=patience, fallback_to_soft=False))
            except (OSError, NotImplementedError):
                is_claimed = False
            else:
                is_claimed = True
            yield is_claimed

    def _file_name(self, context: Any) -> str:
        versions = (sys.version, np.__version__, numba.__version__, llvmlite.__version__)
        key = (self.sources, versions, context.codegen().magic_tuple(), config.BOUNDSCHECK, int(config.OPT))
        return f"{self.name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.kernel"

    def _payload(self, context: Any) -> bytes | None:
        name = self._file_name(context)
        found = (_payload_in(folder / name) for folder in _searched_folders())
        return next(filter(None, found), None)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if payload := self._payload(context):
            return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        if config.DISABLE_JIT:
            raise InputError("the game kernels must be compiled, but NUMBA_DISABLE_JIT is set; unset it")
        CompilingNotice.give()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self.name} refers to an address of this process and cannot be cached")
        payload = serialize.dumps(result._reduce())
        name = self._file_name(result.target_context)
        with suppress(OSError):  # With nowhere to write, the next process compiles again.
            _make_folder()
            publish(cache_folder() / name, _digest(name, payload) + payload)
            _prune(cache_folder())
