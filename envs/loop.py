"""The one loop that runs any game through chance and forced moves to its next decision.

A game's kernels are called through `engine`, a table of addresses, so this code is compiled once for all games.
"""

from zoogym.envs.kernel.bits import derive, next_random
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import as_row, call
from zoogym.envs.kernel.rows import Array, Bytes, FloatRows, Floats, IntRows, Ints, Mask
from zoogym.envs.status import (
    CHANCE,
    NOBODY,
    STATUS,
    Status,
    count_legal,
    first_legal,
    forbid_all,
    is_legal,
    write_mask,
)

LIST_MOVES, APPLY_MOVE, DRAW_CHANCE, APPLY_CHANCE, OBSERVE, POTENTIAL, BOARD = range(7)
NO_ACTION = -1
ILLEGAL = -3  # returned in place of a seat

# A log is a game's history: log[0] counts the events after it. An event is an action that was chosen, or
# ~outcome for chance. An empty array logs nothing.


@helper
def has_room(log: Array) -> bool:
    return len(log) == 0 or log[0] + 1 < len(log)


@helper
def note(log: Array, event: int) -> None:
    if len(log):
        log[0] += 1
        log[log[0]] = event


@helper
def advance(engine: Array, game: Status, luck: Array, log: Array, action: int) -> None:
    """Play `action`, unless it is NO_ACTION, and go on to the next decision or the end.

    The log must have room for the action. If it fills up after that, the game waits at a chance event.
    """
    if action != NO_ACTION:
        note(log, action)
    while True:
        if action != NO_ACTION:
            call(engine[APPLY_MOVE], (game, engine[BOARD], action))
        while game.seat == CHANCE:
            if not has_room(log):
                forbid_all(game.legal)
                return
            outcome = call(engine[DRAW_CHANCE], (game, next_random(luck, game.stream)))
            note(log, ~outcome)
            call(engine[APPLY_CHANCE], (game, engine[BOARD], outcome))
        if game.seat == NOBODY:
            forbid_all(game.legal)
            return
        call(engine[LIST_MOVES], (game, engine[BOARD]))
        if count_legal(game.legal) > 1:
            return
        action = first_legal(game.legal)


@helper
def observe(engine: Array, game: Status, seat: int, observation: Array) -> None:
    call(engine[OBSERVE], (game, engine[BOARD], seat, observation))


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
    """One game's step. Gives who decides next, or ILLEGAL; fills in that seat's view if there is one."""
    game = as_row(state, STATUS)
    if action != NO_ACTION and not is_legal(game.legal, action):
        return ILLEGAL
    advance(engine, game, luck, log, action)
    if game.seat >= 0:
        observe(engine, game, game.seat, observation)
        write_mask(game.legal, mask)
    return game.seat


@kernel
def observe_seats(engine: Ints, state: Bytes, observations: FloatRows) -> None:
    game = as_row(state, STATUS)
    for seat in range(game.players):
        observe(engine, game, seat, observations[seat])


@kernel
def apply_event(engine: Ints, state: Bytes, event: int) -> None:
    """Apply one move or chance outcome and nothing after it, not even a forced move."""
    game = as_row(state, STATUS)
    if game.seat == CHANCE:
        call(engine[APPLY_CHANCE], (game, engine[BOARD], ~event))
    elif event != NO_ACTION:
        call(engine[APPLY_MOVE], (game, engine[BOARD], event))
    forbid_all(game.legal)
    if game.seat >= 0:
        call(engine[LIST_MOVES], (game, engine[BOARD]))
