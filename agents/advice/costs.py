"""What a move that was played cost against the best one, in win chance.

An adviser and one move of a game go in, and a `CostlyMove` comes out. A judge that scores positions is asked once. With
rollouts, the better move is picked on one sample and its lead is measured on another, as the largest of many noisy
means would be too high (the winner's curse).
"""

import math
from typing import NamedTuple

import numpy as np

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.judging.estimates import Z
from zoogym.agents.judging.wins import sure_wins
from zoogym.agents.profile import profile_of
from zoogym.agents.search.agent import SearchAgent
from zoogym.envs.core.header import legal_actions
from zoogym.envs.game import Game, game_at
from zoogym.envs.records.history import History

FEWEST_ROLLOUTS = 30
LEAST_COST = 0.01  # that is marked, where there is no interval


class PlayedMove(NamedTuple):
    position: int  # in the trace, before the move
    game: Game  # at that position
    action: int
    is_unfinished: bool  # it is a step of an offer, and not the last


def move_at(history: History, position: int) -> PlayedMove:
    trace = history.trace
    is_unfinished = profile_of(history.ruleset.spec).is_offering(trace.state(position + 1))
    return PlayedMove(position, game_at(history, position, seed=0), int(trace.codes[position]), is_unfinished)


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
    sequel: tuple[str, ...] = ()  # of those with no reason: the better move, and the best play after it
    sequel_words: str = ""  # from its second move on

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
        cost = f"{100 * self.cost:.1f}{margin} points of win chance"
        return f"{cost}, as it {self.reason}" if self.reason else cost

    def __str__(self) -> str:
        rollouts = f", by {self.rollouts:,} rollouts" if self.rollouts else ""
        sequel = f". After it: {self.sequel_words}" if self.sequel_words else ""
        return (
            f"round {self.round}: player {self.seat}'s '{self.played_words}' cost {self.verdict}. "
            f"Better was '{self.better_words}', {self.better_chance:.1%} against {self.played_chance:.1%}{rollouts}"
            f"{sequel}"
        )


def cost_of(adviser: Adviser, played: PlayedMove) -> CostlyMove | None:
    """None where there was no choice. An offer counts as one decision, at its last step, against calling it off."""
    game = played.game
    if played.is_unfinished:
        return None
    if profile_of(game.ruleset.spec).is_offering(game.state):
        calling_off = legal_actions(game.state)[0]
        return _by_chances(adviser, played, [calling_off])
    actions = adviser.weighed_actions(game)
    if len(actions) < 2:
        return None
    if adviser.search:
        return _by_rollouts(adviser.search, played, actions)
    return _by_chances(adviser, played, actions)


def resampled(search: SearchAgent, game: Game, move: CostlyMove, rollouts: int) -> CostlyMove:
    """Its two moves on fresh rollouts, which had no part in picking the better one. So noise adds no cost."""
    actions = [game.action_of(move.played), game.action_of(move.better)]
    shares = search.sample(game, actions, rollouts)  # [move, rollout]
    shares[sure_wins(game.ruleset, np.tile(game.state_bytes(), (2, 1)), np.array(actions))] = 1
    played, better = shares
    sampling_error = Z * (better - played).std(ddof=1) / math.sqrt(rollouts)
    one_more = np.ptp(shares) / rollouts  # however alike the rollouts look, the next could have gone another way
    margin = math.hypot(sampling_error, one_more)
    played_chance, better_chance = shares.mean(axis=1).clip(0, 1).tolist()
    return move._replace(
        played_chance=played_chance, better_chance=better_chance, margin=margin or None, rollouts=rollouts
    )


def _unsampled(played: PlayedMove, chance: float, better: str, better_chance: float) -> CostlyMove:
    game = played.game
    move = game.move_of(played.action)
    return CostlyMove(played.position, game.round, game.seat or 0, move, chance, better, better_chance, None, 0)


def _by_chances(adviser: Adviser, played: PlayedMove, others: list[int]) -> CostlyMove:
    """Against the judge's own move, unless a proved win was at hand."""
    game = played.game
    actions = [played.action, *others]
    chances = adviser.chances_after(game, actions)
    own = adviser.best_action(game)
    best = actions.index(own) if own in actions and chances.max() < 1 else int(chances.argmax())
    if not chances[best] > chances[0]:
        best = 0
    return _unsampled(played, float(chances[0]), game.move_of(actions[best]), float(chances[best]))


def _by_rollouts(search: SearchAgent, played: PlayedMove, others: list[int]) -> CostlyMove:
    game = played.game
    estimates = {estimate.move: estimate for estimate in search.analyse(game)}
    candidates = [estimates[game.move_of(action)] for action in (played.action, *others)]
    own = candidates[0]
    best = max(candidates, key=lambda estimate: estimate.win_chance)
    move = _unsampled(played, own.win_chance, best.move, best.win_chance)
    if best is own:
        return move._replace(rollouts=own.rollouts)
    return resampled(search, game, move, max(search.rollouts // 2, FEWEST_ROLLOUTS))
