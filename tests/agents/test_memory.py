"""Agents with memory: rows name their episode, and an object with `reset` plays one seat of one game at a time."""

import copy
import threading
from collections import defaultdict

import numpy as np
import pytest

from tests.support import pick, played
from zoogym.agents import AgentError, as_search, load_agent
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match, tournament
from zoogym.envs import Positions, new_game
from zoogym.training import collect, make_vec_env

SHORT = {"max_rounds": 4}


def nth_legal(mask, count):
    legal = np.flatnonzero(mask)
    return legal[count % len(legal)]


class ByRecord:
    """What the others must play: a move that depends on how often its seat has had a choice in this game."""

    def choose(self, game):
        lines = game.record(legal=True)[1:]
        count = sum(line.get("seat") == game.seat and len(line["legal"]) > 1 for line in lines)
        return game.move_of(nth_legal(game.action_mask(), count))


class ByReset:
    def reset(self):
        self.count = -1

    def choose(self, game):
        self.count += 1
        return game.move_of(nth_legal(game.action_mask(), self.count))


class ByEpisode:
    def __init__(self):
        self.counts = defaultdict(int)

    def choose_batch(self, decisions):
        assert (decisions.episode.dtype, decisions.episode_start.dtype) == (np.int64, np.bool_)
        actions = []
        for mask, episode, is_start in zip(
            decisions.action_mask, decisions.episode, decisions.episode_start, strict=True
        ):
            assert is_start == (episode not in self.counts)
            actions.append(nth_legal(mask, self.counts[episode]))
            self.counts[episode] += 1
        return np.array(actions)


def in_a_match(agent):
    return match("zoo", [agent, agent, "greedy"], 9, batch_size=2, **SHORT).rows.tolist()


def in_a_tournament_with_a_habit(agent):
    return tournament("zoo", [Habit(agent, {}), "greedy"], 6, **SHORT).rows.tolist()


def in_data(agent):
    return collect("okavango", [agent, agent], 150, seed=0, **SHORT).action.tolist()


def in_two_environments(agent):
    generator = np.random.default_rng(0)
    both = [make_vec_env("zoo", 3, seed=0, opponents=agent, max_rounds=2) for _ in range(2)]
    for envs in both:
        envs.reset()
    return [envs.step(pick(envs.action_masks(), generator))[0].tolist() for _ in range(25) for envs in both]


def in_games_side_by_side(agent):
    loaded = load_agent(agent, "zoo")
    records = []
    for _ in range(2):
        games = [new_game("zoo", seed, **SHORT) for seed in range(3)]
        while not all(game.over for game in games):
            for game in (game for game in games if not game.over):
                game.play(loaded.choose(game))
        records += [game.record() for game in games]
    return records


def on_copies_of_a_game(agent):
    """As the board asks."""
    loaded = load_agent(agent, "okavango")
    game = new_game("okavango", 0, **SHORT)
    while not game.over:
        game.play(loaded.choose(game.clone(1)))
    return game.record()


@pytest.mark.parametrize("make", [ByReset, ByEpisode])
@pytest.mark.parametrize(
    "place",
    [
        in_a_match,
        in_a_tournament_with_a_habit,
        in_data,
        in_two_environments,
        in_games_side_by_side,
        on_copies_of_a_game,
    ],
)
def test_an_agent_remembers_its_own_episode_and_no_other(place, make):
    assert place(make()) == place(ByRecord())


def test_it_plays_the_same_on_workers():
    expected = match("zoo", [ByRecord, ByRecord], 8, **SHORT).rows["decisions"][::2]
    assert np.array_equal(match("zoo", [ByReset(), ByEpisode], 8, workers=2, **SHORT).rows["decisions"][::2], expected)


def test_each_rollout_and_each_position_is_an_episode_of_its_own():
    late = played("okavango", 4, max_rounds=2)
    by_reset, by_episode = (as_search(agent, "okavango").analyse(late) for agent in (ByReset, ByEpisode))
    assert by_reset == by_episode
    rows = Positions.of([late] * 3)
    assert set(load_agent(ByReset, "okavango").act(rows)) == {late.action_mask().argmax()}


def test_a_copy_of_an_environment_goes_on_with_its_opponents_memory():
    envs = make_vec_env("zoo", 2, seed=0, opponents=ByReset(), **SHORT)
    envs.reset()
    for _ in range(3):
        envs.step(envs.action_masks().argmax(axis=1))
    twin = copy.deepcopy(envs)
    for _ in range(20):
        actions = envs.action_masks().argmax(axis=1)
        assert np.array_equal(envs.step(actions)[0], twin.step(actions)[0])


class Engine(ByReset):
    """It cannot be copied."""

    def __init__(self):
        self.lock = threading.Lock()
        self.games = 0

    def reset(self):
        super().reset()
        self.games += 1


def test_one_that_cannot_be_copied_plays_a_match_itself_and_needs_its_class_for_more():
    engine = Engine()
    match("zoo", [engine, "greedy"], 200, max_rounds=1)
    assert engine.games == 200
    assert in_a_match(Engine) == in_a_match(ByReset)
    with pytest.raises(AgentError, match=r"cannot be copied.*give its class"):
        in_a_match(engine)
