"""How the seats stand against each other, and the rewards that follow from that."""

from zoogym.envs.core.header import HEADER, NOBODY, Header, reward
from zoogym.envs.core.loop import BOARD, BY_PLACE, MERIT, call_merit
from zoogym.runtime.arrays import Array, ByteRows, DoubleRows, IntRows, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import has
from zoogym.runtime.intrinsics.pointers import as_row


@kernel
def merit_by_winning(game: Header, board: int, seat: int) -> int:
    return has(game.winners, seat)


@helper
def rivals_ahead_and_level(engine: Array, game: Header, seat: int) -> tuple[int, int]:
    own, ahead, level = call_merit(engine[MERIT], (game, engine[BOARD], seat)), 0, -1
    for other in range(game.players):
        merit = call_merit(engine[MERIT], (game, engine[BOARD], other))
        ahead, level = ahead + (merit > own), level + (merit == own)
    return ahead, level


@helper
def final_reward(engine: Array, game: Header, seat: int) -> float:
    """0 until the game is over. Seats that share places get the mean of them."""
    if game.seat != NOBODY:
        return 0.0
    if not engine[BY_PLACE]:
        return reward(game.winners, game.players, seat)
    ahead, level = rivals_ahead_and_level(engine, game, seat)
    return (game.players - 1 - 2 * ahead - level) / (game.players - 1)


@kernel
def write_rewards(engine: Ints, states: ByteRows, rewards: DoubleRows) -> None:
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        for seat in range(game.players):
            rewards[row, seat] = final_reward(engine, game, seat)


@kernel
def write_places(engine: Ints, states: ByteRows, places: IntRows) -> None:
    for row in range(len(states)):
        game = as_row(states[row], HEADER)
        for seat in range(game.players):
            places[row, seat] = 1 + rivals_ahead_and_level(engine, game, seat)[0]


def mean_places(places: Array) -> Array:
    """[..., seat]: two seats that share first place each get 1.5."""
    return places + ((places[..., None] == places[..., None, :]).sum(axis=-1) - 1) / 2
