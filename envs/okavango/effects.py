"""What each legal action of Okavango does. docs/okavango.md describes each effect.

A turn is several actions, so most effects are of the position in which the turn would end if the seat *raced* from the
action on: each pawn that may still move goes to the nearest square that it can reach, the foremost pawn first.
From there they look one insertion ahead. The tile to come is not known, so each river is pushed with a cross.
"""

from typing import Annotated

from zoogym.envs.core.effects import EffectsLayout, Scale, capped
from zoogym.envs.core.header import WORDS
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import (
    Roads,
    destinations,
    distance,
    distance_needed,
    distance_to_win,
    lineup,
    nearest_free,
    roads_for,
    threatened,
)
from zoogym.envs.okavango.rivers import Run, carried, push_river, run_in
from zoogym.envs.okavango.rules import crocodiles_strike, insertion_of
from zoogym.envs.okavango.state import ACTIONS, END, INSERT, MOVE, Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, wide, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch
from zoogym.runtime.rows import Row, dtype_of, field

Count = Annotated[int, Scale(unit=1, typical=1)]
Gain = Annotated[int, Scale(unit=1, typical=5)]  # in squares
GainOfFour = Annotated[int, Scale(unit=0.25, typical=16)]  # the mean over the four pushes
Distance = Annotated[int, Scale(unit=1, typical=15)]

RIVERS = board.CORNERS
TODAY = RIVERS  # among the boards ahead, the one with no push
EVERY_PAWN = -1  # as a set of the squares of pawns that have moved
FAR = 127


class TurnEffects(Row):
    """The effects that need no look ahead."""

    # Of the action itself.
    progress: Gain = field("i1")
    pawns_lost: Count = field("i1")
    rival_pawns_lost: Count = field("i1")
    rivals_setback: Gain = field("i1")
    # At the turn's end.
    turn_progress: Gain = field("i1")
    distance: Distance = field("i1")
    last_pawn_distance: Distance = field("i1")
    wins: Count = field("i1")
    pawns_on_logs: Count = field("i1")


class Effects(TurnEffects):
    # On the board as it then stands.
    open_gain: Gain = field("i1")
    next_open_gain: Gain = field("i1")
    rival_open_distance: Distance = field("i1")
    # After one more push.
    worst_setback: Gain = field("i1")
    mean_setback: GainOfFour = field("i1")
    striking_pushes: Count = field("i1")
    best_gain: Gain = field("i1")
    mean_gain: GainOfFour = field("i1")
    worst_gain: Gain = field("i1")
    next_best_gain: Gain = field("i1")
    next_mean_gain: GainOfFour = field("i1")
    worst_lead: Gain = field("i1")
    rival_best_distance: Distance = field("i1")


class EffectsTable(Row):
    by_action: list[Effects] = field(Effects, ACTIONS)


class Terrain(Row):
    """One board ahead, in one side's frame. No pawn is in the way yet."""

    roads: Array = field("i8", len(Roads._fields))
    run_own: int = field("i8")  # these two as in the `Run` of the push that leads to it
    run_crossing: int = field("i8")
    striking: int = field("i8")  # where a crocodile then strikes


class BoardAhead(Row):
    terrains: list[Terrain] = field(Terrain, board.CORNERS)  # [seat]
    pawns: Array = field("i8", board.CORNERS)  # [seat]: after the push, and none for the deciding seat


class RivalsRace(Row):
    """[board ahead]: distances to win, once a rival has raced there."""

    next_seat: Array = field("i8", RIVERS + 1)
    nearest: Array = field("i8", RIVERS + 1)  # of any rival
    # The squares, in the decider's frame, on which a pawn of its own would change these.
    contested: Array = field("i8", RIVERS + 1)


class PawnAhead(Row):
    """[board ahead]: the distances of one pawn of the decider's."""

    pushed: Array = field("i1", RIVERS + 1)
    moved: Array = field("i1", RIVERS + 1)  # after its best move too


class Lookahead(Row):
    """All that the actions of one decision share, as long as they leave the tiles alone."""

    boards: list[BoardAhead] = field(BoardAhead, RIVERS + 1)
    unhindered: RivalsRace = field(RivalsRace)
    by_square: list[PawnAhead] = field(PawnAhead, 64)
    known_squares: int = field("i8")
    known_for_goals: int = field("i8")  # the goal squares that were taken then


LOOKAHEAD = dtype_of(Lookahead)


@helper
def roads_of(terrain: Terrain, blockers: int) -> Roads:
    along, into_crossing, out_of_crossing = terrain.roads[0], terrain.roads[1], terrain.roads[2]
    left, right, passable = terrain.roads[3], terrain.roads[4], terrain.roads[5]
    return Roads(along, into_crossing, out_of_crossing, left, right, passable & ~blockers)


@helper
def after_push(terrain: Terrain, pawns: int) -> int:
    return carried(Run(0, terrain.run_own, terrain.run_crossing), pawns) & ~terrain.striking


