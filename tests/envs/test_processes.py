import copy
import multiprocessing
import os
import pickle
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import loky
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


@pytest.fixture
def toy(tmp_path):
    """A kernel that takes a constant from another file. Gives the code that prints its result."""
    package = tmp_path / "zoogym" / "toy"
    package.mkdir(parents=True)
    (package / "constant.py").write_text("ANSWER = 1\n")
    (package / "between.py").write_text("from zoogym.toy.constant import ANSWER\n")
    (package / "top.py").write_text(
        "from zoogym.runtime.compiling.compiler import kernel\nfrom zoogym.toy.between import ANSWER\n"
        "@kernel\ndef answer() -> int:\n    return ANSWER\n"
    )
    found = f"import zoogym; zoogym.__path__ = [*zoogym.__path__, {str(package.parent)!r}]\n"
    return found + "from zoogym.toy.top import answer; print(answer())"


def test_a_kernel_is_cached_but_never_stale_or_damaged(toy, tmp_path):
    def run(**environment):
        done = python(toy, ZOOGYM_CACHE_DIR=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1, **environment)
        return int(done.stdout), "compiling" in done.stderr

    assert [run(), run(), run(NUMBA_BOUNDSCHECK=1)] == [(1, True), (1, False), (1, True)]
    (tmp_path / "zoogym" / "toy" / "constant.py").write_text("ANSWER = 2\n")
    assert run() == (2, True)
    for path in (tmp_path / "cache").glob("*.kernel"):
        path.write_bytes(path.read_bytes()[:-9])
    assert run() == (2, True)


def test_it_works_with_nowhere_to_write(toy, tmp_path):
    (tmp_path / "file").touch()
    assert python(toy, ZOOGYM_CACHE_DIR=tmp_path / "file" / "cache").stdout == "1\n"


def test_several_processes_compile_at_once(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOOGYM_CACHE_DIR", str(tmp_path / "cache"))
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", toy], **piped) for _ in range(3)]
    outputs, notices = zip(*(racer.communicate() for racer in racers), strict=True)
    assert (outputs, sum("compiling" in notice for notice in notices)) == (("1\n",) * 3, 1)
    assert (len(list((tmp_path / "cache").glob("*.kernel"))), python(toy).stderr) == (1, "")


@pytest.mark.skipif(loky.cpu_count() < 2, reason="it needs a second core")
def test_kernels_are_compiled_ahead_in_another_process(tmp_path):
    code = """
import time
from zoogym.runtime.compiling.ahead import compile_ahead
from zoogym.envs.okavango import rules
kernels, until = [rules.draw_chance, rules.list_chances, rules.clear_stale], time.time() + 120
compile_ahead(kernels)
while any(kernel.is_missing() for kernel in kernels) and time.time() < until:
    time.sleep(0.1)
print(sum(len(kernel.compiled.overloads) for kernel in kernels))
"""
    done = python(code, ZOOGYM_CACHE_DIR=tmp_path)
    assert (done.stdout, done.stderr) == ("3\n", "")  # this process would have announced its compiling


def test_old_kernels_are_pruned_and_nothing_else(toy, tmp_path):
    cache, month_ago = tmp_path / "cache", time.time() - 31 * 86_400
    cache.mkdir()
    stale, foreign = cache / f"zoogym.gone.kernel-{'0' * 24}.kernel", cache / "notes.kernel"
    recent = [cache / f"zoogym.toy.top.answer-{digit * 24}.kernel" for digit in "123456"]
    for days, path in enumerate([*recent, stale, foreign], 1):
        path.touch()
        os.utime(path, (0, time.time() - days * 86_400 if path in recent else month_ago))
    python(toy, ZOOGYM_CACHE_DIR=cache)
    assert [path.exists() for path in (*recent, stale, foreign)] == [True] * 3 + [False] * 4 + [True]


def test_a_team_that_has_stalled_works_alone_with_the_same_results():
    batches = [make_batch("zoo", 200, seed=0, threads=threads) for threads in (1, 2)]
    for until in (time.time_ns() + 10**12, 1):
        batches[1]._team._ledger[JOB, ALONE_UNTIL] = until
        np.testing.assert_equal(*([batch.reset(), batch.step(batch.sample_actions())] for batch in batches))
    assert batches[1]._team._ledger[JOB, ALONE_UNTIL] != 1 or len(os.sched_getaffinity(0)) == 1
