"""A judge's view of a whole game: how the win chances went, what each seat's moves cost, and its luck."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.advice.explaining import reason_against
from zoogym.agents.advice.luck import luck_in
from zoogym.agents.judging.estimates import Z, mean_interval
from zoogym.agents.judging.wins import sure_wins
from zoogym.agents.profile import profile_of
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.core.header import legal_actions
from zoogym.envs.game import Game, game_at
from zoogym.envs.positions import positions_of
from zoogym.envs.records.history import History
from zoogym.envs.words import move_words

SUSPECTS, COSTLIEST = 20, 5
SECOND_LOOK = 3  # times the rollouts of the first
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
    played_words: str = ""
    better_words: str = ""
    reason: str = ""  # of a seat's costliest moves, if a difference was found that favours the better one

    @property
    def cost(self) -> float:
        return self.better_chance - self.played_chance

    @property
    def is_clear(self) -> bool:
        return self.cost > (self.margin or LEAST_COST)

    @property
    def verdict(self) -> str:
        """What it cost and why. It does not give the better move away."""
        margin = f" ± {100 * self.margin:.1f}" if self.margin and self.margin >= 0.0005 else ""
        return f"{100 * self.cost:.1f}{margin} points of win chance" + f", as it {self.reason}" * bool(self.reason)

    def __str__(self) -> str:
        rollouts = f", by {self.rollouts:,} rollouts" * bool(self.rollouts)
        return (
            f"round {self.round}: player {self.seat}'s '{self.played_words}' cost {self.verdict}. "
            f"Better was '{self.better_words}', {self.better_chance:.1%} against {self.played_chance:.1%}{rollouts}"
        )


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


class _Verdict(NamedTuple):
    judge: str
    chances: dict[int, list[float]]  # by position in the trace: each seat's win chance
    costliest: list[CostlyMove]  # the worst first


class Judgement(_Verdict):
    """It unpacks into the three fields above."""

    assumes: str
    seats: list[SeatReview]
    moves: list[CostlyMove]  # every decision that was weighed, in order


def _by_chances(adviser: Adviser, game: Game, position: int, played: int, actions: list[int]) -> CostlyMove:
    """Against the judge's own move, unless a proved win was at hand."""
    actions = [played, *actions]
    chances = adviser.chances_after(game, actions)
    own = adviser.best_action(game)
    best = actions.index(own) if own in actions and chances.max() < 1 else int(chances.argmax())
    best = best if chances[best] > chances[0] else 0
    moves = game.move_of(played), float(chances[0]), game.move_of(actions[best]), float(chances[best])
    return CostlyMove(position, game.round, game.seat or 0, *moves, None, 0)


def _compared(search: SearchAgent, game: Game, move: CostlyMove, rollouts: int) -> CostlyMove:
    """Its two moves on fresh rollouts, which had no part in picking the better one. So noise adds no cost."""
    actions = [game.action_of(move.played), game.action_of(move.better)]
    shares = search.sample(game, actions, rollouts)
    shares[sure_wins(game.ruleset, np.tile(game.state_bytes(), (2, 1)), np.array(actions))] = 1
    # However alike the rollouts look, one more could have gone another way.
    margin = math.hypot(Z * (shares[1] - shares[0]).std(ddof=1) / math.sqrt(rollouts), np.ptp(shares) / rollouts)
    played, better = shares.mean(axis=1).clip(0, 1).tolist()
    return move._replace(played_chance=played, better_chance=better, margin=margin or None, rollouts=rollouts)


