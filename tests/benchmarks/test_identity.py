"""A contest knows a user's agent by what decides its play, and plays the agent that it was given."""

import functools
import os
import random
import threading

import numpy as np
import pytest
import torch

from tests.support import python, random_policy
from zoogym.agents import AgentError, Policy, load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError, load_game, new_game

SHORT = {"games": 4, "max_rounds": 3}
PLACE = 0


class Mine:
    def __init__(self, name):
        self.inner = load_agent(name, "zoo")

    def choose(self, game):
        return self.inner.choose(game)


class Holder:
    """It plays the same whatever it holds, so only its hash can tell two apart."""

    __slots__ = ("held",)

    def __init__(self, held):
        self.held = held

    def choose(self, game):
        return game.legal_moves()[0]


def closure(held):
    return lambda observation, mask: mask.argmax() + 0 * id(held)


def first_move(observation, mask, held):
    return mask.argmax()


@functools.cache
def place():
    return PLACE


def by_global(observation, mask):
    return mask.argmax() + 0 * place()


def network(seed):
    torch.manual_seed(seed)
    return torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU())


AGENTS = {
    "an inner agent": lambda which: Mine(("random", "expert")[which]),
    "an attribute": Holder,
    "a set": lambda which: Holder({"a", "b", f"c{which}"}),
    "an array": lambda which: Holder(np.arange(2000) == 1000 + which),
    "a seed": lambda which: Holder(random.Random(which)),
    "a network's weights": lambda which: Holder(network(which)),
    "a policy's weights": lambda which: Holder(random_policy("zoo", which)),
    "a closure": closure,
    "a partial function": lambda which: functools.partial(first_move, held=which),
    "a lambda's code": lambda which: (lambda _, mask: mask.argmax(), lambda _, mask: mask.argmax() + 0)[which],
    "a global": lambda which: globals().update(PLACE=which) or by_global,
}


@pytest.mark.parametrize("difference", AGENTS)
def test_another_agent_under_the_same_name_is_another_contest(difference, tmp_path):
    def play(which):
        return match("zoo", {"mine": AGENTS[difference](which), "greedy": "greedy"}, out=tmp_path, **SHORT)

    first = play(0)
    assert np.array_equal(play(0).rows, first.rows)
    with pytest.raises(InputError, match="holds a different match"):
        play(1)


def test_a_hash_is_the_same_in_another_process():
    code = "from tests.benchmarks.test_identity import *\n"
    code += "print([match('zoo', [make(0), 'greedy'], 2, max_rounds=1).agents.hash[0] for make in AGENTS.values()])"
    first, second = (python(code, PYTHONHASHSEED=seed).stdout for seed in (1, 2))
    assert (first, len(set(eval(first)))) == (second, len(AGENTS))


class Reader:
    def choose(self, game):
        return game.legal_moves()[int(os.environ["PLACE"])]


def test_what_an_agent_reads_from_outside_shows_in_its_games(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACE", "0")
    match("zoo", [Reader, "greedy"], out=tmp_path, **SHORT)
    monkeypatch.setenv("PLACE", "-1")
    with pytest.raises(InputError, match="something that they read has changed"):
        match("zoo", [Reader, "greedy"], out=tmp_path, **SHORT)


class Unseeded:
    def __init__(self):
        self.generator = random.Random()

    def choose(self, game):
        return self.generator.choice(game.legal_moves())


def test_an_unseeded_agent_resumes_with_a_warning(tmp_path):
    first = match("zoo", [Unseeded, "greedy"], 4, out=tmp_path)
    with pytest.warns(UserWarning, match="does not play repeatably"):
        assert np.array_equal(match("zoo", [Unseeded, "greedy"], 4, out=tmp_path).rows, first.rows)


@pytest.mark.parametrize("agent", [Holder(threading.Lock()), lambda: Holder(os.urandom(8))], ids=["lock", "random"])
def test_results_are_not_reused_where_play_cannot_be_told(agent, tmp_path):
    with pytest.warns(UserWarning, match="cannot be resumed"):
        assert match("zoo", [agent, "greedy"], out=tmp_path, **SHORT).summary["agents"][0]["hash"] is None
    with pytest.raises(InputError, match="cannot be told"):
        match("zoo", [agent, "greedy"], out=tmp_path, **SHORT)


class Forwarding:
    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        return getattr(self.inner, name)


class Wrapper(Forwarding):
    def choose(self, game):
        return game.legal_moves()[0]


class OwnChoice(Policy):
    def choose(self, game):
        return game.legal_moves()[0]


class OwnLogits(Policy):
    def logits(self, observations):
        return np.zeros((len(observations), self.spec.actions))


class Batched:
    def choose_batch(self, decisions):
        return decisions.action_mask.argmax(axis=1)


class LastInBatches:
    def choose_batch(self, decisions):
        return decisions.action_mask.shape[1] - 1 - decisions.action_mask[:, ::-1].argmax(axis=1)


class Child(LastInBatches):
    def choose(self, game):
        return game.legal_moves()[0]


def subclassed(kind):
    policy = random_policy("zoo")
    return kind(policy.spec, policy.layers, "relu")


def patched():
    agent = load_agent("expert", "zoo")
    agent.choose = lambda game: game.legal_moves()[0]
    return agent


FIRST_MOVERS = {
    "a wrapper round the expert": lambda: Wrapper(load_agent("expert", "zoo")),
    "a wrapper round a policy": lambda: Wrapper(random_policy("zoo")),
    "a subclass's choose": lambda: subclassed(OwnChoice),
    "a subclass's logits": lambda: subclassed(OwnLogits),
    "a replaced method": patched,
    "choose over an inherited choose_batch": Child,
    "choose_batch alone": Batched,
}


@pytest.mark.parametrize("kind", FIRST_MOVERS)
def test_an_agents_own_play_is_what_is_played(kind):
    expected = match("zoo", [Holder(0), "greedy"], 4, max_rounds=9).rows
    assert np.array_equal(match("zoo", [FIRST_MOVERS[kind](), "greedy"], 4, max_rounds=9).rows, expected)
    assert load_agent(FIRST_MOVERS[kind](), "zoo").choose(new_game("zoo")) == "route asia cw"


def test_a_wrapper_that_only_forwards_is_its_inner_agent():
    expert = load_agent("expert", "zoo")
    assert match("zoo", [Forwarding(expert), "greedy"], **SHORT).agents.hash[0] == expert.fingerprint


def test_an_agent_with_its_own_play_is_no_guide():
    with pytest.raises(InputError, match="a guide is"):
        load_agent("search(guide=tests.benchmarks.test_identity:patched)", "zoo")


def _is_weak_spot(observation):
    return observation[3] == 1 and observation[136 + 2] == 1  # a moose is for sale


def raising(observation, mask):
    return 1 / 0 if _is_weak_spot(observation) else mask.argmax()


def silent(observation, mask):
    return None if _is_weak_spot(observation) else mask.argmax()


class RaisingBatch:
    def choose_batch(self, decisions):
        return np.array([raising(*row) for row in zip(decisions.observation, decisions.action_mask, strict=True)])


@pytest.mark.parametrize("agent", [raising, silent, RaisingBatch])
def test_the_game_that_an_agent_failed_on_is_the_one_that_is_blamed(agent, tmp_path):
    with pytest.raises(AgentError) as caught:
        match("zoo", [agent, "greedy"], 4000, out=tmp_path)
    failed = load_game(tmp_path / "failed.jsonl")
    assert _is_weak_spot(failed.observation())
    assert f"in game {failed.notes['game_number']}, " in str(caught.value)
    assert failed.notes["game_number"] > 0
