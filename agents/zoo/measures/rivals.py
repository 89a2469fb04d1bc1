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
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, wide, without_lowest
from zoogym.runtime.rows import Row, dtype_of, field

RICH = 40  # in cash. Below it a seat's cash does not change its rivals' facts, until the auction is near.
USUAL_RAISES = 10  # on a lot
FAR = 45  # more squares than that are not told apart
MANY = 4  # nor are more lacking species than that
NONE = -1
RIVAL_CARD_FIELDS = 4  # so many of the first fields of `RivalFacts` are about cards


class Forecast(Row):
    """[seat]: after the auction, if each lot went to the richest seat that lacks it."""

    is_near: int = field("i8")  # or else there is no forecast
    lacking: Array = field("i4", MAX_SEATS)
    cash: Array = field("i4", MAX_SEATS)


class RivalFacts(NamedTuple):
    at_rivals: int  # sets of species: those that the seat lacks and a rival has spare,
    contested: int  # those of them that another rival lacks too,
    demanded: int  # its spares that one rival lacks,
    fought_over: int  # and those that more do

    racing: int  # how many seats have no place yet
    squares_to_win: int  # of the nearest rival that has every species, or NONE
    swap: int  # the price of what card 2 is about to take, doubled, and 1 more if it is spare; or NONE
    richest: int  # rival's cash, or NONE if no seat is rich
    # NONE until the auction is near.
    rivals_cash: int  # the most of any that would bid against the seat, or on its lots
    lacking_after: int  # a set
    cash_after: int
    rival_lacking_after: int  # the fewest species that a rival would lack


FORECAST = dtype_of(Forecast)


@helper
def sell_lot(forecast: Forecast, board: Board, players: int, owner: int, species: int) -> None:
    """To the richest seat that lacks it, for a little more than the second richest has."""
    buyer = NOBODY
    most, second = 0, 0
    for seat in range(players):
        cash = forecast.cash[seat] * has(forecast.lacking[seat], species)
        if cash > most:
            buyer = seat
        second = max(second, min(most, cash))
        most = max(most, cash)
    opening_bid = board.prices[species] + 1
    if most >= opening_bid:
        likely_limit = opening_bid + max(USUAL_RAISES, second // 3)
        paid = min(max(opening_bid, second + 1), most, likely_limit)
        owners_cash = forecast.cash[owner]
        forecast.lacking[buyer] &= ~(1 << species)
        forecast.cash[buyer] = most - paid
        forecast.cash[owner] = owners_cash + paid


@helper
def write_forecast(state: State, board: Board, out: Forecast) -> None:
    is_open = state.phase == phases.AUCTION
    out.is_near = is_open or state.to_auction == 1
    if not out.is_near:
        return
    for seat in range(state.players):
        out.lacking[seat] = ALL_SPECIES & ~state.zoos[seat].held
        out.cash[seat] = state.zoos[seat].cash
    for owner in range(state.players):
        lots = wide(state.lot_species[owner] if is_open else state.zoos[owner].spares)
        if is_open and owner == state.owner:
            lots |= 1 << state.animal
        while lots:
            sell_lot(out, board, state.players, owner, lowest(lots))
            lots = without_lowest(lots)


@helper
def swap_at_stake(state: State, board: Board) -> int:
    victim = state.zoos[state.partner]
    wanted = victim.held & ~state.zoos[state.turn].held
    best = 0
    while wanted:
        species = lowest(wanted)
        wanted = without_lowest(wanted)
        best = max(best, 2 * board.prices[species] + has(victim.spares, species))
    return best


@helper
def rival_facts(state: State, board: Board, forecast: Forecast, seat: int) -> RivalFacts:
    zoo = state.zoos[unsigned(seat)]
    spares, lacked, lacked_twice = 0, 0, 0
    richest = 0
    squares_to_win = FAR + 1
    for other in range(state.players):
        if other == seat:
            continue
        rival = state.zoos[other]
        lacking = ALL_SPECIES & ~rival.held
        spares |= rival.spares
        lacked_twice |= lacked & lacking
        lacked |= lacking
        if not rival.place:
            richest = max(richest, rival.cash)
            if not lacking:
                squares_to_win = min(squares_to_win, board.routes[rival.route].length - rival.position, FAR)
    at_rivals = spares & ~zoo.held

    rivals_cash = lacking_after = cash_after = rival_lacking_after = NONE
    if forecast.is_near:
        lacking_after = wide(forecast.lacking[seat])
        cash_after = wide(forecast.cash[seat])
        rival_lacking_after = MANY
        for other in range(state.players):
            rival = state.zoos[other]
            if other != seat and not rival.place:
                rival_lacking_after = min(rival_lacking_after, count(forecast.lacking[other]))
                if (at_rivals | zoo.spares) & ~rival.held:
                    rivals_cash = max(rivals_cash, rival.cash)

    is_swapping = state.phase == phases.SWAP_TAKE and seat in (state.turn, state.partner)
    return RivalFacts(
        at_rivals=at_rivals,
        contested=at_rivals & lacked,
        demanded=zoo.spares & lacked & ~lacked_twice,
        fought_over=zoo.spares & lacked_twice,
        racing=count(unfinished(state)),
        squares_to_win=NONE if squares_to_win > FAR else squares_to_win,
        swap=swap_at_stake(state, board) if is_swapping else NONE,
        richest=richest if max(richest, zoo.cash) > RICH else NONE,
        rivals_cash=rivals_cash,
        lacking_after=lacking_after,
        cash_after=cash_after,
        rival_lacking_after=rival_lacking_after,
    )
