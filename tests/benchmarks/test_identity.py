"""A contest knows a user's agent by what decides its play, and plays the agent that it was given."""

import dataclasses
import functools
import os
import random
import shutil
import threading

import numpy as np
import pytest
import torch

from tests.bots import Dicey, Moody
from tests.support import DATA, python, random_policy
from zoogym.agents import AgentError, Decisions, Policy, load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError, load_game, new_game

SHORT = {"games": 4, "max_rounds": 3}
WEIGHTS = np.zeros(2)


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
    weights = np.full(3, float(held))
    return lambda observation, mask: mask.argmax() + 0 * len(weights)


def first_move(observation, mask, held):
    return mask.argmax()


def by_global(observation, mask):
    return mask.argmax() + 0 * len(WEIGHTS)


class Declared(Holder):
    @property
    def fingerprint(self):
        return self.held[0]


def versioned(which):
    return type("Versioned", (Holder,), {"version": which})(0)


@dataclasses.dataclass
class Annotated:
    depth: int = 0

    def choose_batch(self, decisions: Decisions) -> np.ndarray:
        return decisions.action_mask.argmax(axis=1)


def network(seed):
    torch.manual_seed(seed)
    return torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU())


AGENTS = {
    "an inner agent": lambda which: Mine(("random", "expert")[which]),
    "an attribute": Holder,
    "a set": lambda which: Holder({"a", "b", f"c{which}"}),
    "an array": lambda which: Holder(np.arange(2000) == 1000 + which),
    "a declared fingerprint": lambda which: Declared([which, os.urandom(4)]),
    "a declared version": versioned,
    "a dataclass's field": Annotated,
    "a network's weights": lambda which: Holder(network(which)),
    "a policy's weights": lambda which: Holder(random_policy("zoo", which)),
    "a closure": closure,
    "a partial function": lambda which: functools.partial(first_move, held=which),
    "global weights": lambda which: globals().update(WEIGHTS=np.full(2, float(which))) or by_global,
}


KNOWN_BY_NAME_OR_WEIGHTS = [
    "an inner agent",
    "a declared fingerprint",
    "a declared version",
    "a network's weights",
    "a policy's weights",
]


@pytest.mark.parametrize("difference", KNOWN_BY_NAME_OR_WEIGHTS)
def test_another_version_or_other_weights_under_the_same_name_are_another_contest(difference, tmp_path):
    def play(which):
        return match("zoo", {"mine": AGENTS[difference](which), "greedy": "greedy"}, out=tmp_path, **SHORT)

    first = play(0)
    assert np.array_equal(play(0).rows, first.rows)
    with pytest.raises(InputError, match="another version, settings or weights"):
        play(1)


def hashes(which):
    return [load_agent(make(which), "zoo").fingerprint for make in AGENTS.values()]


def test_a_hash_follows_what_an_agent_holds_and_is_the_same_in_another_process():
    elsewhere = python("from tests.benchmarks.test_identity import hashes; print(hashes(0))").stdout
    assert elsewhere == f"{hashes(0)}\n"
    assert len({*hashes(0), *hashes(1)}) == 2 * len(AGENTS)


class Rare:
    """Its setting shows in a few of many games."""

    def __init__(self, place):
        self.place = place
        self.calls = 0

    def choose(self, game):
        self.calls += 1
        is_rare = game.state.card == 11 and game.round == 1 and game.state.zoos[0].route == 0
        return game.legal_moves()[self.place if is_rare else 0]


def test_an_agent_that_holds_anything_else_must_repeat_every_stored_game(tmp_path):
    def calls(agent):
        agent.calls = 0
        match("zoo", [agent, "greedy"], 600, out=tmp_path, max_rounds=2)
        return agent.calls

    agent = Rare(0)
    all_games = calls(agent)
    assert 0 < calls(agent) < all_games / 4
    agent.note = "changed"
    assert calls(agent) == all_games
    with pytest.raises(InputError, match="do not repeat its stored games"):
        calls(Rare(-1))


class Reader:
    def choose(self, game):
        return game.legal_moves()[int(os.environ["PLACE"])]


