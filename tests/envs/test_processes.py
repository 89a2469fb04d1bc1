import copy
import multiprocessing
import os
import pickle
import random
import time
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

from tests.support import pick, python, random_policy
from zoogym.benchmarks import match
from zoogym.envs import make_batch, zoo_v0
from zoogym.runtime.threads import ALONE_UNTIL, JOB

ID = "zoogym.envs:zoogym/Zoo-v0"


def started(kind):
    if kind == "batch":
        env = make_batch("zoo", 70, seed=0, threads=2, reuse_buffers=True, max_rounds=9)
    elif kind == "aec":
        env = zoo_v0.env()
    else:
        settings = {"opponents": ["greedy", random_policy("zoo")], "shaping": 1.0}
        env = (
            gymnasium.make(ID, **settings) if kind == "single" else gymnasium.make_vec(ID, 3, max_rounds=4, **settings)
        )
    env.reset(seed=0)
    play(kind, env)
    return env


def play(kind, env):
    generator = np.random.default_rng(0)
    for _ in range(30):
        if kind == "batch":
            seen = env.step(env.sample_actions()).observation
        elif kind == "aec":
            env.step(pick(env.last()[0]["action_mask"], generator))
            seen = env.last()[0]["observation"]
        else:
            seen = env.step(pick(env.unwrapped.action_masks(), generator))[0]
    return seen.copy()


KINDS = ["batch", "aec", "single", "vector"]


def play_all(envs):
    return [play(kind, env) for kind, env in zip(KINDS, envs, strict=True)]


@pytest.mark.parametrize("kind", KINDS)
def test_an_environment_is_copied_and_pickled_mid_game(kind):
    env = started(kind)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = play(kind, env)
    del env
    assert all(np.array_equal(play(kind, twin), expected) for twin in twins)


def _report(envs, queue):
    queue.put(play_all(envs))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_environments_go_on_in_a_child_process(method):
    envs, context = [started(kind) for kind in KINDS], multiprocessing.get_context(method)
    queue = context.Queue()
    child = context.Process(target=_report, args=(envs, queue))
    child.start()
    found = queue.get(timeout=200)
    child.join()
    np.testing.assert_equal(found, play_all(envs))


def test_each_thread_can_have_its_own_environment():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda kind: play(kind, started(kind)), KINDS * 2))
    np.testing.assert_equal(found, play_all(map(started, KINDS)) * 2)


def test_global_generators_are_left_alone():
    before = random.getstate(), np.random.get_state()
    play_all(map(started, KINDS))
    assert match("zoo", ["greedy", "random"], 2).summary["games"] == 2
    np.testing.assert_equal((random.getstate(), np.random.get_state()), before)


def test_the_games_import_no_heavy_library():
    code = "import sys, zoogym.envs, zoogym.agents, zoogym.training, zoogym.benchmarks; print(*sys.modules)"
    assert not {"torch", "ray", "matplotlib", "pandas", "stable_baselines3"} & set(python(code).stdout.split())


def test_a_team_that_has_stalled_works_alone_with_the_same_results():
    batches = [make_batch("zoo", 200, seed=0, threads=threads) for threads in (1, 2)]
    for until in (time.time_ns() + 10**12, 1):
        batches[1]._team._queue[JOB, ALONE_UNTIL] = until
        np.testing.assert_equal(*([batch.reset(), batch.step(batch.sample_actions())] for batch in batches))
    assert batches[1]._team._queue[JOB, ALONE_UNTIL] != 1 or len(os.sched_getaffinity(0)) == 1
