"""How much more memory this process may take. Past a container's or a job's limit it is killed without a word."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

from zoogym.runtime.errors import InputError
from zoogym.runtime.files.reading import MEGABYTE

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUP_MOUNT = Path("/sys/fs/cgroup")


class CgroupVersion(NamedTuple):
    controller: str  # as OWN_CGROUPS names it, and its folder within the mount
    limit_file: str
    usage_file: str
    reclaimable: str  # in memory.stat: the page cache that the kernel drops before it kills


CGROUP_VERSIONS = (
    CgroupVersion("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    CgroupVersion("", "memory.max", "memory.current", "inactive_file"),
)


def _cgroup_folders(version: CgroupVersion) -> Iterator[Path]:
    """This process's group and those above it, as a limit on any of them holds. In a container the top is its own."""
    top = CGROUP_MOUNT / version.controller
    yield top
    with suppress(OSError):  # only Linux has the file
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if version.controller in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                yield from (top / folder for folder in (group, *group.parents))


def _left_in_cgroups() -> Iterator[int]:
    for version in CGROUP_VERSIONS:
        for folder in _cgroup_folders(version):
            try:
                left = int((folder / version.limit_file).read_text())
            except (OSError, ValueError):  # there is no such group, or its limit is "max"
                continue
            with suppress(OSError, ValueError):
                left -= int((folder / version.usage_file).read_text())
                statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                left += int(statistics.get(version.reclaimable, 0))
            yield left


def _left_in_slurm_job() -> Iterator[int]:
    """Slurm gives megabytes."""
    for_the_node = int(os.environ.get("SLURM_MEM_PER_NODE", 0))
    for_the_cores = int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * int(os.environ.get("SLURM_CPUS_ON_NODE", 0))
    megabytes = for_the_node or for_the_cores
    if megabytes:
        yield megabytes * MEGABYTE - psutil.Process().memory_info().rss


def _left_of_address_space() -> Iterator[int]:
    """Under `ulimit -v`."""
    if psutil.LINUX:
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            yield limit - process.memory_info().vms


def free_memory() -> int:
    """In bytes."""
    limits = [psutil.virtual_memory().available, *_left_in_cgroups(), *_left_in_slurm_job(), *_left_of_address_space()]
    return max(min(limits), 0)


def require_memory(needed: int, what: str, advice: str = "") -> None:
    free = free_memory()
    if needed > free:
        raise InputError(
            f"{what} would take {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are free{advice}"
        )
