"""What can make one turn of Okavango better than another. Each kind gives a reason only if it favours `better`."""

import functools
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import counted
from zoogym.envs.game import Game
from zoogym.envs.okavango import board
from zoogym.envs.okavango.state import DRAW, INSERT
from zoogym.envs.okavango.view.events import distance_of
from zoogym.envs.positions import Positions, positions_of
from zoogym.runtime.arrays import Array
from zoogym.ui.teaching.reasons import PlayedLine, Reason, either_way

ACCEPTANCE = None  # there are no offers
CLEAR_ODDS, CLEAR_DANGER = 0.02, 0.2  # differences in a probability that are worth a word
CLEAR_LEAD, CLEAR_GAIN = 2, 0.3  # in squares


class Replies(NamedTuple):
    """What the next seat can do in its turn, over the tiles that it may draw."""

    wins: float  # a probability
    sends_back: float  # likewise: one of the cubs of the seat that has just moved
    gain: float  # squares, with its best turn for each draw


def _pawns(states: Any, seat: int) -> Array:
    return states.pawns[:, states.corner[0, seat]]


def _under_way(states: Any, seat: int) -> Array:
    return np.bitwise_count(_pawns(states, seat) & ~board.STARTS).astype(int)


def _draws(position: Positions) -> tuple[Positions, Array]:
    odds = np.ones(1)
    while position.seat[0] == CHANCE:
        chances = position.chances()
        position, parents, outcomes = position.children()
        odds = odds[parents] * chances[parents, outcomes]
    return position, odds


@functools.lru_cache(maxsize=64)
def _replies_at(ruleset: Ruleset, row: bytes, seat: int) -> Replies:
    start = positions_of(ruleset, np.frombuffer(row, np.uint8)[None].copy())
    mover = int(start.turn[0])
    open_turns, odds = _draws(start)
    draws = np.arange(len(odds))  # [open turn]
    wins, sends_back, gains = np.zeros((3, len(odds)))
    before = distance_of(_pawns(start.state, mover))[0]
    gains -= np.inf
    while len(open_turns):
        is_push = open_turns.state.phase == INSERT
        turns, parents, _ = open_turns.children()
        draws = draws[parents]
        states = turns.state
        sends_back[draws[is_push[parents] & (_under_way(states, seat) < _under_way(start.state, seat))]] = 1
        wins[draws[states.winners == 1 << mover]] = 1
        is_done = (states.phase == DRAW) | (turns.seat < 0)
        np.maximum.at(gains, draws[is_done], before - distance_of(_pawns(states, mover)[is_done]))
        going_on = np.flatnonzero(~is_done)
        _, distinct = np.unique(turns.keys()[going_on] + draws[going_on].astype(np.uint64), return_index=True)
        open_turns = turns[going_on[distinct]]
        draws = draws[going_on[distinct]]
    return Replies(float(odds @ wins), float(odds @ sends_back), float(odds @ gains))


def replies(line: PlayedLine) -> Replies:
    if line.end.seat != CHANCE:  # the game is over, or cubs are still being placed for it
        return Replies(0, 0, 0)
    return _replies_at(line.end.ruleset, line.end.state_bytes().tobytes(), line.seat)


def _states(game: Game) -> Any:
    return Positions.of(game).state


def _distance(line: PlayedLine, seat: int) -> int:
    return int(distance_of(_pawns(_states(line.end), seat))[0])


def _sent_back(line: PlayedLine, seat: int) -> int:
    """How many of its cubs the line's push took off the board."""
    if not line.moves[0].startswith("insert"):
        return 0
    pushed = line.start.clone(0, "manual")
    pushed.play(line.moves[0])
    return int(_under_way(_states(line.start), seat)[0] - _under_way(_states(pushed), seat)[0])


def _with_draws(odds: float) -> str:
    return "whatever is drawn" if odds > 0.999 else f"with {min(odds, 0.99):.0%} of the draws"


