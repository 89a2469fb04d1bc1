"""A judge's view of a whole game: how the win chances went, what each seat's moves cost, and its luck."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.advice.costs import FEWEST_ROLLOUTS, CostlyMove, PlayedMove, cost_of, move_at, resampled
from zoogym.agents.advice.luck import luck_in
from zoogym.agents.judging.estimates import mean_interval
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.game import game_at
from zoogym.envs.positions import positions_of
from zoogym.envs.records.history import History
from zoogym.ui.teaching.explaining import explained
from zoogym.ui.words import move_words

COSTLIEST = 5  # moves that are listed
SUSPECTS = 20  # moves that get a second look
SECOND_LOOK = 3  # times the rollouts of the first
FULL_CHART_POINTS = 150  # a longer game's steps share the rollouts of so many


class SeatReview(NamedTuple):
    seat: int
    decisions: int
    loss_per_decision: float  # in win chance
    luck: float  # what its own and the others' chance events brought it in all, above their means
    low: float | None  # the 95% interval of its loss, over its decisions; None with fewer than two
    high: float | None

    def __str__(self) -> str:
        span = "" if self.low is None or self.high is None else f" ({100 * self.low:.2f} to {100 * self.high:.2f})"
        return (
            f"player {self.seat} lost {100 * self.loss_per_decision:.2f} points{span} of win chance a decision, "
            f"over {self.decisions:,} decisions; its luck was {100 * self.luck:+z.0f} points"
        )


@dataclass(frozen=True)
class Judgement:
    judge: str  # its name
    assumes: str  # what its figures mean
    chances: dict[int, list[float]]  # by position in the trace: each seat's win chance
    costliest: list[CostlyMove]  # the worst first
    moves: list[CostlyMove]  # every decision that was weighed, in order
    seats: list[SeatReview]


def weigh(adviser: Adviser, played: PlayedMove) -> CostlyMove | None:
    """Its cost, with both moves in words."""
    move = cost_of(adviser, played)
    if move is None:
        return None
    game = played.game
    return move._replace(played_words=move_words(game, move.played), better_words=move_words(game, move.better))


def costliest_of(moves: Iterable[CostlyMove]) -> list[CostlyMove]:
    """The worst first."""
    return sorted((move for move in moves if move.is_clear), key=lambda move: -move.cost)[:COSTLIEST]


def _second_looks(history: History, search: SearchAgent, moves: list[CostlyMove]) -> list[CostlyMove]:
    """The largest of many noisy costs are partly luck, so the suspects are weighed again, on more rollouts."""
    sampled = [move for move in moves if move.rollouts and move.cost > 0]
    suspects = sorted(sampled, key=lambda move: (move.margin or 0) - move.cost)[:SUSPECTS]
    again = {
        move.position: resampled(search, game_at(history, move.position, seed=0), move, SECOND_LOOK * move.rollouts)
        for move in suspects
    }
    return [again.get(move.position, move) for move in moves]


def _review(seat: int, costs: list[float], luck: float) -> SeatReview:
    if len(costs) < 2:
        return SeatReview(seat, len(costs), max(sum(costs), 0.0), luck, None, None)
    mean, _, high = mean_interval(np.array(costs))
    loss = max(mean, 0.0)
    margin = high - mean  # noise can put the mean below 0, and the loss is no surer for that
    return SeatReview(seat, len(costs), loss, luck, max(loss - margin, 0.0), min(loss + margin, 1.0))


def judge_game(
    history: History, adviser: Adviser, charted: Sequence[int], on_progress: Callable[[int, int], None]
) -> Judgement:
    """`charted` are the positions whose win chances are wanted."""
    trace = history.trace
    decisions = trace.decisions.tolist()
    moves: list[CostlyMove] = []
    for done, position in enumerate(decisions, 1):
        if move := weigh(adviser, move_at(history, position)):
            moves.append(move)
        on_progress(done, len(decisions))
    seats = [
        _review(seat, [move.cost for move in moves if move.seat == seat], luck)
        for seat, luck in enumerate(luck_in(trace, adviser.judge).sum(axis=0).tolist())
    ]
    if adviser.search:
        moves = _second_looks(history, adviser.search, moves)
    persons = set(history.persons_decisions.tolist())
    by_seat = [[move for move in moves if move.seat == seat] for seat in range(history.ruleset.players)]
    own = [move for move in moves if move.position in persons]  # a seat may have changed hands
    listed = {move.position for some in (*by_seat, own) for move in costliest_of(some)}
    moves = [
        explained(adviser, game_at(history, move.position, seed=0), move) if move.position in listed else move
        for move in moves
    ]
    costliest = costliest_of(moves)
    positions = sorted({*charted, *(move.position for move in costliest)})
    budget = adviser.search.rollouts if adviser.search else 0
    rollouts = min(max(budget * FULL_CHART_POINTS // len(positions), FEWEST_ROLLOUTS), budget)
    chances = adviser.win_chances(positions_of(history.ruleset, trace.rows[positions]), rollouts)
    return Judgement(
        judge=adviser.name,
        assumes=adviser.assumes(history.ruleset),
        chances=dict(zip(positions, chances.tolist(), strict=True)),
        costliest=costliest,
        moves=moves,
        seats=seats,
    )
