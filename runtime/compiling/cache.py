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
from zoogym.runtime.files.writing import DRAFT, write_atomically

FROM_IMPORT = re.compile(r"^from (zoogym\.[\w.]+) import (\([^)]*|.*)", re.MULTILINE)
DIGEST_SIZE = 32
KERNEL_FILE = re.compile(r"(.+)-[0-9a-f]{24}\.kernel")
DAY = 86_400
KEPT_DAYS, KEPT_VERSIONS = 30, 4  # since a kernel was last used; of one kernel


def cache_folder() -> Path:
    return Path(os.environ.get("ZOOGYM_CACHE_DIR") or platformdirs.user_cache_dir("zoogym"))


def _make_folder() -> None:
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)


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


@functools.cache
def _announce_compiling() -> None:
    print(
        "zoogym: compiling the game kernels for this machine. This can take a minute in all, and happens once; "
        f"they are kept in {cache_folder()}",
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
        return os.path.exists(self._path(cpu_target.target_context))

    @contextmanager
    def claim(self, patience: float) -> Iterator[bool]:
        """Gives whether no other process is compiling it. A claim only saves work, so none is needed to go on."""
        import filelock

        with ExitStack() as held:
            try:
                _make_folder()
                path = cache_folder() / "claims" / self.name
                held.enter_context(filelock.FileLock(path, timeout=patience, fallback_to_soft=False))
            except (OSError, NotImplementedError):
                is_claimed = False
            else:
                is_claimed = True
            yield is_claimed

    def _path(self, context: Any) -> Path:
        versions = (sys.version, np.__version__, numba.__version__, llvmlite.__version__)
        key = (self.sources, versions, context.codegen().magic_tuple(), config.BOUNDSCHECK, int(config.OPT))
        return cache_folder() / f"{self.name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError), self._path(context).open("rb") as file:
            digest = file.read(DIGEST_SIZE)
            payload = file.read()
            # The file is machine code, so only the user's own is run.
            status = os.fstat(file.fileno())
            is_own = not hasattr(os, "getuid") or status.st_uid in (0, os.getuid())
            if is_own and hashlib.sha256(payload).digest() == digest:
                if time.time() - status.st_mtime > DAY:
                    with suppress(OSError):
                        os.utime(file.name)
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        if config.DISABLE_JIT:
            raise InputError("the game kernels must be compiled, but NUMBA_DISABLE_JIT is set; unset it")
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self.name} refers to an address of this process and cannot be cached")
        payload = serialize.dumps(result._reduce())
        with suppress(OSError, InputError):  # With nowhere to write, the next process compiles again.
            _make_folder()
            write_atomically(self._path(result.target_context), hashlib.sha256(payload).digest() + payload)
            _prune(cache_folder())
