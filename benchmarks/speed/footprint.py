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
# Each command with the least work that it takes. One that has no small job only explains itself.
COMMANDS = (
    "--help",
    "match {game} greedy greedy --games 2",
    "tournament {game} greedy random --games 6",
    "play {game} human greedy --save game.jsonl",
    "replay game.jsonl",
    "scoreboard",
    *(f"{name} --help" for name in ("train", "exploit", "score", "progress", "bench", "compile")),
)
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


def command_seconds(game: str, rounds: int) -> dict[str, float]:
    """From starting Python to the end, once the kernels are cached."""
    times: dict[str, list[float]] = {command.format(game=game): [] for command in COMMANDS}
    for _ in range(1 + rounds):
        with tempfile.TemporaryDirectory() as folder:
            for command, taken in times.items():
                started = time.perf_counter()
                arguments = [sys.executable, "-m", "zoogym.cli", *command.split()]
                subprocess.run(arguments, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)
                taken.append(time.perf_counter() - started)
    return {command: statistics.median(taken[1:]) for command, taken in times.items()}


def soak(game: str, steps: int) -> dict[str, float]:
    """Memory after a tenth of the steps, when every slot has ended a game, and after all, with fresh arrays."""
    batch, sizes = make_batch(game, SOAK_BATCH, seed=0), []
    batch.reset()
    for tenths in (1, 9):
        for _ in range(-(-tenths * steps // 10 // SOAK_BATCH)):
            batch.step(batch.sample_actions())
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return {"steps": steps, "megabytes_early": sizes[0], "megabytes_late": sizes[1]}
