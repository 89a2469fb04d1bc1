"""How long the first step takes to come, and whether memory stays flat."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

from zoogym.envs.batch import make_batch

FIRST_STEP = """
import sys, time
from zoogym.envs import make_batch
batch = make_batch(sys.argv[1], 1)
batch.reset()
batch.step(batch.sample_actions())
print(time.time())
"""
FIRST_MATCH = """
import sys, time
from zoogym.benchmarks import match
match(sys.argv[1], ["champion", "greedy"], games=1, max_rounds=1)
print(time.time())
"""
SOAK_BATCH = 1024


def _cold_and_cached(program: str, game: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:

        def start() -> float:
            command, started = [sys.executable, "-c", program, game], time.time()
            done = subprocess.run(
                command, env=os.environ | {"ZOOGYM_CACHE_DIR": cache}, capture_output=True, check=True
            )
            return float(done.stdout) - started

        return start(), statistics.median(start() for _ in range(3))


def start_seconds(game: str) -> dict[str, float]:
    """From starting Python: with an empty cache, then with what that left."""
    times = *_cold_and_cached(FIRST_STEP, game), *_cold_and_cached(FIRST_MATCH, game)
    return dict(zip(("cold", "cached", "champion_cold", "champion_cached"), times, strict=True))


def soak(game: str, steps: int) -> dict[str, float]:
    """Memory after a tenth of the steps, when every slot has ended a game, and after all, with fresh arrays."""
    batch, sizes = make_batch(game, SOAK_BATCH, seed=0), []
    batch.reset()
    for tenths in (1, 9):
        for _ in range(-(-tenths * steps // 10 // SOAK_BATCH)):
            batch.step(batch.sample_actions())
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return {"steps": steps, "megabytes_early": sizes[0], "megabytes_late": sizes[1]}
