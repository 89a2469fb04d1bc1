"""Where each way of installing finds wheels for all that it needs: `make platforms`. It installs nothing."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import metadata
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
# uv's name for each, and the version of macOS.
PLATFORMS = {
    "Linux, x86-64": ("x86_64-manylinux_2_28", ""),
    "Linux, Arm": ("aarch64-manylinux_2_28", ""),
    "macOS 14, Arm": ("aarch64-apple-darwin", "14.0"),
    "macOS 13, Arm": ("aarch64-apple-darwin", "13.0"),
    "macOS 13, Intel": ("x86_64-apple-darwin", "13.0"),
    "Windows, x86-64": ("x86_64-pc-windows-msvc", ""),
}
# The extras of each. make's are held to the pinned versions.
INSTALLS = {
    "make play": ["ui"],
    "make train": ["train"],
    "make test": ["dev", "docs", "onnx", "openspiel", "ray", "train", "ui"],
    ".[ui]": ["ui"],
    ".[train,ui]": ["train", "ui"],
    ".[onnx]": ["onnx"],
    ".[openspiel]": ["openspiel"],
    ".[ray]": ["ray"],
}
# uv ignores a package's upper bound on Python, which pip obeys. So it is read from the same version, installed here.
ACCEPTED_PYTHONS = {
    f"{canonicalize_name(package.name)}=={package.version}": package.metadata.get("Requires-Python", "")
    for package in metadata.distributions()
}


def obstacle(install: str, platform: str, python: str) -> str | None:
    """Why it cannot be installed there, if it cannot."""
    target, macos = PLATFORMS[platform]
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--no-header", "--system-certs"]
    command += ["--only-binary=:all:", "--no-annotate", f"--python-platform={target}", f"--python-version={python}.0"]
    command += [f"--python={sys.executable}"]  # or it searches for each version, and would download one
    command += [f"--extra={extra}" for extra in INSTALLS[install]]
    if install.startswith("make"):
        command.append("--constraint=requirements.txt")
    environment = os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {})
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        if "No solution found" not in done.stderr:
            sys.exit(done.stderr)
        return " ".join(done.stderr.partition("error:")[2].split())
    for pin in done.stdout.split():
        if python not in SpecifierSet(ACCEPTED_PYTHONS.get(pin, "")):
            return f"{pin} needs Python {ACCEPTED_PYTHONS[pin]}"
    return None


def pythons_of(install: str, platform: str, explain: bool) -> str:
    with ThreadPoolExecutor(len(PYTHONS)) as pool:
        obstacles = dict(zip(PYTHONS, pool.map(partial(obstacle, install, platform), PYTHONS), strict=True))
    for python, reason in obstacles.items():
        if reason and explain:
            print(f"{install}; {platform}; {python}: {reason}", file=sys.stderr)
    return ", ".join(python for python, reason in obstacles.items() if reason is None) or "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--explain", action="store_true", help="say why, for each that does not resolve")
    parser.add_argument("--only", action="append", choices=INSTALLS, help="this way of installing; repeatable")
    given = parser.parse_args()
    print("| |", " | ".join(PLATFORMS), "|")
    print("| --- " * (1 + len(PLATFORMS)) + "|")
    for install in given.only or INSTALLS:
        cells = [pythons_of(install, platform, given.explain) for platform in PLATFORMS]
        print(f"| `{install}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
