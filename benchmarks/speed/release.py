"""This zoogym beside an older one, in alternating spells on one core."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.benchmarks.speed.adapters import GAMES, has_sb3
from zoogym.benchmarks.speed.peers import run_command
from zoogym.envs.errors import InputError
from zoogym.envs.kernel.cache import cache_folder

WORKER, SPELLS_A_ROUND = Path(__file__).with_name("release_worker.py"), 5
Spell = Callable[[str, str, int, float], float]


def install_release(source: str, say: Callable[[str], None]) -> Path:
    """Into a folder of its own. It uses this environment's libraries, so that only zoogym differs."""
    folder = cache_folder() / "peers" / f"zoogym-{hashlib.sha256(source.encode()).hexdigest()[:12]}"
    say(f"installing {source} into {folder}")
    flags = "--upgrade", "--no-deps", "--target", folder
    run_command(f"install {source}", sys.executable, "-m", "pip", "install", *flags, "--", source)
    return folder


@contextmanager
def _worker(variables: dict[str, str]) -> Iterator[Spell]:
    environment, pipe = os.environ | {"OMP_NUM_THREADS": "1"} | variables, subprocess.PIPE
    with subprocess.Popen([sys.executable, WORKER], stdin=pipe, stdout=pipe, text=True, env=environment) as process:

        def spell(*request: Any) -> float:
            assert process.stdin is not None
            assert process.stdout is not None
            print(*request, file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                raise InputError(f"a benchmark's worker failed at {' '.join(map(str, request))}")
            return float(answer)

        yield spell


def against_release(
    folder: Path, games: Sequence[str], sizes: Sequence[int], seconds: float, rounds: int
) -> list[dict[str, Any]]:
    """The release has float32 alone, so our uint8 is set against that. `spread` has the ratios' quartiles."""
    cases = [(dtype, size) for dtype in ("float32", "uint8") for size in sizes]
    cases += [("gymnasium", 1), *[("sb3", GAMES)] * has_sb3()]
    rows = []
    with (
        _worker({}) as ours,
        _worker({"PYTHONPATH": str(folder), "ZOOGYM_CACHE_DIR": str(folder / "kernels")}) as theirs,
    ):
        for game, (case, size) in ((game, case) for game in games for case in cases):
            sides = (ours, case), (theirs, case.replace("uint8", "float32"))
            rates = np.zeros((1 + SPELLS_A_ROUND * rounds, 2))
            for number, pair in enumerate(rates):
                for side in (number % 2, 1 - number % 2):
                    pair[side] = sides[side][0](game, sides[side][1], size, seconds)
            low, ratio, high = np.percentile(rates[1:, 0] / rates[1:, 1], [25, 50, 75]).tolist()  # the first warms up
            own, released = np.median(rates[1:], axis=0).tolist()
            rows.append({"game": game, "case": case, "size": size, "ours": own, "release": released})
            rows[-1] |= {"ratio": ratio, "spread": [low, high]}
    return rows
