"""The one loop that runs any game through chance and forced moves to its next decision.

A game's kernels are called through `engine`, a table of addresses, so this code is compiled once for all games. Its
last entry is a flag. A batch passes a tuple of the kernels themselves, which are then inlined.
"""

from typing import Any

from zoogym.envs.core.header import (
    CHANCE,
    HEADER,
    OUTCOMES,
    ChanceOutcomes,
    Header,
    count_legal,
    first_legal,
    forbid_all,
    is_legal,
    write_mask,
)
from zoogym.runtime.arrays import Array, ByteRows, Bytes, Floats, IntRows, Ints, Mask
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import derive, next_random
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.runtime.rows import NUMBER, Number, Row

LIST_MOVES, APPLY_MOVE, DRAW_CHANCE, APPLY_CHANCE, OBSERVE, POTENTIAL, MERIT, LIST_CHANCES, BOARD, BY_PLACE = range(10)
NO_ACTION = -1
ILLEGAL = -3  # returned in place of a seat

# The first two rows are the state and the board.
call_list_moves = by_address(Header, Row)
call_apply = by_address(Header, Row, int)  # an action or an outcome
call_list_chances = by_address(Header, Row, ChanceOutcomes)
call_draw = by_address(Header, int, returns=int)  # the state and 64 random bits
call_observe = by_address(Header, Row, int, Row)  # a seat and its observation
call_potential = by_address(Header, Row, int, Number)
call_merit = by_address(Header, Row, int, returns=int)

# A choice is an action, or an outcome where chance is due. A log is a game's history: log[0] counts the codes after
# it, each an action that was chosen or ~outcome. An empty array logs nothing.


@helper
def has_room(log: Array) -> bool:
    return len(log) == 0 or log[0] + 1 < len(log)


@helper
def note(log: Array, code: int) -> None:
    if len(log):
        log[0] += 1
        log[log[0]] = code


@helper
def step(engine: Any, game: Header, choice: int) -> int:
    """Apply one choice, unless it is NO_ACTION, and list the moves. Gives the move that is now forced, or NO_ACTION."""
    if choice != NO_ACTION and game.seat == CHANCE:
        call_apply(engine[APPLY_CHANCE], (game, engine[BOARD], choice))
    elif choice != NO_ACTION:
        call_apply(engine[APPLY_MOVE], (game, engine[BOARD], choice))
    if game.seat < 0:
        forbid_all(game.legal)
        return NO_ACTION
    call_list_moves(engine[LIST_MOVES], (game, engine[BOARD]))
    return NO_ACTION if count_legal(game.legal) > 1 else first_legal(game.legal)


@helper
def draw_outcome(engine: Any, game: Header, luck: Array) -> int:
    return call_draw(engine[DRAW_CHANCE], (game, next_random(luck, game.stream)))


@helper
def list_chances(engine: Array, game: Header, out: ChanceOutcomes) -> None:
    """None, if no chance event is due."""
    out.listed = 0
    if game.seat == CHANCE:
        call_list_chances(engine[LIST_CHANCES], (game, engine[BOARD], out))


@helper
def advance(engine: Any, game: Header, luck: Array, log: Array, choice: int) -> None:
    """Play `choice`, for which the log must have room, and go on to the next decision or the end.

    With no luck to draw from, or no more room in the log, the game waits at a chance event.
    """
    if choice != NO_ACTION:
        note(log, ~choice if game.seat == CHANCE else choice)
    while True:
        choice = step(engine, game, choice)
        if game.seat == CHANCE and len(luck) and has_room(log):
            choice = draw_outcome(engine, game, luck)
            note(log, ~choice)
        elif choice == NO_ACTION:
            return


@helper
def observe(engine: Array, game: Header, seat: int, observation: Array) -> None:
    call_observe(engine[OBSERVE], (game, engine[BOARD], seat, observation))


@helper
def potential(engine: Array, game: Header, seat: int) -> float:
    number = scratch(NUMBER)
    call_potential(engine[POTENTIAL], (game, engine[BOARD], seat, number))
    return number.value


@helper
def copy_row(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def seed_streams(key: int, indices: Ints, streams: IntRows) -> None:
    """Row i's generators depend on `key` and indices[i] alone."""
    for row in range(len(indices)):
        for stream in range(streams.shape[1]):
            streams[row, stream] = derive(derive(key, indices[row]), stream)


@kernel
def play_and_observe(
    engine: Ints, state: Bytes, luck: Ints, log: Ints, action: int, observation: Floats, mask: Mask
) -> int:
    """One game's step, by an action or by an outcome that the caller has checked.

    Gives who decides next, or ILLEGAL; fills in that seat's view if there is one.
    """
    game = as_row(state, HEADER)
    if action != NO_ACTION and game.seat != CHANCE and not is_legal(game.legal, action):
        return ILLEGAL
    advance(engine, game, luck, log, action)
    if game.seat >= 0:
        observe(engine, game, game.seat, observation)
        write_mask(game.legal, mask)
    return game.seat


@kernel
def observe_seats(engine: Ints, state: Bytes, observations: ByteRows) -> None:
    game = as_row(state, HEADER)
    for seat in range(game.players):
        observe(engine, game, seat, observations[seat])


@kernel
def step_once(engine: Ints, state: Bytes, choice: int) -> int:
    return step(engine, as_row(state, HEADER), choice)


@kernel
def chances_of(engine: Ints, state: Bytes, outcomes: Bytes) -> None:
    list_chances(engine, as_row(state, HEADER), as_row(outcomes, OUTCOMES))


@kernel
def draw_once(engine: Ints, state: Bytes, luck: Ints) -> int:
    return draw_outcome(engine, as_row(state, HEADER), luck)
