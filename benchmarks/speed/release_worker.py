"""Times this zoogym or an older one: it reads `GAME CASE SIZE SECONDS` lines, and answers each with a spell's rate.

So it uses only names that the first release had.
"""

import functools
import importlib
import sys
from collections.abc import Callable

timing = importlib.import_module("timing")  # the file beside this one


@functools.cache
def spell_of(game: str, case: str, size: int) -> Callable[[float], float]:
    if case == "sb3":
        envs = importlib.import_module("zoogym.training").make_vec_env(game, size, seed=0)
        envs.reset()
        return functools.partial(timing.learner_rate, lambda: envs.env_method("action_masks"), envs.step)
    if case == "gymnasium":
        env = importlib.import_module("zoogym.agents.environments").make_env(game)
        env.reset(seed=0)
        return functools.partial(timing.learner_rate, env.action_masks, timing.single_step(env))
    players = importlib.import_module("zoogym.envs").new_game(game).players
    settings = {"dtype": case} if case == "uint8" else {}
    batch = importlib.import_module("zoogym.benchmarks.speed.batches").running_batch(
        game, players, size, reuse_buffers=True, **settings
    )
    return functools.partial(timing.rate, lambda: len(batch.step(batch.sample_actions()).seat))


if __name__ == "__main__":
    for line in sys.stdin:
        game, case, size, seconds = line.split()
        print(spell_of(game, case, int(size))(float(seconds)), flush=True)
