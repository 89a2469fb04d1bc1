"""An agent that plays here plays on local workers, and a local Ray cluster stays local."""

import subprocess
import sys

import pytest

from tests.support import python

SCRIPT = """
import functools, threading
import numpy as np
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError

@functools.lru_cache(maxsize=None)
def place(depth):
    return place(depth - 1) if depth else 0

def cached(observation, mask):
    return mask.nonzero()[0][place(3)]

class Wrapper:
    def __init__(self):
        self.inner = load_agent("random", "zoo", seed=0)
    def __getattr__(self, name):
        return getattr(self.inner, name)
    def choose(self, game):
        return self.inner.choose(game)

LOCK = threading.Lock()

def locked(observation, mask):
    with LOCK:
        return mask.argmax()

if __name__ == "__main__":
    import beside
    agents = [cached, Wrapper(), beside.locked]
    assert np.array_equal(*(match("zoo", agents, 12, max_rounds=5, workers=count).rows for count in (1, 2)))
    try:
        match("zoo", [locked, "greedy"], 2, workers=2)
    except InputError as error:
        print(error)
"""


def test_an_agent_plays_on_workers_or_the_message_says_what_to_change(tmp_path):
    (tmp_path / "beside.py").write_text(SCRIPT)
    assert "Move the agent and what it uses to the top level of a module" in python(SCRIPT, cwd=tmp_path).stdout


# As on Windows, where `getppid` goes on naming a parent that has died.
WORKER = """
import os, sys, time
from zoogym.runtime.processes import end_with

os.getppid = lambda: int(sys.argv[1])
end_with(os.getppid())
print("watching", flush=True)
time.sleep(20)
"""


def test_a_worker_ends_with_its_parent():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        worker = subprocess.Popen([sys.executable, "-c", WORKER, str(parent.pid)], stdout=subprocess.PIPE, text=True)
        assert (worker.stdout.readline(), worker.poll()) == ("watching\n", None)
        parent.kill()
        with worker:
            assert worker.wait() == 1


# Ray is never started here: its `init` only says how it would have been.
FAKE_RAY = """
import os, sys
from zoogym.benchmarks import match
from zoogym.envs import InputError

def fake_init(*arguments, **settings):
    raise RuntimeError(f"started with the switch at {os.environ.get('RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER')}")

def outcome(address):
    before = dict(os.environ)
    try:
        match("zoo", ["random", "random"], 2, ray=address)
    except InputError as error:
        print(error)
    assert dict(os.environ) == before
"""


def test_a_local_cluster_is_refused_where_ray_would_listen_beyond_loopback():
    pytest.importorskip("ray")
    code = FAKE_RAY + "import ray; ray.init = fake_init; outcome('local'); outcome('')"
    first, second = python(code).stdout.splitlines()
    assert "has already imported Ray" in first
    assert "must be a cluster's address" in second


def test_the_loopback_switch_holds_while_ray_starts_and_no_longer():
    pytest.importorskip("ray")
    code = FAKE_RAY + "from zoogym.training.local_ray import import_ray; import_ray(True).init = fake_init\n"
    code += "print(os.environ['RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER']); outcome('local'); outcome('127.0.0.1:1')"
    switch, local, remote = python(code, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=1).stdout.splitlines()
    assert (switch, "the switch at 0" in local, "use a new process" in remote) == ("1", True, True)
