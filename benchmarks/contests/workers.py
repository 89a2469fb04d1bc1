"""Playing a plan's jobs here, in other processes or on a Ray cluster. They always come back in order."""

import functools
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

from zoogym.benchmarks.contests.packing import pack, unpack
from zoogym.benchmarks.contests.plan import Plan
from zoogym.runtime.errors import InputError, whole_number
from zoogym.runtime.files.versions import versions
from zoogym.runtime.processes import end_with
from zoogym.training.local_ray import ray_session

MAX_WORKERS = 1024


class Runner(NamedTuple):
    run: Callable[[Iterable[range]], Iterator[Any]]  # from jobs to the items that they give
    workers: int


PlayJob = Callable[[Plan, range], list[Any]]  # for some of a plan's chunks, as `play_job` is
Workers = Callable[[Plan, PlayJob], Runner]


def _play_packed(play: PlayJob, packed: bytes, version: str, job: range) -> list[Any]:
    if versions().get("zoogym") != version:
        raise InputError(f"a worker has zoogym {versions().get('zoogym')}, but this machine has {version}")
    with redirect_stdout(sys.stderr):  # what an agent prints must stay out of the caller's JSON
        return play(unpack(packed), job)


def _in_order(jobs: Iterable[range], submit: Callable[[range], Any], ahead: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for job in jobs:
        pending.append(submit(job))
        if len(pending) >= ahead:
            yield pending.popleft()
    yield from pending


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    mask = getattr(signal, "pthread_sigmask", None)
    before = mask(signal.SIG_BLOCK, {signal.SIGINT}) if mask else ()
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


def _here(plan: Plan, play: PlayJob) -> Runner:
    return Runner(lambda jobs: (item for job in jobs for item in play(plan, job)), 1)


@contextmanager
def _processes(workers: int) -> Iterator[Workers]:
    import loky

    if multiprocessing.current_process().daemon:
        raise InputError(
            "workers cannot be started from a daemonic process, such as one of a multiprocessing.Pool; "
            "leave workers out, or use a concurrent.futures.ProcessPoolExecutor"
        )
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    pool = loky.ProcessPoolExecutor(workers, initializer=end_with, initargs=(os.getpid(),), env=one_thread)

    def runner(plan: Plan, play: PlayJob) -> Runner:
        play_packed = functools.partial(_play_packed, play, pack(plan), plan.versions["zoogym"])

        def submit(job: range) -> Any:
            with _ctrl_c_blocked():  # workers inherit that: a terminal sends it to them too, and we end them ourselves
                return pool.submit(play_packed, job)

        def run(jobs: Iterable[range]) -> Iterator[Any]:
            for future in _in_order(jobs, submit, 3 * workers):
                yield from future.result()

        return Runner(run, workers)

    try:
        yield runner
    except loky.BrokenProcessPool:
        raise InputError("a worker process died; with --out, run the same command again to go on") from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(address: str, workers: int | None) -> Iterator[Workers]:
    with ray_session(address, workers) as ray:
        task = ray.remote(max_retries=8)(_play_packed)  # a job whose worker is lost is played again
        cores = max(int(ray.cluster_resources().get("CPU", 1)), 1)

        def runner(plan: Plan, play: PlayJob) -> Runner:
            submit = functools.partial(task.remote, play, ray.put(pack(plan)), plan.versions["zoogym"])

            def run(jobs: Iterable[range]) -> Iterator[Any]:
                for played in _in_order(jobs, submit, 3 * cores):
                    yield from ray.get(played)

            return Runner(run, cores)

        yield runner


@contextmanager
def start_workers(workers: int | None, ray: str | None) -> Iterator[Workers]:
    """They serve any number of plans, one after the other."""
    workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    if ray is None and workers in (None, 1):
        yield _here
        return
    with _processes(workers or 1) if ray is None else _cluster(ray, workers) as started:
        yield started
