"""Expectimax on `Positions`, for many games at once, against the agent that guides it.

python examples/expectimax.py --guide expert --games 1000
"""

import argparse
from typing import Any

import numpy as np

from zoogym.agents import load_agent
from zoogym.envs import CHANCE, OVER, Positions, new_game


def until_chance(positions: Positions, guide: Any) -> Positions:
    """The guide decides for everyone, until chance is due or the game is over."""
    while (deciding := positions.seat >= 0).any():
        asked = positions[deciding]
        positions[deciding] = asked.step(guide.act(asked))
    return positions


def win_chances(positions: Positions, guide: Any, depth: int) -> np.ndarray:
    """[N, players]: the mean over the next `depth` chance events, with the guide playing in between."""
    positions = until_chance(positions, guide)
    chances, waiting = guide.evaluate(positions), np.flatnonzero(positions.seat == CHANCE)
    if depth and len(waiting):
        parents = positions[waiting]
        children, rows, outcomes = parents.children()
        odds, chances[waiting] = parents.chances()[rows, outcomes], 0
        np.add.at(chances, waiting[rows], odds[:, None] * win_chances(children, guide, depth - 1))
    return chances


def search(positions: Positions, guide: Any, depth: int) -> np.ndarray:
    """For each position, the action whose child is best for the seat that decides."""
    children, rows, actions = positions.children()
    scores = np.full(positions.action_mask().shape, -1.0)
    scores[rows, actions] = win_chances(children, guide, depth)[np.arange(len(rows)), positions.seat[rows]]
    scores[np.arange(len(positions)), guide.act(positions)] += 1e-9  # the guide breaks ties
    return scores.argmax(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--guide", default="expert")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--depth", type=int, default=1, help="chance events to look past")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    guide, generator = load_agent(given.guide, "okavango", given.seed), np.random.default_rng(given.seed)

    own_seats = np.arange(given.games) % 2
    games = Positions.of(new_game("okavango", chance="manual"))[np.zeros(given.games, int)].sample(generator)
    while (games.seat != OVER).any():
        actions, own = guide.act(games), games.seat == own_seats
        actions[own] = search(games[own], guide, given.depth)
        games = games.step(actions).sample(generator)

    shares = (games.rewards[np.arange(given.games), own_seats] + 1) / 2
    wins, draws, losses = ((shares == share).sum() for share in (1, 0.5, 0))
    print(
        f"win share against {given.guide}: {shares.mean():.1%} ± {1.96 * shares.std() / given.games**0.5:.1%} "
        f"(wins {wins}, draws {draws}, losses {losses})"
    )


if __name__ == "__main__":
    main()
