"""A search agent's view of a whole game: how the win chances went, and which moves cost most."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.search import as_search
from zoogym.benchmarks.intervals import wilson
from zoogym.envs.history import History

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


def _weigh(history: History, search: Any, position: int, looks: int, better: str | None = None) -> CostlyMove:
    """The move played against `better`, or else against the move that looks best, over several analyses."""
    game = history.game_at(position, seed=0)
    wins, rollouts = defaultdict[str, float](float), defaultdict[str, int](int)
    for estimate in itertools.chain.from_iterable(search.analyse(game) for _ in range(looks)):
        wins[estimate.move] += estimate.win_chance * estimate.rollouts
        rollouts[estimate.move] += estimate.rollouts
    chances = {move: wilson(wins[move] / rollouts[move], rollouts[move]) for move in rollouts}
    played = game.move_of(history.trace.codes[position])
    better = better or max(chances, key=lambda move: chances[move].value)
    margin = math.hypot(*(chances[move].high - chances[move].low for move in (played, better))) / 2
    both = played, chances[played].value, better, chances[better].value
    return CostlyMove(position, game.round, game.seat or 0, *both, margin, rollouts[played])


def judge_game(history: History, judge: Any, seed: int, on_progress: Callable[[int, int], None]) -> Judgement:
    search, trace = as_search(judge, history.ruleset.spec.name, seed=seed), history.trace
    decisions, last = trace.decisions.tolist(), len(trace.rows) - 1
    first_looks = []
    for position in decisions:
        first_looks.append(_weigh(history, search, position, 1))
        on_progress(len(first_looks), len(decisions))
    # The largest of many noisy costs are partly luck, so the suspects are weighed again, on more and fresh rollouts.
    suspects = sorted(first_looks, key=lambda move: move.margin - move.cost)[:SUSPECTS]
    weighed = [_weigh(history, search, move.position, SECOND_LOOKS, move.better) for move in suspects if move.cost > 0]
    costliest = sorted((move for move in weighed if move.cost > move.margin), key=lambda move: -move.cost)[:COSTLIEST]

    evenly = [
        decisions[index] for index in np.linspace(0, len(decisions) - 1, min(CHART_POINTS, len(decisions)), dtype=int)
    ]
    chances = {}
    for position in sorted({*evenly, *(move.position for move in costliest), last}):
        game = history.game_at(position, seed=0)
        shares = [(reward * (game.players - 1) + 1) / game.players for reward in game.rewards]
        chances[position] = shares if game.over else list(search.win_chances(game))
    return Judgement(judge if isinstance(judge, str) else search.name, chances, costliest)
