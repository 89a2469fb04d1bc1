"""A compiled loop that only the benchmark needs."""

from zoogym.envs.kernel.bits import next_random
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.pointers import as_row, call
from zoogym.envs.kernel.rows import ByteRows, Bytes, IntRows, Ints
from zoogym.envs.loop import BOARD, NO_ACTION, advance, copy_row
from zoogym.envs.status import NOBODY, SAMPLING_STREAM, STATUS


@kernel
def play_unobserved(engine: Ints, choose: int, opening: Bytes, states: ByteRows, luck: IntRows, steps: Ints) -> None:
    """steps[slot] decisions of a scripted agent in each slot, with no observation and no mask."""
    for slot in range(len(states)):
        game, left = as_row(states[slot], STATUS), steps[slot]
        while left or game.seat == NOBODY:
            if game.seat == NOBODY:
                copy_row(opening, states[slot])
                action = NO_ACTION
            else:
                action = call(choose, (game, engine[BOARD], 0, next_random(luck[slot], SAMPLING_STREAM)))
                left -= 1
            advance(engine, game, luck[slot], engine[:0], action)
