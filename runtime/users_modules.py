"""Users' own Python modules: telling them from libraries', hashing their files, and keeping folders' modules apart."""

import hashlib
import os
import re
import sys
import sysconfig
import threading
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
WORD = re.compile(rb"\w+")


def _is_users_path(path: Path) -> bool:
    return not LIBRARY_FOLDERS.intersection(path.parts) and not path.is_relative_to(STANDARD_LIBRARY)


def _location(module: ModuleType) -> Path | None:
    """A package's folder, or else the module's file."""
    attributes = getattr(module, "__dict__", {})  # a lazy module would import what it is asked for
    place = next(iter(attributes.get("__path__", ())), None) or attributes.get("__file__")
    return Path(place) if isinstance(place, str) else None


def is_users(module: ModuleType | None) -> bool:
    """As against a library's. A notebook's code is in `__main__`, and some code is in no imported module."""
    if module is None or module.__name__ == "__main__":
        return True
    if module.__name__.partition(".")[0] == "zoogym":
        return False
    location = _location(module)
    return location is not None and _is_users_path(location)


def _importable(folder: Path) -> dict[str, Path]:
    """By name: the modules in a folder, and the folders there that hold some."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return {}
    folders = {entry.name: Path(entry) for entry in entries if entry.name.isidentifier() and entry.is_dir()}
    files = {entry.name.removesuffix(".py"): Path(entry) for entry in entries if entry.name.endswith(".py")}
    return folders | files


def _files_of(location: Path) -> list[Path]:
    if not location.is_dir():
        return [location]
    files = sorted(location.glob("*.py"))
    if not files:  # a folder of data, however large, is not searched
        return []
    inner = [path for path in _importable(location).values() if path.is_dir()]
    return files + [file for folder in sorted(inner) for file in _files_of(folder)]


def sources_hash(files: Iterable[Path], names: Iterable[str] = ()) -> str:
    """Of some files, and of the user's modules and packages that `names` or those files mention, directly or not.

    A mention counts as an import, so that imports inside functions and by `importlib` are seen too.
    """
    waiting = list(files)
    folders = [*(file.parent for file in waiting), *(Path(entry).absolute() for entry in sys.path)]
    listings = [_importable(folder) for folder in dict.fromkeys(folders) if _is_users_path(folder)]
    unmentioned = {name: path for listing in reversed(listings) for name, path in listing.items()}
    mentioned = set(names)
    texts: dict[Path, bytes] = {}
    while True:
        for name in mentioned & unmentioned.keys():
            waiting += _files_of(unmentioned.pop(name))
        if not waiting:
            digests = sorted(hashlib.sha256(text).digest() for text in texts.values())
            return hashlib.sha256(b"".join(digests)).hexdigest()
        file = waiting.pop()
        if file not in texts and os.access(file, os.R_OK):
            texts[file] = file.read_bytes()
            mentioned = {word.decode() for word in set(WORD.findall(texts[file]))}


class FolderImports:
    """Inside this context a folder's modules can be imported, as they can by a script that lies there.

    Outside it they are not in `sys.modules`, so two folders may each have a module of one name.
    """

    _lock = threading.RLock()  # `sys.modules` and `sys.path` serve all threads

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self._paths = [str(folder)]  # with those that its modules have added to `sys.path`
        self._names = set(_importable(folder))
        self._depth = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return FolderImports, (self.folder,)

    def __deepcopy__(self, copies: Any) -> "FolderImports":
        return self

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1
        if self._depth > 1:
            return
        self._hidden = {name: sys.modules.pop(name) for name in self._in_the_way()}
        sys.modules.update(self.modules)
        self._module_count = len(sys.modules)
        self._shared = self._names.intersection(sys.modules).difference(self.modules)
        self._outer_path = sys.path.copy()
        sys.path[:0] = self._paths
        # Cached bytecode would hide an edit that was made within the same second.
        self._wrote_no_bytecode = sys.dont_write_bytecode
        sys.dont_write_bytecode = True

    def __exit__(self, *_: Any) -> None:
        try:
            self._depth -= 1
            if self._depth == 0:
                self._leave()
        finally:
            self._lock.release()

    def _leave(self) -> None:
        sys.dont_write_bytecode = self._wrote_no_bytecode
        added = [entry for entry in sys.path if entry not in self._outer_path and entry not in self._paths]
        for entry in added:
            if _is_users_path(Path(entry)):
                self._paths.append(entry)
                self._names.update(_importable(Path(entry)))
            else:
                self._outer_path.append(entry)
        if len(sys.modules) != self._module_count:
            self._claim_new_modules()
        sys.path[:] = self._outer_path
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)

    def _claim_new_modules(self) -> None:
        own = {name for name in self._names.intersection(sys.modules) - self._shared if self._lies_here(name)}
        self.modules = {name: module for name, module in sys.modules.copy().items() if name.partition(".")[0] in own}

    def _lies_here(self, name: str) -> bool:
        location = _location(sys.modules[name])
        return location is not None and location.parent.resolve() in {Path(entry).resolve() for entry in self._paths}

    def _in_the_way(self) -> list[str]:
        """Users' modules that are imported under a name of this folder's. One that the program itself has imported
        from this folder is shared with it."""
        clashing = {
            name
            for name in self._names
            if name in sys.modules and name != "__main__"
            if name in self.modules or (is_users(sys.modules[name]) and not self._lies_here(name))
        }
        return [name for name in sys.modules.copy() if name.partition(".")[0] in clashing] if clashing else []
