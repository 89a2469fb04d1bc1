"""In a contest a user's object itself plays. Its generators get a state for each chunk, and its files stay its own."""

import copy
import itertools
import multiprocessing
import random
import sys

import numpy as np
import pytest
import torch

from zoogym.agents import AgentError, load_agent
from zoogym.benchmarks import match, tournament
from zoogym.benchmarks.analysis import play_games
from zoogym.envs import InputError, load_game, new_game

GLOBAL_GENERATOR = random.Random(0)
DRAWS = {
    "random": lambda: (lambda own: lambda count: own.randrange(count))(random.Random(0)),
    "numpy": lambda: np.random.default_rng(0).integers,
    "RandomState": lambda: np.random.RandomState(0).randint,
    "torch": lambda: (lambda own: lambda count: torch.randint(count, (), generator=own))(
        torch.Generator().manual_seed(0)
    ),
    "a global": lambda: lambda count: GLOBAL_GENERATOR.randrange(count),
}


class Drawing:
    def __init__(self, kind="random"):
        self.draw = DRAWS[kind]()

    def choose(self, game):
        moves = game.legal_moves()
        return moves[int(self.draw(len(moves)))]


class GivenSeed(Drawing):
    def __init__(self, seed):
        self.draw = np.random.default_rng(seed).integers


class Delegating:
    def __init__(self):
        self.inner = load_agent("random", "zoo", seed=0)

    def choose(self, game):
        return self.inner.choose(game)


class HomeMade:
    """No library's generator holds its state."""

    def __init__(self):
        self.counter = itertools.count().__next__

    def choose(self, game):
        moves = game.legal_moves()
        return moves[self.counter() * 31 % len(moves)]


def spiel_bot():
    uniform = pytest.importorskip("open_spiel.python.bots.uniform_random")
    return uniform.UniformRandomBot(0, np.random.RandomState(0))


RANDOM_AGENTS = {kind: lambda kind=kind: Drawing(kind) for kind in DRAWS} | {
    "a class": lambda: Drawing,
    "a class with a fixed seed": lambda: f"{__name__}:GivenSeed(seed=3)",
    "a seeded built-in agent": Delegating,
    "OpenSpiel": spiel_bot,
    "home-made": HomeMade,
}


@pytest.mark.parametrize("kind", RANDOM_AGENTS)
def test_no_two_deals_meet_the_same_state_of_a_generator(kind, tmp_path):
    match("zoo", [RANDOM_AGENTS[kind](), "greedy"], 48, record=tmp_path, max_rounds=1)
    first_routes = {load_game(path).record()[1]["move"] for path in sorted(tmp_path.iterdir())[::2]}
    assert len(first_routes) > 12


def test_the_games_are_the_same_on_workers_and_again_and_the_generators_stay_as_they_were():
    agents = [*(Drawing(kind) for kind in DRAWS), Drawing, Delegating()]
    here, again, there = (tournament("zoo", agents, 72, max_rounds=3, workers=count) for count in (1, 1, 2))
    assert here.games.equals(again.games)
    assert here.games.equals(there.games)
    assert here.replay(70).round == here.games.rounds[70]
    assert agents[1].draw(2**40) == Drawing("numpy").draw(2**40)


def test_the_seed_that_a_generator_was_given_counts_in_every_chunk():
    first, second = (match("zoo", [GivenSeed(seed), "greedy"], 16, max_rounds=9).games[2:] for seed in (0, 1))
    assert not first.equals(second)


def test_a_state_that_every_worker_would_repeat_is_refused_there():
    with pytest.raises(InputError, match="every worker would begin with the same one"):
        match("zoo", [HomeMade(), "greedy"], 8, workers=2, max_rounds=1)


class Large:
    made = 0

    def __init__(self):
        Large.made += 1
        self.decisions = 0

    def __deepcopy__(self, copies):
        return Large()

    def choose(self, game):
        self.decisions += 1
        return game.legal_moves()[0]


