"""A compiled loop that only the benchmark needs."""

from zoogym.envs.core.compiled_policy import call_choose
from zoogym.envs.core.header import HEADER, NOBODY, SAMPLING_STREAM
from zoogym.envs.core.loop import BOARD, NO_ACTION, advance, copy_row
from zoogym.runtime.arrays import ByteRows, Bytes, IntRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import next_random
from zoogym.runtime.intrinsics.pointers import as_row


@kernel
def play_unobserved(engine: Ints, choose: int, opening: Bytes, states: ByteRows, luck: IntRows, steps: Ints) -> None:
    """steps[slot] decisions of a scripted agent in each slot, with no observation and no mask."""
    for slot in range(len(states)):
        game, left = as_row(states[slot], HEADER), steps[slot]
        while left or game.seat == NOBODY:
            if game.seat == NOBODY:
                copy_row(opening, states[slot])
                action = NO_ACTION
            else:
                action = call_choose(choose, (game, engine[BOARD], 0, next_random(luck[slot], SAMPLING_STREAM)))
                left -= 1
            advance(engine, game, luck[slot], engine[:0], action)
