"""How long users wait where it could go badly: `python -m zoogym.benchmarks.speed.waits`. It needs Linux."""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time

from zoogym.benchmarks.contests.running import make_plan, run_plan
from zoogym.benchmarks.speed.batches import running_batch
from zoogym.envs.core.spec import GAMES

# Each with the seconds after which Ctrl-C comes.
COMMANDS = [
    ("match okavango search greedy --precision 0.02", 5),
    ("match okavango search greedy --precision 0.02 --workers 2", 8),
    ("train okavango --opponents search", 15),
    ("train zoo --method lookahead --imitate pretrained", 15),
    ("bench", 5),
]
SPELLS, SPELL_SECONDS = 11, 0.2


def seconds_to_stop(command: str, after: float) -> float:
    with tempfile.TemporaryDirectory() as folder:
        arguments = [sys.executable, "-m", "zoogym.cli", *command.split()]
        with subprocess.Popen(arguments, cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True) as process:
            time.sleep(after)
            os.killpg(process.pid, signal.SIGINT)
            asked = time.perf_counter()
            if process.wait() != 130:
                raise RuntimeError(f"zoogym {command} ended with the status {process.returncode}")
            return time.perf_counter() - asked


def seconds_to_summarise(game: str, agents: int) -> float:
    """A tournament of the default length, between agents that are about equal but for one in ten."""
    names = ["greedy" if index % 10 else "random" for index in range(agents)]
    results = run_plan(make_plan("tournament", game, names, None, 0, None, {}))
    started = time.perf_counter()
    _ = results.summary
    return time.perf_counter() - started


def two_threads_to_one(game: str, size: int) -> list[float]:
    """The time of a step on two threads over that on one, in alternating spells."""
    batches = [running_batch(game, 2, size, reuse_buffers=True, threads=threads) for threads in (1, 2)]

    def steps(index: int) -> float:
        batch, count, started = batches[index], 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < SPELL_SECONDS:
            count += len(batch.step(batch.sample_actions()).seat)
        return count / elapsed

    return [steps(0) / steps(1) for _ in range(SPELLS)]


def _print_threads(when: str) -> None:
    for game in GAMES:
        for size in (256, 1024, 4096):
            low, middle, high = statistics.quantiles(two_threads_to_one(game, size))
            print(
                f"two threads' time over one's, {when}, {size} games of {game}: {middle:.2f} ({low:.2f} to {high:.2f})"
            )


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would hand on that it is ignored
    for command, after in COMMANDS:
        print(f"Ctrl-C in zoogym {command}: {seconds_to_stop(command, after):.2f} s")
    for game in GAMES:
        for agents in (20, 40, 200):
            print(f"the summary of {agents} agents in {game}: {seconds_to_summarise(game, agents):.1f} s")
    _print_threads("cores free")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            _print_threads("another core busy")
        finally:
            busy.kill()


if __name__ == "__main__":
    main()
