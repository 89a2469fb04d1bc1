"""How far a pawn can get, by the rules alone: on today's roads, after one push of each river, and after two.

Each of those eight pushed boards is a *future*. They are the lanes of a vector, so that a pawn's reach is worked out
for all of them at once: lane r has one push of river r, counted from the side's own corner, and lane 4 + r has two.
A *side* is numbered by how many corners clockwise it sits from the mover, whose side is 0. Squares are in that side's
own frame.
"""

import numpy as np

from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import Roads, boarded_from, destinations, nearest_free, roads_for, run_from, threatened
from zoogym.envs.okavango.rivers import Run, carried, push_river, run_in
from zoogym.envs.okavango.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import unsigned
from zoogym.runtime.intrinsics.pointers import copy_of
from zoogym.runtime.rows import Row, field
from zoogym.runtime.simd.lanes import LANES, Lanes, lanes_in, where

DISTANCE = board.DISTANCE[0].astype(np.int64)  # [square]: to the goal
RANK_BITS = board.RANK_BITS[0]


class PushByFuture(Row):
    """Sets of squares, by future. They are empty where a future has no such push."""

    own: Array = field("i8", LANES)  # these two as in a `Run`
    crossing: Array = field("i8", LANES)
    danger: Array = field("i8", LANES)  # where a crocodile then strikes


class RoadsByFuture(Row):
    """The fields of `Roads`, by future."""

    along: Array = field("i8", LANES)
    into_crossing: Array = field("i8", LANES)
    out_of_crossing: Array = field("i8", LANES)
    left: Array = field("i8", LANES)
    right: Array = field("i8", LANES)
    passable: Array = field("i8", LANES)


class Futures(Row):
    """As one side sees them. No pawn of the mover's is in the way yet."""

    roads: RoadsByFuture = field(RoadsByFuture)
    first_push: PushByFuture = field(PushByFuture)
    second_push: PushByFuture = field(PushByFuture)
    today: Array = field("i8", LANES)  # the fields of `Roads`, in their order


@helper
def write_push(push: PushByFuture, future: int, own: int, crossing: int, danger: int) -> None:
    future = unsigned(future)
    push.own[future] = own
    push.crossing[future] = crossing
    push.danger[future] = danger


@helper
def write_roads(target: RoadsByFuture, future: int, roads: Roads) -> None:
    future = unsigned(future)
    target.along[future] = roads.along
    target.into_crossing[future] = roads.into_crossing
    target.out_of_crossing[future] = roads.out_of_crossing
    target.left[future] = roads.left
    target.right[future] = roads.right
    target.passable[future] = roads.passable


@helper
def write_future(futures: Futures, pushed: State, run: Run, corner: int, river: int, pushes: int) -> None:
    """For the side in `corner`, after so many pushes of the river. One push also stands in for two."""
    roads = roads_for(pushed, corner)
    if pushes == 0:
        today = futures.today
        today[0], today[1], today[2], today[3], today[4], today[5] = roads
        return
    once = board.clockwise(river, -corner)
    twice = once + board.CORNERS
    own = board.in_frame(run.own, corner)
    crossing = board.in_frame(run.crossing, corner)
    danger = threatened(pushed, corner) & ~board.STARTS
    if pushes == 1:
        write_roads(futures.roads, once, roads)
        write_push(futures.first_push, once, own, crossing, danger)
        write_push(futures.second_push, once, 0, 0, 0)
        write_push(futures.first_push, twice, own, crossing, danger)
    write_roads(futures.roads, twice, roads)
    write_push(futures.second_push, twice, own, crossing, danger)


@helper
def write_futures(state: State, movers_corner: int, most_pushes: int, sides: list[Futures]) -> None:
    """Fills `sides`, for those in play. Only the mover, who waits longest, is shown a second push."""
    for river in range(board.CORNERS):
        pushed = copy_of(state)
        pushed.pawns[movers_corner] = 0
        pushed.players = 0  # so that a push leaves the other pawns where they are
        run = Run(0, 0, 0)
        fewest_pushes = 0 if river == 0 else 1  # today's roads are needed only once
        for pushes in range(fewest_pushes, most_pushes + 1):
            if pushes:
                run = run_in(pushed.tiles, river)
                push_river(pushed, river, board.CROSS)  # the best that the tile to come could be
            for seat in range(state.players):
                corner = state.corner[seat]
                side = board.clockwise(corner, -movers_corner)
                if side == 0 or pushes < 2:
                    write_future(sides[side], pushed, run, corner, river, pushes)


@helper
def reach_today(futures: Futures, square: int, blockers: int) -> int:
    """The squares on which a pawn can be after its move."""
    along, into_crossing, out_of_crossing = futures.today[0], futures.today[1], futures.today[2]
    left, right, passable = futures.today[3], futures.today[4], futures.today[5]
    roads = Roads(along, into_crossing, out_of_crossing, left, right, passable)
    return destinations(roads, blockers, square) | 1 << square


@helper
def after_push(push: PushByFuture, pawn: Lanes) -> Lanes:
    """The pawn's square as a set, which is empty once it has been struck."""
    run = Run(0, lanes_in(push.own), lanes_in(push.crossing))
    return carried(run, pawn) & ~lanes_in(push.danger)


@helper
def reach_by_future(futures: Futures, square: int, blockers: int) -> Lanes:
    """The squares on which a pawn can be after the pushes and its move. One that has been struck is OFF_BOARD."""
    pawn = after_push(futures.first_push, 1 << square)
    pawn = after_push(futures.second_push, pawn)
    stored = futures.roads
    roads = Roads(
        lanes_in(stored.along),
        lanes_in(stored.into_crossing),
        lanes_in(stored.out_of_crossing),
        lanes_in(stored.left),
        lanes_in(stored.right),
        lanes_in(stored.passable),
    )
    open_squares = roads.passable & ~blockers
    first_logs = (boarded_from(roads, square) & open_squares) | (pawn & board.RIVERS)
    by_logs = run_from(roads, open_squares, first_logs)
    destinations = (board.STEPS[square] | by_logs) & open_squares
    return where(pawn, pawn | destinations, 1 << board.OFF_BOARD)


@helper
def nearest(squares: int) -> int:
    """To any goal square."""
    return nearest_free(0, squares)


@helper
def nearest_by_future(squares: Lanes) -> Lanes:
    """As `nearest`, but it gives sets, whose lowest member is the square."""
    for bit in range(len(RANK_BITS)):
        lower = squares & ~RANK_BITS[bit]
        squares = where(lower, lower, squares)
    return squares
