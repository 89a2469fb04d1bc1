"""Playing a plan's chunks here, in other processes or on a Ray cluster. They always come back in order."""

import functools
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from zoogym.benchmarks.contests.packing import pack, unpack
from zoogym.benchmarks.contests.plan import Chunk, Plan
from zoogym.envs.errors import InputError
from zoogym.envs.storage.versions import versions
from zoogym.training.local_ray import ray_session

MAX_WORKERS = 1024
Runner = Callable[[Iterable[int]], Iterator[Chunk]]


def _play_packed(packed: bytes, version: str, index: int, record: bool, legal: bool) -> Chunk:
    if versions().get("zoogym") != version:
        raise InputError(f"a worker has zoogym {versions().get('zoogym')}, but this machine has {version}")
    with redirect_stdout(sys.stderr):  # what an agent prints must stay out of the caller's JSON
        return unpack(packed).play_chunk(index, record, legal)


def _in_order(indices: Iterable[int], submit: Callable[[int], Any], ahead: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for index in indices:
        pending.append(submit(index))
        if len(pending) >= ahead:
            yield pending.popleft()
    yield from pending


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise wait for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    mask = getattr(signal, "pthread_sigmask", None)
    before = mask(signal.SIG_BLOCK, {signal.SIGINT}) if mask else ()
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


@contextmanager
def _processes(plan: Plan, workers: int, *wishes: bool) -> Iterator[Runner]:
    import loky

    job = functools.partial(_play_packed, pack(plan), plan.versions["zoogym"])
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool = loky.ProcessPoolExecutor(workers, initializer=_end_with, initargs=(os.getpid(),), env=one_thread)

    def submit(index: int) -> Any:
        with _ctrl_c_blocked():  # workers inherit that: a terminal sends it to them too, and we end them ourselves
            return pool.submit(job, index, *wishes)

    def run(indices: Iterable[int]) -> Iterator[Chunk]:
        for future in _in_order(indices, submit, 3 * workers):
            yield future.result()

    try:
        yield run
    except loky.BrokenProcessPool:
        raise InputError("a worker process died; with --out, run the same command again to go on") from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(plan: Plan, address: str, workers: int | None, *wishes: bool) -> Iterator[Runner]:
    packed = pack(plan)
    with ray_session(address, workers) as ray:
        # A chunk whose worker is lost is played again, with the same result.
        task, shared = ray.remote(max_retries=8)(_play_packed), ray.put(packed)

        def run(indices: Iterable[int]) -> Iterator[Chunk]:
            ahead = 3 * max(int(ray.cluster_resources().get("CPU", 1)), 1)
            submit = functools.partial(task.remote, shared, plan.versions["zoogym"])
            yield from map(ray.get, _in_order(indices, lambda index: submit(index, *wishes), ahead))

        yield run


@contextmanager
def chunk_runner(plan: Plan, workers: int | None, ray: str | None, record: bool, legal: bool) -> Iterator[Runner]:
    if ray is None and workers in (None, 1):
        yield lambda indices: (plan.play_chunk(index, record, legal) for index in indices)
        return
    pool = _processes(plan, workers or 1, record, legal) if ray is None else _cluster(plan, ray, workers, record, legal)
    with pool as runner:
        yield runner