@helper
def race(roads: Roads, pawns: int, moved: int) -> tuple[int, int]:
    """A side's pawns after each has gone as near to the goal as it can, and all the squares that they could reach."""
    reach = 0
    for square in lineup(pawns):
        if square < board.FIRST_GOAL and not has(moved, square):
            reachable = destinations(roads, pawns, square)
            reach |= reachable
            pawns ^= 1 << square ^ 1 << nearest_free(pawns, reachable | 1 << square)
    return pawns, reach


@helper
def pawns_in_the_way(state: State, ahead: BoardAhead, seat: int) -> int:
    """Those of the other seats but the decider, in this seat's frame."""
    blockers = 0
    for other in range(state.players):
        if other != seat:
            blockers |= board.seen_from(ahead.pawns[other], wide(state.corner[seat]) - wide(state.corner[other]))
    return blockers


@helper
def race_rivals(state: State, ahead: BoardAhead, index: int, own_pawns: int, found: RivalsRace) -> None:
    """On one board ahead, with these pawns of the decider's in their way."""
    own_corner = state.corner[state.seat]
    found.nearest[index] = FAR
    found.contested[index] = 0
    for seat in range(state.players):
        if seat == state.seat:
            continue
        turns = wide(state.corner[seat]) - wide(own_corner)
        blockers = pawns_in_the_way(state, ahead, seat) | board.seen_from(own_pawns, turns)
        pawns, reach = race(roads_of(ahead.terrains[seat], blockers), ahead.pawns[seat], 0)
        left = distance_to_win(pawns, state.pawns_to_win)
        found.nearest[index] = min(found.nearest[index], left)
        found.contested[index] |= board.seen_from(reach, -turns)
        if seat == next_seat(state):
            found.next_seat[index] = left


@helper
def next_seat(state: State) -> int:
    return state.seat + 1 if state.seat + 1 < state.players else 0


@helper
def look_ahead(state: State, lookahead: Lookahead) -> None:
    lookahead.known_squares = 0
    for index in range(RIVERS + 1):
        pushed = copy_of(state)
        pushed.pawns[:] = 0
        pushed.players = 0  # so that a push has no pawns to carry
        run = Run(0, 0, 0)
        if index != TODAY:
            run = run_in(state.tiles, index)
            push_river(pushed, index, board.CROSS)
        ahead = lookahead.boards[index]
        for seat in range(state.players):
            corner = state.corner[seat]
            terrain = ahead.terrains[seat]
            roads = terrain.roads
            roads[0], roads[1], roads[2], roads[3], roads[4], roads[5] = roads_for(pushed, corner)
            terrain.run_own = board.in_frame(run.own, corner)
            terrain.run_crossing = board.in_frame(run.crossing, corner)
            terrain.striking = threatened(pushed, corner) & ~board.STARTS
            ahead.pawns[seat] = 0 if seat == state.seat else after_push(terrain, state.pawns[corner])


@helper
def follow_pawn(state: State, lookahead: Lookahead, square: int, arrived: int) -> None:
    """Fills `by_square` for a pawn of the decider's. Of its fellows only those that have arrived are in its way."""
    if arrived != lookahead.known_for_goals:
        lookahead.known_for_goals = arrived
        lookahead.known_squares = 0
    if has(lookahead.known_squares, square):
        return
    lookahead.known_squares |= 1 << square
    found = lookahead.by_square[unsigned(square)]
    for index in range(RIVERS + 1):
        ahead = lookahead.boards[index]
        terrain = ahead.terrains[state.seat]
        place = lowest(after_push(terrain, 1 << square) | 1 << board.OFF_BOARD)
        best = place
        if place < board.FIRST_GOAL:
            roads = roads_of(terrain, pawns_in_the_way(state, ahead, state.seat))
            best = nearest_free(arrived, destinations(roads, arrived, place) | 1 << place)
        found.pushed[index] = distance(arrived, place)
        found.moved[index] = distance(arrived, best)