def win(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if better.seat in better.end.winners and worse.seat not in worse.end.winners:
        return Reason("passes up a win in this turn", "wins the game")
    return None


def rivals_win(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    odds = replies(worse).wins
    lower = replies(better).wins
    if odds - lower < CLEAR_ODDS:
        return None
    rival = f"player {worse.end.state.turn}"
    return Reason(
        f"lets {rival} win next turn, {_with_draws(odds)}",
        f"lets {rival} win next turn only {_with_draws(lower)}" if lower else f"keeps {rival} from winning next turn",
    )


def own_cub_lost(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if _sent_back(worse, worse.seat) > _sent_back(better, better.seat):
        return Reason("sends a cub of its own side back to the start", "spares a cub that another push would cost")
    return None


def rivals_cub_lost(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    for rival in worse.rivals:
        if _sent_back(better, rival) > _sent_back(worse, rival):
            sending = f"player {rival}'s cub back to the start"
            return Reason(f"misses the chance to send {sending}", f"sends {sending}")
    return None


def danger(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    odds = replies(worse).sends_back
    lower = replies(better).sends_back
    if odds - lower < CLEAR_DANGER:
        return None
    return Reason(
        f"leaves a cub where the next push can send it back to the start, {_with_draws(odds)}",
        f"risks a cub at the next push only {_with_draws(lower)}" if lower else "leaves no cub to the next push",
    )


def arrival(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    fewer, more = (np.bitwise_count(_pawns(_states(line.end), line.seat) & board.GOALS)[0] for line in (worse, better))
    if more > fewer:
        return Reason("misses the chance to bring a cub to its mother", "brings a cub to its mother")
    return None


def _by_distance(worse: PlayedLine, better: PlayedLine, least: int) -> Reason | None:
    lead = _distance(worse, worse.seat) - _distance(better, better.seat)
    if lead < least:
        return None
    return Reason(
        f"leaves the cubs {counted(lead, 'square')} further from their mother",
        f"gets the cubs {counted(lead, 'square')} nearer to their mother than the next best",
    )


def progress(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    return _by_distance(worse, better, CLEAR_LEAD)


def rivals_way(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    gain = replies(worse).gain
    less = replies(better).gain
    if gain - less < CLEAR_GAIN or worse.end.over or better.end.over:
        return None
    rival = f"player {worse.end.state.turn}"
    return Reason(
        f"lets {rival} gain {gain:.1f} squares next turn on average, not {less:.1f}",
        f"holds {rival} to {less:.1f} squares next turn on average, not {gain:.1f}",
    )


def _own_gain(line: PlayedLine) -> float:
    """In the seat's next turn, if that came at once."""
    row = line.end.state_bytes()
    line.end.ruleset.fields(row).turn = line.seat
    return _replies_at(line.end.ruleset, row.tobytes(), line.seat).gain


def own_way(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    if worse.end.seat != CHANCE or better.end.seat != CHANCE:
        return None
    less = _own_gain(worse)
    more = _own_gain(better)
    behind = max(_distance(better, better.seat) - _distance(worse, worse.seat), 0)
    if more - less - behind < CLEAR_GAIN:
        return None
    return either_way("leaves a way of {:.1f} squares for the next turn, not {:.1f}, as the board stands", less, more)


def rivals_drift(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    for rival in worse.rivals:
        if (lead := _distance(better, rival) - _distance(worse, rival)) > 0:
            return Reason(
                f"leaves player {rival}'s cubs {counted(lead, 'square')} nearer to their mother",
                f"leaves player {rival}'s cubs {counted(lead, 'square')} further from their mother than the next best",
            )
    return None


def step(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    return _by_distance(worse, better, 1)


# The weightiest first.
KINDS = (
    win,
    rivals_win,
    own_cub_lost,
    rivals_cub_lost,
    danger,
    arrival,
    progress,
    rivals_way,
    own_way,
    rivals_drift,
    step,
)
