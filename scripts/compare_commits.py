"""Times two commits in alternating spells on one core: `python scripts/compare_commits.py OLD NEW`.

Both use this environment's libraries, so that only zoogym differs. Run nothing else meanwhile.
"""

import argparse
import functools
import importlib
import itertools
import os
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TIMING = runpy.run_path(str(ROOT / "benchmarks" / "speed" / "timing.py"))  # the same clock for both commits
LOOPS = ROOT / "benchmarks" / "speed" / "interfaces.py"  # and the same loops
BATCHES = ("float32", "uint8")
USUAL_CASES = (*BATCHES, "Gymnasium, one game", "SB3 VecEnv, vector", "Gymnasium vector, against expert")
STARTS = {"FIRST_STEP": "the first step", "FIRST_MATCH": "the first match with champion"}
START_PAIRS = 3
WORKER_FLAG = "--worker"


@functools.cache
def interfaces() -> dict[str, Any]:
    """The loops, on the zoogym that this process imports."""
    return runpy.run_path(str(LOOPS))


@functools.cache
def spell_of(game: str, case: str, size: int) -> Callable[[float], float]:
    """Gives the rate in a spell of so many seconds."""
    if case not in BATCHES:
        return interfaces()["INTERFACES"][case].start(game, size)
    players = importlib.import_module("zoogym.envs").new_game(game).players
    settings = {"dtype": case} if case == "uint8" else {}
    batches = importlib.import_module("zoogym.benchmarks.speed.batches")
    batch = batches.running_batch(game, players, size, reuse_buffers=True, **settings)
    return functools.partial(TIMING["rate"], lambda: len(batch.step(batch.sample_actions()).seat))


def cold_start(game: str, program: str) -> float:
    """Seconds from an empty cache, on all cores."""
    code = getattr(importlib.import_module("zoogym.benchmarks.speed.footprint"), program)
    with tempfile.TemporaryDirectory() as cache:
        started = time.time()
        done = subprocess.run(
            [sys.executable, "-c", code, game],
            env=os.environ | {"ZOOGYM_CACHE_DIR": cache},
            capture_output=True,
            check=True,
        )
        return float(done.stdout) - started


def answer_requests() -> None:
    for line in sys.stdin:
        game, case, size, seconds = line.split(";")
        print(cold_start(game, case) if case in STARTS else spell_of(game, case, int(size))(float(seconds)), flush=True)


@contextmanager
def worker_at(commit: str) -> Iterator[Callable[[str], float]]:
    """A process that has imported that commit, and times a spell on request."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "commit.zip")
        subprocess.run(["git", "archive", "--prefix=zoogym/", f"--output={archive}", commit], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        for top_level in Path(folder, "zoogym").glob("package/__init__.py"):  # version 0.2.0 has none
            shutil.copy(top_level, Path(folder, "zoogym"))
        environment = os.environ | {"PYTHONPATH": folder, "ZOOGYM_CACHE_DIR": folder, "OMP_NUM_THREADS": "1"}
        command = [sys.executable, __file__, WORKER_FLAG]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as process:

            def spell(request: str) -> float:
                print(request, file=process.stdin, flush=True)
                return float(process.stdout.readline() or sys.exit(f"{commit} failed at: {request}"))

            yield spell


def compare(old: Callable[[str], float], new: Callable[[str], float], request: str, pairs: int, unit: str) -> str:
    rates = {old: [], new: []}
    for number in range(1 + pairs):
        for side in (old, new) if number % 2 else (new, old):
            rates[side].append(side(request))
    before, after = (rates[side][1:] for side in (old, new))  # the first pair warms up
    ratios = [later / earlier for earlier, later in zip(before, after, strict=True)]
    low, ratio, high = statistics.quantiles(ratios, method="inclusive")
    medians = f"{statistics.median(before):,.1f} and {statistics.median(after):,.1f} {unit}"
    return f"{medians}; new over old {ratio:.2f} (quartiles {low:.2f} to {high:.2f})"


def main() -> None:
    known = interfaces()["INTERFACES"]
    cases = [*BATCHES, *(name for name, interface in known.items() if interface.threads == 1), "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("--games", nargs="+", default=["okavango", "zoo"])
    parser.add_argument("--cases", nargs="+", choices=cases, default=USUAL_CASES, metavar="CASE", help="; ".join(cases))
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 1024], help="games, where a case takes many")
    parser.add_argument("--seconds", type=float, default=0.15, help="of a spell")
    parser.add_argument("--pairs", type=int, default=15, help="of spells; at least 2")
    given = parser.parse_args()
    rates = [case for case in given.cases if case != "start"]
    with TIMING["one_core"](), worker_at(given.old) as old, worker_at(given.new) as new:
        for game, case in itertools.product(given.games, rates):
            if case in known and not interfaces()["is_offered"](case, game):
                continue
            unit = known[case].unit if case in known else "steps"
            for size in [1] if case in known and known[case].sizes == (1,) else given.sizes:
                figures = compare(old, new, f"{game};{case};{size};{given.seconds}", given.pairs, f"{unit} a second")
                print(f"{game}, {case}, size {size:,}: {figures}", flush=True)
    if "start" in given.cases:
        with worker_at(given.old) as old, worker_at(given.new) as new:
            for game, (program, name) in itertools.product(given.games, STARTS.items()):
                print(
                    f"{game}, {name}: {compare(old, new, f'{game};{program};1;0', START_PAIRS, 'seconds')}", flush=True
                )


if __name__ == "__main__":
    answer_requests() if sys.argv[1:] == [WORKER_FLAG] else main()
