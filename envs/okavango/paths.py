"""Where a pawn can go. Every set of squares here is in the frame of the pawn's own corner."""

from typing import NamedTuple

from zoogym.envs.okavango import board
from zoogym.envs.okavango.rivers import ALONG, INTO_CROSSING, OUT_OF_CROSSING, downstream, leading_to
from zoogym.envs.okavango.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import lowest, without_lowest


class Roads(NamedTuple):
    # Logs that are joined to the next one downstream, by the three ways in `rivers`.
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
    return board.CROCODILE_REACH[lowest(crocodiles)] | board.CROCODILE_REACH[lowest(without_lowest(crocodiles))]


@helper
def threatened(state: State, corner: int) -> int:
    reach = reach_of(board.in_frame(state.crocodiles, corner))
    return reach & ~(board.STARTS | board.GOALS) if state.safe_homes else reach


@helper
def roads_for(state: State, corner: int) -> Roads:
    down, right = board.in_frame(state.logs[board.DOWN], corner), board.in_frame(state.logs[board.RIGHT], corner)
    up, left = board.in_frame(state.logs[board.UP], corner), board.in_frame(state.logs[board.LEFT], corner)
    blocked = threatened(state, corner)
    for further in range(1, board.CORNERS):
        blocked |= board.seen_from(state.pawns[board.clockwise(corner, further)], -further)
    # A river runs through the next river's crossing from its right side to its left.
    along, into_crossing, out_of_crossing = leading_to(up, right, up)
    return Roads(
        down & ALONG & along,
        down & INTO_CROSSING & into_crossing,
        left & OUT_OF_CROSSING & out_of_crossing,
        left,
        right,
        (down | right | up | left | board.ISLANDS) & ~blocked,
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
    along, into, out_of = leading_to(logs, logs, logs)
    upstream = (along & roads.along) | (into & roads.into_crossing) | (out_of & roads.out_of_crossing)
    return upstream | downstream(logs & roads.along, logs & roads.into_crossing, logs & roads.out_of_crossing)


@helper
def boarded_from(roads: Roads, square: int) -> int:
    return (board.LOGS_WITH_LEFT_BANK[square] & roads.left) | (board.LOGS_WITH_RIGHT_BANK[square] & roads.right)


@helper
def run_from(roads: Roads, open_squares: int, logs: int) -> int:
    """All the logs that these lead to, and the banks of those."""
    run = fresh = logs
    while fresh:
        fresh = joined_logs(roads, fresh) & open_squares & ~run
        run |= fresh
    return (
        run | board.banks_of(board.LEFT_BANKS, run & roads.left) | board.banks_of(board.RIGHT_BANKS, run & roads.right)
    )


@helper
def destinations(roads: Roads, pawns: int, square: int) -> int:
    """Where the pawn on `square` can step or run, with its side's `pawns` in the way too."""
    open_squares = roads.passable & ~pawns
    logs = (boarded_from(roads, square) & open_squares) | ((1 << square) & board.RIVERS)
    if not logs:
        return board.STEPS[square] & open_squares
    return (board.STEPS[square] | run_from(roads, open_squares, logs)) & open_squares


@helper
def squares_of(pawns: int) -> tuple[int, int, int]:
    """A side's three pawns. A missing one is OFF_BOARD."""
    rest, missing = without_lowest(pawns), 1 << board.OFF_BOARD
    return lowest(pawns | missing), lowest(rest | missing), lowest(without_lowest(rest) | missing)


@helper
def lineup(pawns: int) -> tuple[int, int, int]:
    """The same, nearest to the goal first."""
    squares = squares_of(pawns)
    first, second, third = board.LINEUP_KEY[squares[0]], board.LINEUP_KEY[squares[1]], board.LINEUP_KEY[squares[2]]
    nearest, farthest = min(first, second, third), max(first, second, third)
    return nearest & 63, (first + second + third - nearest - farthest) & 63, farthest & 63


@helper
def distance(pawns: int, square: int) -> int:
    """From `square` to the nearest goal square that `pawns` leave free."""
    return board.DISTANCE[pawns >> board.FIRST_GOAL & 7, square]


@helper
def nearest_free(pawns: int, squares: int) -> int:
    """Of some squares, the nearest to a goal square that `pawns` leave free.

    Bit by bit, it drops the squares of a higher rank, unless all have one.
    """
    rank_bits = board.RANK_BITS[pawns >> board.FIRST_GOAL & 7]
    for bit in range(len(rank_bits)):
        squares = (squares & ~rank_bits[bit]) or squares
    return lowest(squares)


@helper
def distance_needed(first: int, second: int, third: int, pawns_to_win: int) -> int:
    """A side's distance to win, from those of its three pawns."""
    spared = max(first, second, third) if pawns_to_win == 2 else 0
    return first + second + third - spared


@helper
def distance_to_win(pawns: int, pawns_to_win: int) -> int:
    """The total distance of as many pawns as must arrive."""
    squares = squares_of(pawns)
    first, second, third = distance(pawns, squares[0]), distance(pawns, squares[1]), distance(pawns, squares[2])
    return distance_needed(first, second, third, pawns_to_win)
