"""The versions that stored results name."""

import platform
from contextlib import suppress
from importlib import metadata


def versions(*further: str) -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in ("zoogym", "numpy", "numba", *further):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