def _by_rollouts(search: SearchAgent, game: Game, position: int, played: int, actions: list[int]) -> CostlyMove:
    estimates = {estimate.move: estimate for estimate in search.analyse(game)}
    own = estimates[game.move_of(played)]
    best = max([own, *(estimates[game.move_of(action)] for action in actions)], key=lambda found: found.win_chance)
    moves = own.move, own.win_chance, best.move, best.win_chance
    move = CostlyMove(position, game.round, game.seat or 0, *moves, None, own.rollouts)
    return move if best is own else _compared(search, game, move, max(search.rollouts // 2, FEWEST_ROLLOUTS))


def weigh(history: History, adviser: Adviser, position: int) -> CostlyMove | None:
    """An offer counts as one decision, at its last step, and is weighed against calling it off."""
    game = game_at(history, position, seed=0)
    if (move := _weigh_at(game, history, adviser, position)) is None:
        return None
    return move._replace(played_words=move_words(game, move.played), better_words=move_words(game, move.better))


def explained(history: History, adviser: Adviser, move: CostlyMove) -> CostlyMove:
    game = game_at(history, move.position, seed=0)
    return move._replace(reason=reason_against(adviser, game, move.played, move.better))


def costliest_of(moves: Iterable[CostlyMove]) -> list[CostlyMove]:
    """The worst first."""
    return sorted((move for move in moves if move.is_clear), key=lambda move: -move.cost)[:COSTLIEST]


def _weigh_at(game: Game, history: History, adviser: Adviser, position: int) -> CostlyMove | None:
    played = int(history.trace.codes[position])
    profile = profile_of(history.ruleset.spec)
    if profile.is_offering(history.trace.state(position + 1)):
        return None
    if profile.is_offering(game.state):
        return _by_chances(adviser, game, position, played, legal_actions(game.state)[:1])
    actions = adviser.weighed_actions(game)
    if len(actions) < 2:
        return None
    if adviser.search:
        return _by_rollouts(adviser.search, game, position, played, actions)
    return _by_chances(adviser, game, position, played, actions)


def _second_looks(history: History, search: SearchAgent, moves: list[CostlyMove]) -> list[CostlyMove]:
    """The largest of many noisy costs are partly luck, so the suspects are weighed again, on more rollouts."""
    sampled = [move for move in moves if move.rollouts and move.cost > 0]
    suspects = sorted(sampled, key=lambda move: (move.margin or 0) - move.cost)[:SUSPECTS]
    again = {
        move.position: _compared(search, game_at(history, move.position, seed=0), move, SECOND_LOOK * move.rollouts)
        for move in suspects
    }
    return [again.get(move.position, move) for move in moves]


def _review(seat: int, costs: list[float], luck: float) -> SeatReview:
    if len(costs) < 2:
        return SeatReview(seat, len(costs), max(sum(costs), 0.0), luck, None, None)
    mean, _, high = mean_interval(np.array(costs))
    loss, margin = max(mean, 0.0), high - mean  # noise can put the mean below 0, and the loss is no surer for that
    return SeatReview(seat, len(costs), loss, luck, max(loss - margin, 0.0), min(loss + margin, 1.0))


def judge_game(
    history: History, adviser: Adviser, charted: Sequence[int], on_progress: Callable[[int, int], None]
) -> Judgement:
    """`charted` are the positions whose win chances are wanted."""
    trace = history.trace
    decisions = trace.decisions.tolist()
    moves: list[CostlyMove] = []
    for done, position in enumerate(decisions, 1):
        moves += filter(None, [weigh(history, adviser, position)])
        on_progress(done, len(decisions))
    seats = [
        _review(seat, [move.cost for move in moves if move.seat == seat], luck)
        for seat, luck in enumerate(luck_in(trace, adviser.judge).sum(axis=0).tolist())
    ]
    if adviser.search:
        moves = _second_looks(history, adviser.search, moves)
    listed = {
        move.position
        for seat in range(history.ruleset.players)
        for move in costliest_of(move for move in moves if move.seat == seat)
    }
    moves = [explained(history, adviser, move) if move.position in listed else move for move in moves]
    costliest = costliest_of(moves)
    positions = sorted({*charted, *(move.position for move in costliest)})
    budget = adviser.search.rollouts if adviser.search else 0
    rollouts = min(max(budget * FULL_CHART_POINTS // len(positions), FEWEST_ROLLOUTS), budget)
    chances = adviser.win_chances(positions_of(history.ruleset, trace.rows[positions]), rollouts)
    judgement = Judgement(adviser.name, dict(zip(positions, chances.tolist(), strict=True)), costliest)
    judgement.assumes = adviser.assumes(history.ruleset)
    judgement.moves = moves
    judgement.seats = seats
    return judgement
