"""`zoogym compile`."""

import importlib
import os
import time
from collections.abc import Collection
from pathlib import Path

import click
import loky

from zoogym.cli.common import GAME, progress_bar
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.envs.forms import DTYPES, check_dtype
from zoogym.envs.vector.batch_kernel import slot_stepper
from zoogym.runtime.compiling.ahead import start_compiler
from zoogym.runtime.compiling.cache import CompilingNotice, cache_folder, open_to_readers, system_folder
from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.writing import writable_folder

PACKAGES = ("runtime", "envs", "agents", "training", "ui", "benchmarks")
MOST_PROCESSES = 8  # each takes half a gigabyte, and compiles the shared helpers anew


def _modules_with_kernels() -> list[str]:
    """By their text, as importing every module would import torch."""
    names = []
    for package in PACKAGES:
        (folder,) = map(Path, importlib.import_module(f"zoogym.{package}").__path__)
        for path in sorted(folder.rglob("*.py")):
            if b"\n@kernel" in path.read_bytes():
                names.append(".".join(["zoogym", package, *path.relative_to(folder).with_suffix("").parts]))
    return names


def named_kernels(games: Collection[str]) -> list[Kernel]:
    """All that these games can need, but for the steps of their batches. Those of one module stand together."""
    other_games = set(GAMES) - set(games)
    kernels = []
    for name in _modules_with_kernels():
        if other_games.isdisjoint(name.split(".")):
            things = vars(importlib.import_module(name)).values()
            kernels += [thing for thing in things if isinstance(thing, Kernel) and thing.module == name]
    return kernels


def _start_helpers(kernels: list[Kernel]) -> None:
    """Each begins at another place in the list, so that it meets helpers that it has compiled already."""
    processes = min(loky.cpu_count(), MOST_PROCESSES, len(kernels))
    for number in range(1, processes):
        first = number * len(kernels) // processes
        start_compiler(kernels[first:] + kernels[:first])


def _compile_all(named: list[Kernel], steppers: list[Kernel]) -> None:
    kernels = named + steppers
    CompilingNotice.is_due = False
    _start_helpers(named)
    with progress_bar() as bar:
        task = bar.add_task("compiling the kernels", total=len(kernels))
        missing = kernels
        for kernel in kernels:
            if kernel in named:
                kernel.compile_unless_claimed()
            else:
                _ = kernel.compiled
            missing = [other for other in missing if not other.is_cached()]
            bar.update(task, completed=len(kernels) - len(missing))
        for kernel in missing:  # this waits for the processes that have claimed them
            _ = kernel.compiled
            bar.advance(task)


@click.command()
@click.argument("games", type=GAME, nargs=-1, metavar="[GAME]...")
def compile(games: tuple[str, ...]) -> None:
    """Compile all kernels now, so that no later start has to.

    Run as root, it fills a folder that all users of the machine read. ZOOGYM_CACHE_DIR names another folder.
    """
    games = games or tuple(GAMES)
    if hasattr(os, "getuid") and os.getuid() == 0 and not os.environ.get("ZOOGYM_CACHE_DIR"):
        os.environ["ZOOGYM_CACHE_DIR"] = str(system_folder())
    started = time.perf_counter()
    named = named_kernels(games)
    steppers = [slot_stepper(spec_of(game), check_dtype(dtype)) for game in games for dtype in DTYPES]
    kernels = named + steppers
    missing = [kernel for kernel in kernels if not kernel.is_cached()]
    if missing:
        usual_mask = os.umask(0o022)  # for the folders above the cache
        try:
            writable_folder(cache_folder())
        finally:
            os.umask(usual_mask)
        _compile_all([kernel for kernel in named if kernel in missing], [each for each in steppers if each in missing])
    if unsaved := [kernel for kernel in missing if not kernel.is_cached()]:
        raise InputError(
            f"{cache_folder()}: {len(unsaved)} kernels could not be kept there; "
            "the disk may be full, or may let all users change its files"
        )
    open_to_readers()
    if missing:
        click.echo(f"compiled {len(missing)} kernels into {cache_folder()} in {time.perf_counter() - started:.0f} s")
    else:
        click.echo(f"all {len(kernels)} kernels are compiled already")
