"""One game of ZOO as a row, and its action numbers."""

from zoogym.envs.kernel.rows import Array, Row, field
from zoogym.envs.status import MAX_SEATS, Status
from zoogym.envs.zoo.tables import CARDS, MAX_OFFER, ROUTE_COUNT, SPECIES

# Phases in which a seat decides.
ROUTE, TRAVEL, CATCH, BUY, BAIL, FEE, SWAP_TAKE, SWAP_GIVE, LOSE = range(9)
OFFER_GIVE, OFFER_TAKE, OFFER_CASH, ANSWER, AUCTION, UNSOLD = range(9, 15)
DECISIONS = UNSOLD + 1
# Phases in which chance does.
DICE, CARD = 15, 16
# Passing phases, which `rules.proceed` leaves before a kernel returns.
LANDED, TURN_OVER, LOT_OVER, SWAPPED, TRADED = range(17, 22)

# Actions. Only the group of trades crosses a multiple of 64.
FIRST_ROUTE = 0
ROLL, WALK, TAKE_CAR, TAKE_PLANE = range(ROUTE_COUNT, ROUTE_COUNT + 4)  # WALK + vehicle
PAY, PASS, BORROW_SMALL, BORROW_BIG, ACCEPT, REJECT, BID, CANCEL = range(56, 64)
GIVE = 64  # + species, or NOTHING
TAKE = GIVE + SPECIES + 1  # + species, or NOTHING
FIRST_CATCH = TAKE + SPECIES + 1  # + species
KEEP, SELL = 126, 127
NO_CASH = 128 + MAX_OFFER  # + the thousands that the proposer pays
TRADE = NO_CASH + MAX_OFFER  # + how many seats after the proposer its partner sits
ACTIONS = TRADE + MAX_SEATS


class Zoo(Row):
    """What one seat has. Sets are of species."""

    cards: Array = field("u1", SPECIES)
    held: int = field("i4")
    spares: int = field("i4")  # held twice or more
    cash: int = field("i4")
    debt: int = field("i4")
    position: int = field("u2")
    guides: int = field("i2")
    route: int = field("u1")
    vehicle: int = field("u1")
    misses: int = field("i1")
    value: int = field("i2")  # the total price of the species held, each once


class State(Status):
    auction_every: int = field("i2")
    to_auction: int = field("i2")  # rounds, this one included; 0 if there are no auctions
    offers_per_turn: int = field("i1")
    offers_left: int = field("i1")
    # The payment in question, and the phase that an open trade goes back to.
    animal: int = field("u1")  # for sale or under the hammer; else NOTHING
    card: int = field("u1")  # the last city card
    resume: int = field("u1")
    price: int = field("i4")  # also the asking price
    catchable: int = field("i4")
    # The open offer or swap, as the seat whose turn it is sees it.
    partner: int = field("u1")
    given: int = field("u1")
    taken: int = field("u1")
    payment: int = field("i1")
    # The auction.
    owner: int = field("u1")
    leader: int = field("i1")  # the highest bidder, or NOBODY
    bidders: int = field("u1")  # the seats that have not passed
    lots_left: int = field("i1")
    in_supply: int = field("i4")
    next_cards: int = field("i4")  # the set of cards that can come next
    supply: Array = field("u1", SPECIES)
    # [card]: draws until it can come. An unseen card has 0, so the order to come is in no state.
    wait: Array = field("u1", CARDS)
    zoos: list[Zoo] = field(Zoo, MAX_SEATS)
    lots: Array = field("u1", MAX_SEATS, SPECIES)  # [owner, species]: still to be auctioned
    lot_species: Array = field("i4", MAX_SEATS)  # [owner]: the same as a set
