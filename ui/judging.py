"""A search agent's view of a whole game: how the win chances went, and which moves cost most."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.loading import as_search
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.core.header import seat_shares
from zoogym.envs.game import game_at
from zoogym.envs.records.history import History

CHART_POINTS, SUSPECTS, SECOND_LOOKS, COSTLIEST = 150, 20, 10, 5


class CostlyMove(NamedTuple):
    position: int  # in the trace, before the move
    round: int
    seat: int
    played: str
    played_chance: float
    better: str
    better_chance: float
    margin: float  # half the width of the cost's 95% interval
    rollouts: int  # behind the move played

    @property
    def cost(self) -> float:
        return self.better_chance - self.played_chance

    def __str__(self) -> str:
        return (
            f"round {self.round}: player {self.seat}'s '{self.played}' cost {100 * self.cost:.0f} ± "
            f"{100 * self.margin:.0f} points of win chance: {self.played_chance:.0%} against "
            f"{self.better_chance:.0%} after '{self.better}' ({self.rollouts:,} rollouts)"
        )


class Judgement(NamedTuple):
    judge: str
    chances: dict[int, list[float]]  # by position in the trace: each seat's win chance
    costliest: list[CostlyMove]  # the worst first


def _weigh(
    history: History, search: SearchAgent, position: int, rollouts: int, better: str | None = None
) -> CostlyMove:
    """The move played against `better`, or else against the move that looks best."""
    game = game_at(history, position, seed=0)
    estimates = {estimate.move: estimate for estimate in search.analyse(game, rollouts)}
    played, other = estimates[game.move_of(history.trace.codes[position])], estimates[better or next(iter(estimates))]
    margin = math.hypot(played.high - played.low, other.high - other.low) / 2
    chances = played.move, played.win_chance, other.move, other.win_chance
    return CostlyMove(position, game.round, game.seat or 0, *chances, margin, played.rollouts)


def judge_game(history: History, judge: Any, seed: int, on_progress: Callable[[int, int], None]) -> Judgement:
    search, trace = as_search(judge, history.ruleset.spec.name, seed=seed), history.trace
    decisions, last = trace.decisions.tolist(), len(trace.rows) - 1
    first_looks = []
    for position in decisions:
        first_looks.append(_weigh(history, search, position, 1))
        on_progress(len(first_looks), len(decisions))
    # The largest of many noisy costs are partly luck, so the suspects are weighed again, on more and fresh rollouts.
    suspects = sorted(first_looks, key=lambda move: move.margin - move.cost)[:SUSPECTS]
    weighed = [
        _weigh(history, search, move.position, SECOND_LOOKS * move.rollouts, move.better)
        for move in suspects
        if move.cost > 0
    ]
    costliest = sorted((move for move in weighed if move.cost > move.margin), key=lambda move: -move.cost)[:COSTLIEST]

    evenly = [
        decisions[index] for index in np.linspace(0, len(decisions) - 1, min(CHART_POINTS, len(decisions)), dtype=int)
    ]
    chances = {}
    for position in sorted({*evenly, *(move.position for move in costliest), last}):
        game = game_at(history, position, seed=0)
        shares = seat_shares(game.state.winners, game.players).tolist()
        chances[position] = shares if game.over else list(search.win_chances(game))
    return Judgement(judge if isinstance(judge, str) else search.name, chances, costliest)
