"""One game of ZOO as a row."""

from zoogym.envs.core.header import MAX_SEATS, Header
from zoogym.envs.zoo.components import CARDS, SPECIES
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import Row, field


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
    place: int = field("u1")  # with `play_on`: from 1 once it has one, and else 0
    value: int = field("i2")  # the total price of the species held, each once


class Answers(Row):
    """To offers, by one seat. `market.surplus_of` measures an offer."""

    taken: int = field("u1")
    refused: int = field("u1")
    least_taken: int = field("i1")  # surplus, once it has taken one
    most_refused: int = field("i1")
    refusals: Array = field("u1", MAX_SEATS)  # [proposer]: since it last took one of theirs


class State(Header):
    auction_every: int = field("i2")
    to_auction: int = field("i2")  # rounds, this one included; 0 if there are no auctions
    offers_per_turn: int = field("i1")
    offers_left: int = field("i1")
    animal: int = field("u1")  # for sale or under the hammer; else NOTHING
    card: int = field("u1")  # the last city card
    resume: int = field("u1")  # the phase that an open trade goes back to
    play_on: int = field("u1")
    finished: int = field("u1")  # a set of seats, empty without `play_on`
    price: int = field("i4")  # of the payment in question, or the asking price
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
    memory: list[Answers] = field(Answers, MAX_SEATS)
