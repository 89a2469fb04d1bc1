"""Every public way to use the library, as loops to time.

The loops use public names alone, so `scripts/compare_commits.py` can run them on an earlier commit too.
"""

import functools
import importlib.util
import itertools
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from zoogym.agents import Decisions, load_agent
from zoogym.benchmarks import analysis, match
from zoogym.benchmarks.speed.timing import aec_loop, learner_rate, rate, single_step
from zoogym.envs import Game, InputError, Positions, layout_of, load_game, make_batch, new_game
from zoogym.training import collect, make_vec_env

Spell = Callable[[float], float]  # seconds -> how many units it made a second
WARM_UP_STEPS, LATE_STEPS = 40, 200  # a strong opponent thinks longer late in a game
OPPONENTS = ("greedy", "expert", "pretrained", "sparring", "champion")


ONE, MANY, USUAL = (1,), (12, 3000), (256,)  # games


class Interface(NamedTuple):
    unit: str
    sizes: tuple[int, ...]  # a small and a large input: games, positions or rows
    start: Callable[[str, int], Spell]  # (game, size)
    needs: str | None = None  # a module of an extra
    threads: int = 1


def _timed(work: Callable[[], int]) -> Spell:
    return functools.partial(rate, work)


def _players(game: str) -> int:
    return new_game(game).players


def _whole_games(game: str, move: Callable[[Game], object]) -> Spell:
    seeds = itertools.count()

    def play() -> int:
        played = new_game(game, next(seeds), max_rounds=50)
        moves = 0
        while not played.over:
            move(played)
            moves += 1
        return moves

    return _timed(play)


def by_names(game: str, size: int) -> Spell:
    choice = random.Random(0).choice
    return _whole_games(game, lambda played: played.play(choice(played.legal_moves())))


def by_numbers(game: str, size: int) -> Spell:
    choice = random.Random(0).choice
    return _whole_games(game, lambda played: played.play_action(choice(played.action_mask().nonzero()[0].tolist())))


def by_agent(game: str, size: int) -> Spell:
    agent = load_agent("expert", game, seed=0)
    return _whole_games(game, lambda played: played.play(agent.choose(played)))


def _middle_game(game: str) -> Game:
    played = new_game(game, 0)
    agent = load_agent("greedy", game, seed=0)
    while played.round < 5:
        played.play(agent.choose(played))
    return played


def _on_a_game(work: Callable[[Game], object]) -> Callable[[str, int], Spell]:
    def start(game: str, size: int) -> Spell:
        played = _middle_game(game)

        def once() -> int:
            work(played)
            return 1

        return _timed(once)

    return start


def aec(game: str, size: int, **settings: Any) -> Spell:
    from zoogym.envs.adapters.pettingzoo_envs import TurnEnv

    return _timed(aec_loop(TurnEnv(game, **settings), random.Random(0).random))


def parallel(game: str, size: int) -> Spell:
    from zoogym.envs.adapters.pettingzoo_envs import SimultaneousEnv

    env = SimultaneousEnv(game, max_rounds=50)
    env.reset(seed=0)
    choice = random.Random(0).choice

    def play() -> int:
        _, infos = env.reset()
        steps = 0
        while env.agents:
            active = infos[env.agents[0]]["active_agent"]
            *_, infos = env.step({active: choice(infos[active]["action_mask"].nonzero()[0].tolist())})
            steps += 1
        return steps

    return _timed(play)


def _learner(masks: Callable[[], Any], step: Callable[[Any], Any], is_late: bool = False) -> Spell:
    for _ in range(LATE_STEPS if is_late else WARM_UP_STEPS):
        learner_rate(masks, step, 0)
    return functools.partial(learner_rate, masks, step)


def _gymnasium_id(game: str) -> str:
    return f"zoogym.envs:zoogym/{game.title()}-v0"


def _gymnasium_env(game: str, **settings: Any) -> Any:
    return gymnasium.make(_gymnasium_id(game), **settings).unwrapped


