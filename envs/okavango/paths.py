"""Where a pawn can go. Every set of squares here is in the frame of the pawn's own corner."""

from typing import NamedTuple

from zoogym.envs.kernel.bits import lowest, without_lowest
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.okavango.board import (
    ALONG,
    CORNERS,
    CROCODILE_REACH,
    DISTANCE,
    DOWN,
    FIRST_GOAL,
    GOALS,
    INTO_CROSSING,
    ISLANDS,
    LEFT,
    LEFT_BANKS,
    LINEUP_KEY,
    LOGS_WITH_LEFT_BANK,
    LOGS_WITH_RIGHT_BANK,
    OFF_BOARD,
    OUT_OF_CROSSING,
    RIGHT,
    RIGHT_BANKS,
    RIVERS,
    STARTS,
    STEPS,
    UP,
    banks_of,
    rotated,
    seen_from,
)
from zoogym.envs.okavango.state import State


class Roads(NamedTuple):
    # Logs that are joined to the next one downstream, by the three ways in `board`.
    along: int
    into_crossing: int
    out_of_crossing: int
    # Logs that reach their banks.
    left: int
    right: int
    # Logs and islands with no rival on them and no crocodile near.
    passable: int


@helper
def reach_of(crocodiles: int) -> int:
    return CROCODILE_REACH[lowest(crocodiles)] | CROCODILE_REACH[lowest(without_lowest(crocodiles))]


@helper
def threatened(state: State, corner: int) -> int:
    reach = reach_of(rotated(state.crocodiles, 8 * corner))
    return reach & ~(STARTS | GOALS) if state.safe_homes else reach


@helper
def roads_for(state: State, corner: int) -> Roads:
    down, right = rotated(state.logs[DOWN], 8 * corner), rotated(state.logs[RIGHT], 8 * corner)
    up, left = rotated(state.logs[UP], 8 * corner), rotated(state.logs[LEFT], 8 * corner)
    blocked = threatened(state, corner)
    for further in range(1, CORNERS):
        blocked |= seen_from(state.pawns[corner + further & 3], -further)
    # A river runs through the next river's crossing from its right side to its left.
    return Roads(
        down & ALONG & up >> 1,
        down & INTO_CROSSING & rotated(right, 5),
        left & OUT_OF_CROSSING & rotated(up, 28),
        left,
        right,
        (down | right | up | left | ISLANDS) & ~blocked,
    )


@helper
def keep_roads(state: State, roads: Roads) -> None:
    """Nothing but the mover's own pawns changes while it moves."""
    state.roads[0], state.roads[1], state.roads[2], state.roads[3], state.roads[4], state.roads[5] = roads


@helper
def kept_roads(state: State) -> Roads:
    return Roads(state.roads[0], state.roads[1], state.roads[2], state.roads[3], state.roads[4], state.roads[5])


@helper
def joined_logs(roads: Roads, logs: int) -> int:
    downstream = (logs & roads.along) << 1
    downstream |= rotated(logs & roads.into_crossing, 27) | rotated(logs & roads.out_of_crossing, 4)
    upstream = logs >> 1 & roads.along
    upstream |= rotated(logs, 5) & roads.into_crossing | rotated(logs, 28) & roads.out_of_crossing
    return downstream | upstream


@helper
def destinations(roads: Roads, pawns: int, square: int) -> int:
    """Where the pawn on `square` can step or run, with its side's `pawns` in the way too."""
    open_squares = roads.passable & ~pawns
    boarded = LOGS_WITH_LEFT_BANK[square] & roads.left | LOGS_WITH_RIGHT_BANK[square] & roads.right
    run = fresh = boarded & open_squares | 1 << square & RIVERS
    if not run:
        return STEPS[square] & open_squares
    while fresh:
        fresh = joined_logs(roads, fresh) & open_squares & ~run
        run |= fresh
    landings = banks_of(LEFT_BANKS, run & roads.left) | banks_of(RIGHT_BANKS, run & roads.right)
    return (STEPS[square] | run | landings) & open_squares


@helper
def squares_of(pawns: int) -> tuple[int, int, int]:
    """A side's three pawns. A missing one is OFF_BOARD."""
    rest, missing = without_lowest(pawns), 1 << OFF_BOARD
    return lowest(pawns | missing), lowest(rest | missing), lowest(without_lowest(rest) | missing)


@helper
def lineup(pawns: int) -> tuple[int, int, int]:
    """The same, nearest to the goal first."""
    squares = squares_of(pawns)
    first, second, third = LINEUP_KEY[squares[0]], LINEUP_KEY[squares[1]], LINEUP_KEY[squares[2]]
    nearest, farthest = min(first, second, third), max(first, second, third)
    return nearest & 63, first + second + third - nearest - farthest & 63, farthest & 63


@helper
def distance(pawns: int, square: int) -> int:
    """From `square` to the nearest goal square that `pawns` leave free."""
    return DISTANCE[pawns >> FIRST_GOAL & 7, square]


@helper
def distance_to_win(pawns: int, pawns_to_win: int) -> int:
    """The total distance of as many pawns as must arrive."""
    squares = squares_of(pawns)
    first, second, third = distance(pawns, squares[0]), distance(pawns, squares[1]), distance(pawns, squares[2])
    return first + second + third - (max(first, second, third) if pawns_to_win == 2 else 0)
