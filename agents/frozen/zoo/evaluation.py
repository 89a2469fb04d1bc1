"""Every seat's win chance in the layout `zoo-seat-1`: the softmax of the network's scores of each seat by itself."""

import math

from zoogym.agents.frozen.zoo.features import describe_seat
from zoogym.agents.judging.judges import EVERYONE
from zoogym.agents.networks.mlp import ACTIVATION_ROW, Network, run_layers
from zoogym.agents.zoo.measures.seat import seat_facts
from zoogym.envs.core.header import HEADER, NOBODY, Chances, share_win
from zoogym.envs.core.loop import BOARD
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import mixed, scramble, wide
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.runtime.rows import Row, dtype_of, field

CACHE_SIZE = 256
MAX_LOGIT = 30.0


class Evaluator(Row):
    """All that the kernels of a `LookaheadPolicy` need."""

    engine: Array = field("i8", BOARD)  # addresses: the rules' kernels, and those here and in `expectimax`
    evaluate: int = field("i8")
    expand: int = field("i8")
    best_offer: int = field("i8")
    offers_weighed: int = field("i8")
    network: Network = field(Network)
    answers: Network = field(Network)  # gives the log-odds that an offer is taken


class SeatCache(Row):
    """Seats' scores by a hash of their facts. A decision meets most of them several times."""

    own_seat: int = field("i8")
    keys: Array = field("i8", CACHE_SIZE)
    odds: Array = field("f8", CACHE_SIZE)


SEAT_CACHE = dtype_of(SeatCache)
call_chances = by_address(State, Board, Evaluator, SeatCache, Chances)
call_best_offer = by_address(State, Board, Evaluator, SeatCache, returns=int)


@helper
def clear_cache(cache: SeatCache, own_seat: int) -> None:
    cache.own_seat = own_seat
    for slot in range(CACHE_SIZE):
        cache.keys[slot] = 0


@kernel
def evaluate(state: State, board: Board, evaluator: Evaluator, cache: SeatCache, out: Chances) -> None:
    if state.seat == NOBODY:
        share_win(as_row(state.legal, HEADER), out)
        return
    activations = scratch(ACTIVATION_ROW)
    total = 0.0
    for seat in range(state.players):
        if state.zoos[seat].place:  # it is out of the race for the next place
            out.seats[seat] = 0
            continue
        own = seat_facts(state, seat)
        is_own = cache.own_seat in (wide(seat), EVERYONE)
        key = scramble(mixed(own, 1 + is_own))
        slot = key & (CACHE_SIZE - 1)
        if cache.keys[slot] != key:
            describe_seat(state, board, own, is_own, activations)
            run_layers(evaluator.network, activations)
            cache.keys[slot] = key
            cache.odds[slot] = math.exp(min(max(activations.outputs[0], -MAX_LOGIT), MAX_LOGIT))
        out.seats[seat] = cache.odds[slot]
        total += out.seats[seat]
    for seat in range(state.players):
        out.seats[seat] *= 1 / total