def test_what_an_agent_reads_from_outside_shows_in_its_games(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACE", "0")
    results = match("zoo", [Reader, "greedy"], out=tmp_path, max_rounds=30, games=4)
    monkeypatch.setenv("PLACE", "-1")
    with pytest.raises(InputError, match="does not play repeatably"):
        results.replay(0)
    with pytest.raises(InputError, match="do not repeat its stored games"):
        match("zoo", [Reader, "greedy"], out=tmp_path, max_rounds=30, games=4)


class Unseeded:
    def __init__(self):
        self.generator = random.Random()

    def choose(self, game):
        return self.generator.choice(game.legal_moves())


def test_an_agent_that_does_not_repeat_its_games_is_refused_their_reuse(tmp_path):
    match("zoo", [Unseeded, "greedy"], 4, out=tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(InputError, match="generator that has no seed"):
        match("zoo", [Unseeded, "greedy"], 4, out=tmp_path)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("agent", [Holder(threading.Lock()), lambda: Holder(os.urandom(8))], ids=["lock", "random"])
def test_what_an_agent_holds_beside_its_weights_does_not_stop_it_resuming(agent, tmp_path):
    first = match("zoo", [agent, "greedy"], out=tmp_path, **SHORT)
    stamps = [path.stat().st_ino for path in sorted(tmp_path.glob("chunks/*"))]
    assert match("zoo", [agent, "greedy"], out=tmp_path, **SHORT).games.equals(first.games)
    assert [path.stat().st_ino for path in sorted(tmp_path.glob("chunks/*"))] == stamps


HELPER = """
def place(game):
    is_rare = game.state.card == 11 and game.round == 1 and game.state.zoos[0].route == 0
    return {} if is_rare else 0
"""
BOT = """
class Bot:
    def choose(self, game):
        {}
        return game.legal_moves()[place(game)]
"""
EDITED_FILES = {
    "its own file": lambda helper: {"bot.py": helper + BOT.format("")},
    "a helper": lambda helper: {"bot.py": "from rare import place" + BOT.format(""), "rare.py": helper},
    "a package that it imports as it plays": lambda helper: {
        "bot.py": BOT.format("from rare.inner import place"),
        "rare/__init__.py": "",
        "rare/inner.py": helper,
    },
}


@pytest.mark.parametrize("edited", EDITED_FILES)
def test_an_edit_is_refused_if_it_changes_any_stored_game_and_only_then(edited, tmp_path):
    def play(helper):
        for name, text in EDITED_FILES[edited](helper).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        agents = [f"{tmp_path}/bot.py:Bot", "greedy"]
        return match("zoo", agents, 600, out=tmp_path / "out", max_rounds=2, batch_size=16)

    first = play(HELPER.format(" 0"))
    with pytest.raises(InputError, match="do not repeat its stored games"):
        play(HELPER.format("-1"))
    assert np.array_equal(play("# a remark" + HELPER.format(" 0")).rows, first.rows)


def test_two_agents_with_one_hash_keep_their_records_apart(tmp_path):
    for agent in (lambda _, mask: mask.argmax(), lambda _, mask: mask.nonzero()[0][-1]):
        for _ in range(2):
            match("zoo", [agent, "greedy"], record=tmp_path, **SHORT)
    assert len(list(tmp_path.iterdir())) == 2 * SHORT["games"]


def test_a_contest_of_format_2_with_users_agents_goes_on(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "contest-2-own", tmp_path / "contest")
    expected = (folder / "games.csv").read_text()
    stamps = {path: path.stat().st_ino for path in folder.glob("chunks/*")}
    agents = {"moody": Moody, "dicey": Dicey, "greedy": "greedy"}
    with pytest.raises(InputError, match="do not repeat its stored games"):
        match("zoo", agents | {"dicey": Batched}, 12, out=folder, max_rounds=60)
    for _ in range(2):
        match("zoo", agents, 12, out=folder, max_rounds=60)
        assert ({path: path.stat().st_ino for path in stamps}, (folder / "games.csv").read_text()) == (stamps, expected)


def test_a_contest_of_format_3_goes_on(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "contest-3", tmp_path / "contest")
    expected = (folder / "games.csv").read_text()
    stamps = {path: path.stat().st_ino for path in folder.glob("chunks/*")}
    match("zoo", {"moody": Moody, "dicey": Dicey, "greedy": "greedy"}, 12, out=folder, max_rounds=60)
    assert ({path: path.stat().st_ino for path in stamps}, (folder / "games.csv").read_text()) == (stamps, expected)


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


def test_a_guide_plays_by_its_own_play():
    search = load_agent("search(guide=tests.benchmarks.test_identity:patched, caution=100, rollouts=8)", "zoo", 0)
    assert search.choose(new_game("zoo")) == "route asia cw" != load_agent("expert", "zoo", 0).choose(new_game("zoo"))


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