def gymnasium_single(game: str, size: int, **settings: Any) -> Spell:
    env = _gymnasium_env(game, **settings)
    env.reset(seed=0)
    return _learner(env.action_masks, single_step(env))


def _vector_env(game: str, size: int, **settings: Any) -> Any:
    env = gymnasium.make_vec(_gymnasium_id(game), size, **settings)
    env.reset(seed=0)
    return env


def gymnasium_vector(game: str, size: int, **settings: Any) -> Spell:
    env = _vector_env(game, size, **settings)
    return _learner(env.action_masks, env.step, "opponents" in settings)


def with_children(game: str, size: int) -> Spell:
    """A learner that looks one move ahead by itself."""
    env = _vector_env(game, size)

    def step(actions: Any) -> None:
        env.step(actions)
        env.positions().children()

    return _learner(env.action_masks, step)


def _sb3_learner(env: Any) -> Spell:
    env.reset()
    return _learner(lambda: env.env_method("action_masks"), env.step)


def sb3_native(game: str, size: int, **settings: Any) -> Spell:
    return _sb3_learner(make_vec_env(game, size, seed=0, **settings))


def sb3_dummy(game: str, size: int, **settings: Any) -> Spell:
    from stable_baselines3.common.vec_env import DummyVecEnv

    return _sb3_learner(DummyVecEnv([functools.partial(_gymnasium_env, game, **settings)] * size))


def batch(game: str, size: int, **settings: Any) -> Spell:
    games = make_batch(game, size, seed=0, **settings)
    games.reset()

    def step() -> int:
        return len(games.step(games.sample_actions()).seat)

    for _ in range(WARM_UP_STEPS):
        step()
    return _timed(step)


def positions(game: str, size: int) -> Spell:
    """What a search does at a node."""
    some = Positions.of(_middle_game(game))[np.zeros(size, int)]

    def expand() -> int:
        children, _, _ = some.children()
        children.action_mask()
        return len(children.observation())

    return _timed(expand)


class NameBot:
    """An agent that plays one game at a time, by the moves' names."""

    def choose(self, game: Game) -> str:
        moves = game.legal_moves()
        return moves[game.round % len(moves)]


class MaskBot:
    """An agent that plays many games at a time, by their masks."""

    def choose_batch(self, decisions: Decisions) -> Any:
        counts = decisions.action_mask.cumsum(axis=1)
        return (counts > decisions.noise[:, None] * counts[:, -1:]).argmax(axis=1)


def contest(game: str, size: int, agent: Any) -> Spell:
    agents = [agent, *["greedy"] * (_players(game) - 1)]
    return _timed(lambda: match(game, agents, size, max_rounds=50).summary["games"])


def collected(game: str, size: int) -> Spell:
    agents = ["expert"] * _players(game)
    return _timed(lambda: len(collect(game, agents, size)))


def _played_games(game: str, size: int) -> Any:
    return analysis.play_games(game, ["expert"] * _players(game), size, seed=0)


def frame(game: str, size: int, make: Callable[[Any], Any]) -> Spell:
    """With the playing of its games, as a frame keeps what it has worked out of them."""

    def work() -> int:
        make(_played_games(game, size))
        return size

    return _timed(work)


def _on_a_finished_game(work: Callable[[Game, Path], object]) -> Callable[[str, int], Spell]:
    def start(game: str, size: int) -> Spell:
        played = _played_games(game, _players(game))[0]

        def once() -> int:
            with tempfile.TemporaryDirectory() as folder:
                work(played, Path(folder))
            return 1

        return _timed(once)

    return start


def _save_and_load(played: Game, folder: Path) -> None:
    played.save(folder / "game.jsonl")
    load_game(folder / "game.jsonl")


def _write_replay(played: Game, folder: Path) -> None:
    analysis.Replay(played).to_html(folder / "game.html")


