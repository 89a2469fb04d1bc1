"""What a contest costs an agent that runs in Python: `python -m zoogym.benchmarks.speed.own_agents`. It needs Linux."""

import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from zoogym.agents import Decisions, load_agent
from zoogym.benchmarks import match
from zoogym.envs import OVER, Positions, new_game
from zoogym.runtime.arrays import Array

PLAYERS = {"okavango": 2, "zoo": 3}
RIVAL = "greedy"
GAMES, ROUNDS = 1000, 5
rows_asked: list[int] = []  # by call. It is global, as a contest plays with copies of an agent


class Sampler:
    """Any legal action."""

    def choose_batch(self, decisions: Decisions) -> Array:
        rows_asked.append(len(decisions.noise))
        counts = decisions.action_mask.cumsum(axis=1)
        return (counts > decisions.noise[:, None] * counts[:, -1:]).argmax(axis=1)


class Searcher:
    """The action whose child the expert likes best; it breaks ties. So small a search shows a contest's own cost."""

    def __init__(self, game: str) -> None:
        self.guide = load_agent("expert", game, seed=0)

    def act(self, positions: Positions) -> Array:
        rows_asked.append(len(positions))
        children, rows, actions = positions.children()
        scores = np.full(positions.action_mask().shape, -1.0)
        scores[rows, actions] = self.guide.evaluate(children)[np.arange(len(rows)), positions.seat[rows]]
        scores[np.arange(len(positions)), self.guide.act(positions)] += 1e-9
        return scores.argmax(axis=1)


def in_match(game: str, agent: Sampler | Searcher, games: int = GAMES) -> None:
    match(game, [agent, *[RIVAL] * (PLAYERS[game] - 1)], games)


def in_own_loop(game: str, agent: Searcher) -> None:
    """All games at once, and the agent is asked when every one of them waits for it."""
    rival, generator = load_agent(RIVAL, game, seed=0), np.random.default_rng(0)
    own_seats = np.arange(GAMES) % PLAYERS[game]
    games = Positions.of(new_game(game, chance="manual", players=PLAYERS[game]))[np.zeros(GAMES, int)].sample(generator)
    while (is_live := games.seat != OVER).any():
        games, own_seats = games[is_live], own_seats[is_live]
        is_rivals = games.seat != own_seats
        actor, rows = (rival, is_rivals) if is_rivals.any() else (agent, ~is_rivals)
        asked = games[rows]
        games[rows] = asked.step(actor.act(asked)).sample(generator)


def rows_a_call(game: str, agent: Sampler | Searcher) -> float:
    rows_asked.clear()
    in_match(game, agent)
    return statistics.mean(rows_asked)


def match_over_own_loop(game: str) -> list[float]:
    """All the time taken, for each of the search's decisions, in alternating rounds."""
    ratios = []
    for _ in range(ROUNDS):
        costs = []
        for play in (in_match, in_own_loop):
            rows_asked.clear()
            started = time.perf_counter()
            play(game, Searcher(game))
            costs.append((time.perf_counter() - started) / sum(rows_asked))
        ratios.append(costs[0] / costs[1])
    return ratios


def peak_megabytes(game: str, games: int) -> float:
    in_match(game, Sampler(), games)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    for game in PLAYERS:
        for agent in (Sampler(), Searcher(game)):
            print(f"{game}: {type(agent).__name__} gets {rows_a_call(game, agent):.0f} rows a call", flush=True)
        low, middle, high = statistics.quantiles(match_over_own_loop(game))
        print(f"{game}: a search's time in a match over that in its own loop: {middle:.2f} ({low:.2f} to {high:.2f})")
        for games in (10_000, 100_000):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                peak = fresh.submit(peak_megabytes, game, games).result()
            print(f"{game}: a match of {games:,} games peaks at {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