def test_an_agent_is_neither_copied_nor_made_again_for_each_chunk():
    agent = Large()
    Large.made = 0
    results = match("zoo", [agent, Large], 32, max_rounds=1)
    assert (Large.made, agent.decisions) == (1, results.timing.decisions[0])


BOTS = {
    "at its top": "import strategy\nclass Bot:\n    def choose(self, game):\n        return strategy.pick(game)\n",
    "as it plays": "class Bot:\n    def choose(_, game):\n        from strategy import pick\n        return pick(game)",
}


def write_version(folder, bot, place):
    folder.mkdir(exist_ok=True)
    (folder / "bot.py").write_text(bot)
    (folder / "strategy.py").write_text("from setting import PLACE\npick = lambda game: game.legal_moves()[PLACE]\n")
    (folder / "setting.py").write_text(f"PLACE = {place}\n")
    return f"{folder}/bot.py:Bot"


@pytest.mark.parametrize(("imports", "workers"), [("at its top", 1), ("at its top", 2), ("as it plays", 2)])
def test_two_versions_of_a_bot_each_get_their_own_neighbours(imports, workers, tmp_path):
    versions = [write_version(tmp_path / name, BOTS[imports], place) for name, place in (("v1", 0), ("v2", -1))]
    alike = [lambda _, mask: mask.argmax(), lambda _, mask: mask.nonzero()[0][-1]]
    played = match("zoo", versions, 4, max_rounds=9, workers=workers)
    assert np.array_equal(played.rows, match("zoo", alike, 4, max_rounds=9).rows)
    assert "strategy" not in sys.modules


def test_a_module_that_the_program_imported_is_shared_only_with_the_bot_beside_it(tmp_path, monkeypatch):
    own, other = (write_version(tmp_path / name, BOTS["as it plays"], 0) for name in ("own", "other"))
    monkeypatch.syspath_prepend(tmp_path / "own")
    try:
        import strategy

        strategy.PLACE = 2
        moves = [copy.deepcopy(load_agent(name, "zoo")).choose(new_game("zoo")) for name in (own, other)]
        assert sys.modules["strategy"] is strategy
    finally:
        del sys.modules["strategy"], sys.modules["setting"]
    assert moves == [new_game("zoo").legal_moves()[place] for place in (2, 0)]


class Dying:
    def __init__(self, how):
        self.how = how

    def die(self):
        if self.how == "exits":
            sys.exit()
        raise BrokenPipeError

    def choose(self, game):
        self.die()


class DyingInBatches(Dying):
    def choose_batch(self, decisions):
        self.die()


class Stillborn(Dying):
    def __init__(self, how):
        super().__init__(how)
        self.die()


@pytest.mark.parametrize("how", ["exits", "breaks"])
@pytest.mark.parametrize("bot", ["Dying", "DyingInBatches", "Stillborn"])
@pytest.mark.parametrize("command", ["match zoo {} greedy --games 2", "score zoo {} --games 2"])
def test_an_agent_that_dies_is_an_error_that_names_it(command, bot, how, cli):
    arguments = [word.format(f"{__name__}:{bot}(how={how})") for word in command.split()]
    message = cli(*arguments, status=2).err
    assert bot in message
    assert {"exits": "SystemExit", "breaks": "BrokenPipeError"}[how] in message


@pytest.mark.parametrize("how", ["exits", "breaks"])
def test_an_opponent_that_dies_fails_a_run_and_a_study(how, cli):
    name = f"{__name__}:Dying(how={how})"
    settings = ["--steps", 8, "--set", "num_envs=2", "--set", "widths=4", "--opponents", name]
    assert "Dying" in cli("train", "zoo", "--out", "run", *settings, status=2).err
    with pytest.raises(AgentError, match="Dying"):
        play_games("zoo", [name, "greedy"], 2)


def test_workers_are_refused_in_a_process_that_cannot_have_children(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with pytest.raises(InputError, match=r"multiprocessing\.Pool"):
        match("zoo", ["greedy", "greedy"], 2, workers=2)
