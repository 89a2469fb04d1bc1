"""Playing a plan's chunks here, in other processes or on a Ray cluster. They always come back in order."""

import functools
import inspect
import logging
import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any

import cloudpickle

from zoogym.benchmarks.contests.plan import Chunk, Plan
from zoogym.envs.errors import InputError, show
from zoogym.envs.storage.versions import versions
from zoogym.training.local_ray import import_ray, start_local_ray

MAX_WORKERS = 1024
Runner = Callable[[Iterable[int]], Iterator[Chunk]]


def _pack(plan: Plan) -> bytes:
    """The plan with its policies' weights and its users' modules in it, for a worker that shares no disk."""
    modules = {
        inspect.getmodule(entrant.source) or inspect.getmodule(type(entrant.source)) for entrant in plan.entrants
    }
    with ExitStack() as registered:
        for module in modules:
            is_library = "site-packages" in (getattr(module, "__file__", None) or "site-packages")
            if (
                module
                and not is_library
                and not module.__name__.startswith("zoogym.")
                and module.__name__ in sys.modules
            ):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        for entrant in plan.entrants:
            try:
                cloudpickle.dumps(entrant)
            except Exception as error:
                raise InputError(f"agent {show(entrant.name)} cannot be sent to workers: {show(error, 120)}") from None
        return cloudpickle.dumps(plan)


@functools.lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Plan:
    try:
        return pickle.loads(packed)  # made by `_pack` in this very run
    except ImportError as error:
        raise InputError(f"a worker lacks a module that an agent needs: {error}") from None


def _play_packed(packed: bytes, version: str, index: int, record: bool, legal: bool) -> Chunk:
    if versions().get("zoogym") != version:
        raise InputError(f"a worker has zoogym {versions().get('zoogym')}, but this machine has {version}")
    with redirect_stdout(sys.stderr):  # what an agent prints must stay out of the caller's JSON
        return _unpack(packed).play_chunk(index, record, legal)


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
def _processes(plan: Plan, workers: int, *wishes: bool) -> Iterator[Runner]:
    import loky

    job = functools.partial(_play_packed, _pack(plan), plan.versions["zoogym"])
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool = loky.ProcessPoolExecutor(workers, initializer=_end_with, initargs=(os.getpid(),), env=one_thread)

    def run(indices: Iterable[int]) -> Iterator[Chunk]:
        for future in _in_order(indices, lambda index: pool.submit(job, index, *wishes), 3 * workers):
            yield future.result()

    try:
        yield run
    except loky.BrokenProcessPool:
        raise InputError("a worker process died; with --out, run the same command again to go on") from None
    finally:
        pool.shutdown(kill_workers=True)


def _start_ray(address: str, workers: int | None) -> tuple[Any, bool]:
    """Ray, and whether it was started here. A caller's own session is used as it is."""
    ray = import_ray(local=address == "local")
    if ray.is_initialized():
        return ray, False
    try:
        if address == "local":
            start_local_ray(workers)
        else:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot reach Ray at {show(address)}: {show(error, 200)}") from None
    return ray, True


@contextmanager
def _cluster(plan: Plan, address: str, workers: int | None, *wishes: bool) -> Iterator[Runner]:
    packed = _pack(plan)
    ray, is_ours = _start_ray(address, workers)
    try:
        # A chunk whose worker is lost is played again, with the same result.
        task, shared = ray.remote(max_retries=8)(_play_packed), ray.put(packed)

        def run(indices: Iterable[int]) -> Iterator[Chunk]:
            ahead = 3 * max(int(ray.cluster_resources().get("CPU", 1)), 1)
            submit = functools.partial(task.remote, shared, plan.versions["zoogym"])
            yield from map(ray.get, _in_order(indices, lambda index: submit(index, *wishes), ahead))

        yield run
    except ray.exceptions.RayError as error:
        raise InputError(f"Ray could not finish the work: {show(getattr(error, 'cause', error), 200)}") from None
    finally:
        if is_ours:
            ray.shutdown()


@contextmanager
def chunk_runner(plan: Plan, workers: int | None, ray: str | None, record: bool, legal: bool) -> Iterator[Runner]:
    if ray is None and workers in (None, 1):
        yield lambda indices: (plan.play_chunk(index, record, legal) for index in indices)
        return
    pool = _processes(plan, workers or 1, record, legal) if ray is None else _cluster(plan, ray, workers, record, legal)
    with pool as runner:
        yield runner
