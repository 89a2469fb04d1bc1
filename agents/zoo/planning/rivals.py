"""What the other seats mean to one seat: the market for cards, a guess at the next auction, and the race home."""

from typing import NamedTuple

from zoogym.envs.core.header import MAX_SEATS, NOBODY
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES
from zoogym.envs.zoo.holdings import unfinished
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest
from zoogym.runtime.rows import Row, dtype_of, field

RICH = 40  # in cash. Below it a seat's cash does not change its rivals' inputs, until the auction is near.
USUAL_RAISES, FAR = 10, 45  # more squares than that are not told apart
NONE = -1


class Forecast(Row):
    """[seat]: after the auction, if each lot went to the richest seat that lacks it."""

    is_near: int = field("i8")  # or else there is no forecast
    lacking: Array = field("i4", MAX_SEATS)
    cash: Array = field("i4", MAX_SEATS)


class Rivals(NamedTuple):
    """With the `View`, all that a seat's inputs depend on."""

    at_rivals: int  # sets of species: those that it lacks and a rival has spare,
    contested: int  # those of them that another rival lacks too,
    demanded: int  # its spares that one rival lacks,
    fought_over: int  # and those that more do
    racing: int  # seats
    squares_to_win: int  # of the nearest rival that has every species, or NONE
    swap: int  # the price of what card 2 is about to take, doubled, and 1 more if it is spare; or NONE
    richest: int  # rival's cash, or NONE if no seat is rich
    # NONE until the auction is near.
    rivals_cash: int  # the most of any that would bid against it, or on its lots
    lacking_after: int  # a set
    cash_after: int
    rival_lacking_after: int


FORECAST = dtype_of(Forecast)


@helper
def write_forecast(state: State, board: Board, out: Forecast) -> None:
    is_open = state.phase == phases.AUCTION
    out.is_near = is_open or state.to_auction == 1
    if not out.is_near:
        return
    for seat in range(state.players):
        out.lacking[seat], out.cash[seat] = ALL_SPECIES & ~state.zoos[seat].held, state.zoos[seat].cash
    for owner in range(state.players):
        lots = (
            state.lot_species[owner] | (owner == state.owner) << state.animal if is_open else state.zoos[owner].spares
        )
        while lots:
            species, lots = lowest(lots), without_lowest(lots)
            price, buyer, most, second = board.prices[species] + 1, NOBODY, 0, 0
            for seat in range(state.players):
                cash = out.cash[seat] * has(out.lacking[seat], species)
                buyer, most, second = seat if cash > most else buyer, max(most, cash), max(second, min(most, cash))
            if most >= price:
                paid = min(max(price, second + 1), most, price + max(USUAL_RAISES, second // 3))
                out.lacking[buyer] &= ~(1 << species)
                out.cash[buyer], out.cash[owner] = most - paid, out.cash[owner] + paid


@helper
def swap_at_stake(state: State, board: Board) -> int:
    victim, best = state.zoos[state.partner], 0
    wanted = victim.held & ~state.zoos[state.turn].held
    while wanted:
        species, wanted = lowest(wanted), without_lowest(wanted)
        best = max(best, 2 * board.prices[species] + has(victim.spares, species))
    return best


@helper
def rivals_of(state: State, board: Board, forecast: Forecast, seat: int) -> Rivals:
    zoo, spares, lacked, lacked_twice, squares = state.zoos[unsigned(seat)], 0, 0, 0, FAR + 1
    richest = 0
    for other in range(state.players):
        rival = state.zoos[other]
        lacking = (ALL_SPECIES & ~rival.held) * (other != seat)
        spares, lacked, lacked_twice = spares | rival.spares, lacked | lacking, lacked_twice | lacked & lacking
        richest = max(richest, rival.cash * (other != seat and not rival.place))
        if rival.held == ALL_SPECIES and other != seat and not rival.place:
            squares = min(squares, board.routes[rival.route].length - rival.position, FAR)
    at_rivals, cash, lacking_after, cash_after, nearest = spares & ~zoo.held, NONE, NONE, NONE, NONE
    if forecast.is_near:
        lacking_after, cash_after, nearest = forecast.lacking[seat] + 0, forecast.cash[seat] + 0, 4
        for other in range(state.players):
            if other != seat and not state.zoos[other].place:
                nearest = min(nearest, count(forecast.lacking[other]))
                if (at_rivals | zoo.spares) & ~state.zoos[other].held:
                    cash = max(cash, state.zoos[other].cash)
    is_swapping = state.phase == phases.SWAP_TAKE and seat in (state.turn, state.partner)
    return Rivals(
        at_rivals,
        at_rivals & lacked,
        zoo.spares & lacked & ~lacked_twice,
        zoo.spares & lacked_twice,
        count(unfinished(state)),
        NONE if squares > FAR else squares,
        swap_at_stake(state, board) if is_swapping else NONE,
        richest if max(richest, zoo.cash) > RICH else NONE,
        cash,
        lacking_after,
        cash_after,
        nearest,
    )
