"""The versions that stored results name."""

import functools
import platform
from contextlib import suppress
from importlib import metadata


@functools.cache
def _installed(package: str) -> str:
    """Reading a package's metadata takes longer than a small match."""
    return metadata.version(package)


def versions(*further: str) -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("zoogym", "numpy", "numba", *further):
        with suppress(metadata.PackageNotFoundError):
            found[package] = _installed(package)
    return found