@helper
def describe_outlook(state: State, lookahead: Lookahead, pawns: int, rivals: RivalsRace, effects: Effects) -> None:
    """`pawns` are the decider's at the end of its turn, and `rivals` have raced with those in their way."""
    to_win = state.pawns_to_win
    squares = lineup(pawns)
    for square in squares:
        follow_pawn(state, lookahead, square, pawns & board.GOALS)
    first, second, third = (
        lookahead.by_square[squares[0]],
        lookahead.by_square[squares[1]],
        lookahead.by_square[squares[2]],
    )
    left = distance_to_win(pawns, to_win)
    next_left = distance_to_win(state.pawns[state.corner[next_seat(state)]], to_win)

    effects.open_gain = left - distance_needed(first.moved[TODAY], second.moved[TODAY], third.moved[TODAY], to_win)
    effects.next_open_gain = next_left - rivals.next_seat[TODAY]
    effects.rival_open_distance = rivals.nearest[TODAY]

    setbacks = gains = next_gains = 0
    worst_setback = best_gain = next_best_gain = -FAR
    worst_gain = worst_lead = rival_best_distance = FAR
    for river in range(RIVERS):
        setback = distance_needed(first.pushed[river], second.pushed[river], third.pushed[river], to_win) - left
        own_left = distance_needed(first.moved[river], second.moved[river], third.moved[river], to_win)
        survivors = after_push(lookahead.boards[river].terrains[state.seat], pawns)
        effects.striking_pushes += count(survivors) < count(pawns)
        setbacks += setback
        worst_setback = max(worst_setback, setback)
        gains += left - own_left
        best_gain = max(best_gain, left - own_left)
        worst_gain = min(worst_gain, left - own_left)
        next_gains += next_left - rivals.next_seat[river]
        next_best_gain = max(next_best_gain, next_left - rivals.next_seat[river])
        worst_lead = min(worst_lead, rivals.next_seat[river] - own_left)
        rival_best_distance = min(rival_best_distance, rivals.nearest[river])
    effects.worst_setback = worst_setback
    effects.mean_setback = capped(setbacks)
    effects.best_gain = best_gain
    effects.mean_gain = capped(gains)
    effects.worst_gain = worst_gain
    effects.next_best_gain = next_best_gain
    effects.next_mean_gain = capped(next_gains)
    effects.worst_lead = worst_lead
    effects.rival_best_distance = rival_best_distance


@helper
def insert(state: State, action: int, after: State, effects: TurnEffects) -> None:
    river, face = insertion_of(state, action)
    push_river(after, river, face)
    crocodiles_strike(after)
    for seat in range(state.players):
        earlier = state.pawns[state.corner[seat]]
        later = after.pawns[state.corner[seat]]
        if seat == state.seat:
            effects.pawns_lost = count(earlier) - count(later)
        else:
            effects.rival_pawns_lost += count(earlier) - count(later)
            setback = distance_to_win(later, state.pawns_to_win) - distance_to_win(earlier, state.pawns_to_win)
            effects.rivals_setback = capped(effects.rivals_setback + setback)


@helper
def pawns_after(state: State, pawns: int, action: int) -> tuple[int, int]:
    """The decider's pawns after a move or a placing, and the squares of those that cannot move again in this turn."""
    target = 1 << (action & 63)
    if state.phase != MOVE:
        return pawns | target, EVERY_PAWN
    if action == END:
        return pawns, EVERY_PAWN
    start = 1 << lineup(pawns)[action >> 6]
    return pawns ^ start | target, state.moved | target


@helper
def describe_turn(state: State, action: int, after: State, effects: TurnEffects) -> int:
    """Gives the decider's pawns at the turn's end. `after` is a copy of the state, in which an insertion is made."""
    corner = state.corner[unsigned(state.seat)]
    to_win = state.pawns_to_win
    if state.phase == INSERT:
        insert(state, action, after, effects)
        pawns, moved = after.pawns[corner], 0
    else:
        pawns, moved = pawns_after(state, state.pawns[corner], action)
    raced, _ = race(roads_for(after, corner), pawns, moved)

    distance_before = distance_to_win(state.pawns[corner], to_win)
    effects.progress = distance_before - distance_to_win(pawns, to_win)
    effects.distance = distance_to_win(raced, to_win)
    effects.turn_progress = distance_before - effects.distance
    effects.last_pawn_distance = distance(raced, lineup(raced)[state.pawns_each - 1])
    effects.wins = count(raced & board.GOALS) >= to_win
    effects.pawns_on_logs = count(raced & board.RIVERS)
    return raced


@kernel
def write_effects(state: State, unused: Board, table: EffectsTable) -> None:
    lookahead = scratch(LOOKAHEAD)
    lookahead.known_for_goals = 0
    is_surveyed = False
    for word in range(WORDS):
        legal = state.legal[word]
        while legal:
            action = 64 * word + lowest(legal)
            legal = without_lowest(legal)
            effects = table.by_action[unsigned(action)]
            after = copy_of(state)
            raced = describe_turn(state, action, after, effects)
            if state.phase == INSERT or not is_surveyed:
                look_ahead(after, lookahead)

            # Most moves leave the rivals' races as they are with no pawn of the decider's on the board.
            if state.phase != INSERT and not is_surveyed:
                for index in range(RIVERS + 1):
                    race_rivals(state, lookahead.boards[index], index, 0, lookahead.unhindered)
            is_surveyed = True
            rivals = copy_of(lookahead.unhindered)
            for index in range(RIVERS + 1):
                ahead = lookahead.boards[index]
                in_the_way = after_push(ahead.terrains[state.seat], raced)
                if state.phase == INSERT or in_the_way & lookahead.unhindered.contested[index]:
                    race_rivals(state, ahead, index, in_the_way, rivals)
            describe_outlook(after, lookahead, raced, rivals, effects)


LAYOUT = EffectsLayout("okavango-effects-1", Effects, EffectsTable, write_effects)