def rendered(game: str, size: int, mode: str) -> Spell:
    env = _gymnasium_env(game, render_mode=mode)
    env.reset(seed=0)
    step = single_step(env)

    def step_and_render(actions: Any) -> None:
        step(actions)
        env.render()

    return functools.partial(learner_rate, env.action_masks, step_and_render)


def open_spiel(game: str, size: int) -> Spell:
    import pyspiel

    importlib.import_module("zoogym.envs.adapters.open_spiel")
    rules = pyspiel.load_game(f"zoogym_{game}", {"max_rounds": 50})
    generator = random.Random(0)

    def play() -> int:
        state = rules.new_initial_state()
        steps = 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, odds = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(generator.choices(outcomes, odds)[0])
            else:
                state.observation_tensor()
                state.apply_action(generator.choice(state.legal_actions()))
                steps += 1
        return steps

    return _timed(play)


def _vector_interfaces(name: str, start: Callable[..., Spell], needs: str | None) -> Iterator[tuple[str, Interface]]:
    for kind in ("vector", "masked", "planes", "effects"):
        yield f"{name}, {kind}", Interface("steps", MANY, functools.partial(start, observation=kind), needs)
    yield f"{name}, two threads", Interface("steps", MANY, functools.partial(start, threads=2), needs, threads=2)


INTERFACES = {
    "one game, by names": Interface("moves", ONE, by_names),
    "one game, by numbers": Interface("moves", ONE, by_numbers),
    "one game, by expert": Interface("moves", ONE, by_agent),
    "one game, observation": Interface("calls", ONE, _on_a_game(Game.observation)),
    "one game, clone": Interface("calls", ONE, _on_a_game(lambda played: played.clone(1))),
    "PettingZoo AEC": Interface("steps", ONE, aec),
    "PettingZoo Parallel": Interface("steps", ONE, parallel),
    "Gymnasium, one game": Interface("steps", ONE, gymnasium_single),
    **dict(_vector_interfaces("Gymnasium vector", gymnasium_vector, None)),
    "Gymnasium vector, with children": Interface("steps", MANY, with_children),
    **{
        f"Gymnasium vector, against {name}": Interface(
            "steps", USUAL, functools.partial(gymnasium_vector, opponents=name)
        )
        for name in OPPONENTS
    },
    **dict(_vector_interfaces("SB3 VecEnv", sb3_native, "sb3_contrib")),
    **dict(_vector_interfaces("batch", batch, None)),
    "positions": Interface("children", (1, 300), positions),
    "match, expert": Interface("games", (6, 3000), functools.partial(contest, agent="expert")),
    "match, choose": Interface("games", (6, 60), functools.partial(contest, agent=NameBot())),
    "match, choose_batch": Interface("games", (6, 600), functools.partial(contest, agent=MaskBot())),
    "collect": Interface("rows", (300, 50_000), collected),
    "frame of events": Interface("games", (6, 300), functools.partial(frame, make=analysis.events)),
    "frame of rounds": Interface("games", (6, 300), functools.partial(frame, make=analysis.rounds)),
    "frame of outcomes": Interface("games", (6, 300), functools.partial(frame, make=analysis.outcomes)),
    "record, saved and loaded": Interface("games", ONE, _on_a_finished_game(_save_and_load)),
    "replay as a page": Interface("games", ONE, _on_a_finished_game(_write_replay)),
    "render, ansi": Interface("steps", ONE, functools.partial(rendered, mode="ansi")),
    "render, rgb_array": Interface("steps", ONE, functools.partial(rendered, mode="rgb_array")),
    "OpenSpiel": Interface("steps", ONE, open_spiel, "pyspiel"),
}


def is_offered(name: str, game: str) -> bool:
    """Whether its extra is installed, and the game has what it needs."""
    needs = INTERFACES[name].needs
    if needs and importlib.util.find_spec(needs) is None:
        return False
    return not name.endswith("planes") or _has_planes(game)


def _has_planes(game: str) -> bool:
    try:
        return bool(layout_of(game).channels)
    except InputError:
        return False
