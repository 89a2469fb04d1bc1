"""The scripted test opponents of the suite okavango-v1. Their play is frozen, and they count in whole numbers.

Each weighs the position after every legal move by its own style, and takes the cheapest.
"""

from zoogym.agents.profile import UnseenParts
from zoogym.envs.core.header import WORDS, random_legal
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import destinations, distance, distance_to_win, lineup, reach_of, roads_for
from zoogym.envs.okavango.rivers import carried, run_in
from zoogym.envs.okavango.rules import insert_tile
from zoogym.envs.okavango.state import END, INSERT, PLACE, Board, State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, count, derive, has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of
from zoogym.runtime.rows import Row, field

WINNING, NEVER = -(1 << 30), 1 << 62
TIES = 1 << 16


class OkavangoStyle(Row):
    """Costs, for each square or pawn."""

    pace: int = field("i8")  # of its own way to the goal
    foresight: int = field("i8")  # of the way that would be left after one more turn on these logs
    blocking: int = field("i8")  # saved, of the way that the leading rival would have left after its move
    hunting: int = field("i8")  # saved, of each rival's way as it stands
    stalking: int = field("i8")  # saved, for a rival's pawn that one push would bring a crocodile to
    wet_feet: int = field("i8")  # of an own pawn on a log
    loyalty: int = field("i8")  # of the way that its ally would have left after its move
    ally: int = field("i8")  # so many seats on; 0 for none
    slips: int = field("i8")  # in 100 insertions, so many are random


@helper
def fill_starts(state: State, corner: int) -> None:
    while count(state.pawns[corner]) < state.pawns_each:
        state.pawns[corner] |= 1 << lowest(board.STARTS & ~state.pawns[corner])


@helper
def hurried(state: State, corner: int, wet_feet: int) -> int:
    """A side's pawns after each has gone as near to the goal as it can, with a log counting so many squares more."""
    roads = roads_for(state, corner)
    pawns = state.pawns[corner]
    squares = lineup(pawns)
    for pawn in range(state.pawns_each):
        others = pawns ^ 1 << squares[pawn]
        choices = destinations(roads, pawns, squares[pawn]) | 1 << squares[pawn]
        best = NEVER
        while choices:
            square = lowest(choices)
            choices = without_lowest(choices)
            cost = distance(others, square) + wet_feet * has(board.RIVERS, square)
            best = min(best, cost << 6 | square)
        pawns = others | 1 << (best & 63)
    return pawns


@helper
def stalked(state: State, corner: int) -> int:
    """How many of a side's pawns a crocodile would reach after one push of the right river."""
    tiles = board.in_frame(state.tiles, corner)
    crocodiles = board.in_frame(state.crocodiles, corner)
    bitten = 0
    for river in range(board.CORNERS):
        run = run_in(tiles, river)
        pawns = carried(run, state.pawns[corner]) & ~(board.STARTS | board.GOALS)
        bitten = max(bitten, count(pawns & reach_of(carried(run, crocodiles))))
    return bitten


@helper
def position_cost(state: State, style: OkavangoStyle) -> int:
    """For the seat that decides."""
    own = state.pawns[state.corner[state.seat]]
    if count(own & board.GOALS) >= state.pawns_to_win:
        return WINNING
    cost = style.pace * (distance_to_win(own, state.pawns_to_win) + style.wet_feet * count(own & board.RIVERS))
    leaders_way = NEVER
    for places in range(state.players):
        corner = state.corner[(state.seat + places) % state.players]
        way = distance_to_win(hurried(state, corner, 0), state.pawns_to_win)
        if places == 0:
            cost += style.foresight * way
        elif places == style.ally % state.players and state.players > 2:
            cost += style.loyalty * way
        else:
            leaders_way = min(leaders_way, way)
            cost -= style.hunting * distance_to_win(state.pawns[corner], state.pawns_to_win)
            cost -= style.stalking * stalked(state, corner)
    return cost - style.blocking * leaders_way


@helper
def play_on_trial(trial: State, style: OkavangoStyle, action: int) -> None:
    """An insertion is followed by the moves that it allows."""
    corner = trial.corner[trial.seat]
    if trial.phase == INSERT:
        insert_tile(trial, action)
        for seat in range(trial.players):
            fill_starts(trial, trial.corner[seat])
        trial.pawns[corner] = hurried(trial, corner, style.wet_feet)
    elif action != END:
        start = lineup(trial.pawns[corner])[action >> 6]
        target = action & 63
        trial.pawns[corner] ^= 1 << start | 1 << target


@kernel
def choose(state: State, unused: Board, style: OkavangoStyle, noise: int) -> int:
    if state.phase == PLACE or (state.phase == INSERT and below(noise, 100) < style.slips):
        return random_legal(state.legal, derive(noise, -1))
    best, best_cost = END, NEVER
    for word in range(WORDS):
        actions = state.legal[word]
        while actions:
            action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            trial = copy_of(state)
            play_on_trial(trial, style, action)
            tie = 0 if action == END else 1 + below(derive(noise, action), TIES - 1)  # a move must gain something
            cost = position_cost(trial, style) * TIES + tie
            if cost < best_cost:
                best, best_cost = action, cost
    return best


ALLY = {"pace": 4, "foresight": 1, "loyalty": 3, "blocking": 3}
UNSEEN = UnseenParts(
    choose,
    OkavangoStyle,
    styles={
        "racer": {"pace": 2, "foresight": 3},
        "blocker": {"pace": 4, "foresight": 1, "blocking": 6},
        "hunter": {"pace": 3, "hunting": 4, "stalking": 8},
        "walker": {"pace": 2, "foresight": 1, "wet_feet": 3},
        "dreamer": {"pace": 1, "slips": 40},
        "ally-next": ALLY | {"ally": 1},
        "ally-previous": ALLY | {"ally": -1},
    },
    policies=("planner", "crowd-planner", "ppo"),
)
