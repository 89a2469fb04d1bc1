"""A judge's view of a whole game: how the win chances went, what each seat's moves cost, and its luck."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.planning.luck import luck_in
from zoogym.agents.profile import profile_of
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.core.header import legal_actions
from zoogym.envs.game import Game, game_at
from zoogym.envs.positions import positions_of
from zoogym.envs.records.history import History

SUSPECTS, SECOND_LOOKS, COSTLIEST = 20, 10, 5
FULL_CHART_POINTS, FEWEST_ROLLOUTS = 150, 30  # a longer game's steps share the rollouts of so many
LEAST_COST = 0.01  # that is marked, where there is no interval


class CostlyMove(NamedTuple):
    position: int  # in the trace, before the move
    round: int
    seat: int
    played: str
    played_chance: float
    better: str
    better_chance: float
    margin: float | None  # half the width of the cost's 95% interval; None where nothing was sampled
    rollouts: int  # behind the move played

    @property
    def cost(self) -> float:
        return self.better_chance - self.played_chance

    @property
    def is_clear(self) -> bool:
        return self.cost > (self.margin or LEAST_COST)

    def __str__(self) -> str:
        margin = f" ± {100 * self.margin:.1f}" if self.margin and self.margin >= 0.0005 else ""
        return (
            f"round {self.round}: player {self.seat}'s '{self.played}' cost {100 * self.cost:.1f}{margin} points of "
            f"win chance: {self.played_chance:.1%} against {self.better_chance:.1%} after '{self.better}'"
        ) + f" ({self.rollouts:,} rollouts)" * bool(self.rollouts)


class SeatReview(NamedTuple):
    seat: int
    decisions: int
    loss_per_decision: float  # in win chance
    luck: float  # what its own and the others' chance events brought it in all, above their means

    def __str__(self) -> str:
        return (
            f"player {self.seat} lost {100 * self.loss_per_decision:.2f} points of win chance a decision, "
            f"over {self.decisions:,} decisions; its luck was {100 * self.luck:+z.0f} points"
        )


class _Verdict(NamedTuple):
    judge: str
    chances: dict[int, list[float]]  # by position in the trace: each seat's win chance
    costliest: list[CostlyMove]  # the worst first


class Judgement(_Verdict):
    """It unpacks into the three fields above."""

    assumes: str
    seats: list[SeatReview]
    moves: list[CostlyMove]  # every decision that was weighed, in order


def _by_network(adviser: Adviser, game: Game, position: int, played: int, actions: list[int]) -> CostlyMove:
    chances = adviser.chances_after(game, [played, *actions]).tolist()
    best = int(np.argmax(chances))
    moves = game.move_of(played), chances[0], game.move_of([played, *actions][best]), chances[best]
    return CostlyMove(position, game.round, game.seat or 0, *moves, None, 0)


def _by_rollouts(
    search: SearchAgent, game: Game, position: int, played: int, others: list[int], rollouts: int
) -> CostlyMove:
    estimates = {estimate.move: estimate for estimate in search.analyse(game, rollouts)}
    own = estimates[game.move_of(played)]
    other = max((estimates[game.move_of(action)] for action in others), key=lambda estimate: estimate.win_chance)
    margin = math.hypot(*np.nan_to_num([own.high - own.low, other.high - other.low])) / 2
    moves = own.move, own.win_chance, other.move, other.win_chance
    return CostlyMove(position, game.round, game.seat or 0, *moves, margin or None, own.rollouts)


def _weigh(history: History, adviser: Adviser, position: int) -> CostlyMove | None:
    """An offer counts as one decision, at its last step, and is weighed against calling it off."""
    game, played = game_at(history, position, seed=0), int(history.trace.codes[position])
    profile = profile_of(history.ruleset.spec)
    if profile.is_offering(history.trace.state(position + 1)):
        return None
    if profile.is_offering(game.state):
        return _by_network(adviser, game, position, played, legal_actions(game.state)[:1])
    actions = adviser.weighed_actions(game)
    if len(actions) < 2:
        return None
    if adviser.search:
        return _by_rollouts(adviser.search, game, position, played, actions, 1)
    return _by_network(adviser, game, position, played, actions)


def _costliest(history: History, adviser: Adviser, moves: list[CostlyMove]) -> list[CostlyMove]:
    """The largest of many noisy costs are partly luck, so the suspects are weighed again, on more rollouts."""
    suspects = [
        move for move in sorted(moves, key=lambda move: (move.margin or 0) - move.cost)[:SUSPECTS] if move.cost > 0
    ]
    for index, move in enumerate(suspects):
        if adviser.search and move.rollouts:
            game = game_at(history, move.position, seed=0)
            actions = game.action_of(move.played), [game.action_of(move.better)]
            suspects[index] = _by_rollouts(adviser.search, game, move.position, *actions, SECOND_LOOKS * move.rollouts)
    clear = (move for move in suspects if move.is_clear)
    return sorted(clear, key=lambda move: -move.cost)[:COSTLIEST]


def judge_game(
    history: History, adviser: Adviser, charted: Sequence[int], on_progress: Callable[[int, int], None]
) -> Judgement:
    """`charted` are the positions whose win chances are wanted."""
    trace, decisions = history.trace, history.trace.decisions.tolist()
    moves: list[CostlyMove] = []
    for done, position in enumerate(decisions, 1):
        moves += filter(None, [_weigh(history, adviser, position)])
        on_progress(done, len(decisions))
    costliest = _costliest(history, adviser, moves)
    positions = sorted({*charted, *(move.position for move in costliest)})
    budget = adviser.search.rollouts if adviser.search else 0
    rollouts = min(max(budget * FULL_CHART_POINTS // len(positions), FEWEST_ROLLOUTS), budget)
    chances = adviser.win_chances(positions_of(history.ruleset, trace.rows[positions]), rollouts)
    judgement = Judgement(adviser.name, dict(zip(positions, chances.tolist(), strict=True)), costliest)
    judgement.assumes, judgement.moves, judgement.seats = adviser.assumes(), moves, []
    for seat, luck in enumerate(luck_in(trace, adviser.policy).sum(axis=0).tolist()):
        costs = [move.cost for move in moves if move.seat == seat]
        judgement.seats.append(SeatReview(seat, len(costs), sum(costs) / max(len(costs), 1), luck))
    return judgement
