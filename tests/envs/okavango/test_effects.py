"""Each effect against the rules, which play the pushes and list the moves that it speaks of."""

import numpy as np
import pytest

from tests.envs.stepping import after, copied, members, named_effects, positions_from_play
from zoogym.envs import layout_of
from zoogym.envs.okavango import board
from zoogym.envs.okavango.state import END, INSERT, INSERT_TILE, PLACE

GOALS = set(members(board.GOALS))


def pawns_of(state, seat):
    return members(state.pawns[state.corner[seat]])


def with_pawns(state, seat, pawns):
    state = copied(state)
    state.pawns[state.corner[seat]] = sum(1 << square for square in pawns)
    return state


def taken_goals(pawns):
    return sum(1 << (square - board.FIRST_GOAL) for square in GOALS & set(pawns))


def distance(pawns, square):
    return int(board.DISTANCE[taken_goals(pawns), square])


def lined_up(pawns):
    return sorted([*pawns, *[board.OFF_BOARD] * 3][:3], key=lambda square: board.LINEUP_KEY[square])


def needed(state, distances):
    return sum(sorted(distances)[: 2 if state.pawns_to_win == 2 else 3])


def distance_to_win(state, seat):
    pawns = pawns_of(state, seat)
    return needed(state, [distance(pawns, square) for square in lined_up(pawns)])


def inserted(ruleset, state, action):
    """After an insertion by the deciding seat, before any pawn is put back."""
    state = copied(state)
    state.phase, state.pawns_each = INSERT, 0
    later = after(ruleset, state, action)
    later.seat = state.seat
    return later


def nearest_target(ruleset, state, seat, square):
    """Of the moves that the rules list for that pawn, or its own square. An island beats a log that is as near."""
    pawns = pawns_of(state, seat)
    alone = copied(state)  # placing a pawn where it stands makes the rules list this seat's moves
    alone.phase, alone.seat, alone.turn, alone.players = PLACE, seat, seat, 1
    alone.pawns_each, alone.moved, alone.round_number = len(pawns), 0, 1
    targets = members(after(ruleset, alone, square).legal[lined_up(pawns).index(square)])
    return min([square, *targets], key=lambda target: (distance(pawns, target), target < board.RIVER_SQUARES, target))


def raced(ruleset, state, seat, moved=()):
    for square in lined_up(pawns_of(state, seat)):
        if square < board.FIRST_GOAL and square not in moved:
            target = nearest_target(ruleset, state, seat, square)
            state = with_pawns(state, seat, {*pawns_of(state, seat)} - {square} | {target})
    return state


def own_distances(ruleset, state, push):
    """The side's distance after that push, and after a move too. Each pawn goes as if only the arrived were with it."""
    seat = state.seat
    pawns = pawns_of(state, seat)
    arrived = GOALS & set(pawns)
    pushed, moved = [], []
    for square in lined_up(pawns):
        later = push(with_pawns(state, seat, {square} - {board.OFF_BOARD}))
        place = best = lined_up(pawns_of(later, seat))[0]
        if place < board.FIRST_GOAL:
            best = nearest_target(ruleset, with_pawns(later, seat, arrived | {place}), seat, place)
        pushed.append(distance(arrived, place))
        moved.append(distance(arrived, best))
    return needed(state, pushed), needed(state, moved)


def played_out(ruleset, state, action):
    seat = int(state.seat)
    rivals = [(seat + step) % state.players for step in range(1, state.players)]
    moved = range(64)
    if state.phase == INSERT:
        later, moved = inserted(ruleset, state, action), ()
    elif state.phase == PLACE:
        later = with_pawns(state, seat, [*pawns_of(state, seat), action & 63])
    else:
        later = after(ruleset, state, action)
        later.seat = seat
        moved = moved if action == END else members(later.moved)
    end = raced(ruleset, later, seat, moved)
    pawns, left, next_left = pawns_of(end, seat), distance_to_win(end, seat), distance_to_win(end, rivals[0])

    def rivals_race(state):
        return [distance_to_win(raced(ruleset, state, rival), rival) for rival in rivals]

    def lost(side):
        return max(0, len(pawns_of(state, side)) - len(pawns_of(later, side)))

    crosses = [INSERT_TILE + 16 * river + board.CROSS for river in range(4)]
    pushes = [lambda state, cross=cross: inserted(ruleset, state, cross) for cross in crosses]
    pushed, own = np.transpose([own_distances(ruleset, end, push) for push in pushes])
    races = np.array([rivals_race(push(end)) for push in pushes])
    open_races = rivals_race(end)
    return {
        "progress": distance_to_win(state, seat) - distance_to_win(later, seat),
        "pawns_lost": lost(seat),
        "rival_pawns_lost": sum(map(lost, rivals)),
        "rivals_setback": sum(distance_to_win(later, rival) - distance_to_win(state, rival) for rival in rivals),
        "turn_progress": distance_to_win(state, seat) - left,
        "distance": left,
        "last_pawn_distance": distance(pawns, lined_up(pawns)[state.pawns_each - 1]),
        "wins": len(GOALS & set(pawns)) >= state.pawns_to_win,
        "pawns_on_logs": sum(square < board.RIVER_SQUARES for square in pawns),
        "open_gain": left - own_distances(ruleset, end, copied)[1],
        "next_open_gain": next_left - open_races[0],
        "rival_open_distance": min(open_races),
        "worst_setback": max(pushed) - left,
        "mean_setback": pushed.mean() - left,
        "striking_pushes": sum(len(pawns_of(push(end), seat)) < len(pawns) for push in pushes),
        "best_gain": left - min(own),
        "mean_gain": left - own.mean(),
        "worst_gain": left - max(own),
        "next_best_gain": next_left - min(races[:, 0]),
        "next_mean_gain": next_left - races[:, 0].mean(),
        "worst_lead": min(races[:, 0] - own),
        "rival_best_distance": races.min(),
    }


@pytest.mark.parametrize(
    "options",
    [{"variant": "medium", "draw": 2}, {"players": 3, "variant": "easy"}, {"players": 4, "safe_homes": False}],
)
def test_every_effect_is_what_the_rules_play_out(options):
    layout = layout_of("okavango")
    generator = np.random.default_rng(0)
    shown = set()
    for positions in positions_from_play("okavango", "expert", 300, games=2, **options):
        for state, action, effects in named_effects(positions, layout):
            is_rare = effects["wins"] or effects["pawns_lost"] or effects["rival_pawns_lost"] or state.phase == PLACE
            if generator.random() < (0.2 if is_rare else 0.03):
                assert effects == played_out(positions.ruleset, state, action), (state, action)
                shown |= {name for name, amount in effects.items() if amount}
    assert shown >= set(layout.effects) - {"wins"}
