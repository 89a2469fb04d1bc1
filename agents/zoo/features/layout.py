"""The value network's inputs in the layout `zoo-seat-3`, in their order. One pass of the network scores one seat.

A few dozen at a time are not zero. Money is in thousands. A scale starts at 0, so one that says "from -20" is given
its amount plus 20. Inputs can only be added at the end, since saved policies depend on the order.
"""

import numpy as np

from zoogym.agents.networks.inputs import Inputs
from zoogym.agents.zoo.measures.board import RARITIES
from zoogym.agents.zoo.measures.reputations import REPUTATIONS
from zoogym.agents.zoo.measures.seat import MOST_ROUNDS_LEFT
from zoogym.envs.core.header import MAX_SEATS
from zoogym.envs.zoo.components import CARDS, GRANTS, HOME, PLANE, SPECIES

VEHICLES = PLANE + 1
_inputs = Inputs()

# The seat's own cards, by species. `SeatFacts` defines most of these sets.
WANTED = _inputs.block(SPECIES)  # lacking, and in the supply
SCARCE = _inputs.block(SPECIES)
SOLD_OUT = _inputs.block(SPECIES)  # lacking, and not in the supply
AT_RIVAL = _inputs.block(SPECIES)
UNDER_HAMMER = _inputs.block(SPECIES)
SPARE = _inputs.block(SPECIES)  # and in the supply
CORNERED = _inputs.block(SPECIES)  # spare, and not in the supply
LEADER_LACKS = _inputs.block(SPECIES)
# The wanted species that the rest of its trip passes.
IN_REACH = _inputs.block(SPECIES)  # the chance of finding one that it can pay for
TOO_DEAR = _inputs.block(SPECIES)  # the same for one that it cannot
WITH_GUIDE = _inputs.block(SPECIES)
NEXT_ROLL = _inputs.block(SPECIES)  # the chance of landing on it at once
# By city card.
DRAWING = _inputs.block(CARDS)
NEXT_CARD = _inputs.block(CARDS)
SECOND_CARD = _inputs.block(CARDS)

# Its money, its trip and the clock.
CASH = _inputs.scale(0, 1, 2, 4, 6, 8, 10, 12, 15, 20, 28, 40, 70)
LACKING = _inputs.scale(0, 1, 2, 3, 4, 6, 9, 12, 16, 20)
RIVAL_LACKING = _inputs.scale(0, 1, 2, 4, 8, 20)
SHORTFALL = _inputs.scale(0, 10, 15, 20, 25, 30, 40, 60, 90, 140)  # the price of what it lacks less funds, from -20
SQUARES_LEFT = _inputs.scale(0, 1, 4, 7, 11, 18, 28, 42, 56, 80)
TO_AUCTION = _inputs.scale(0, 1, 2, 4, 7, 10, 30)
ROUNDS_LEFT = _inputs.scale(0, 3, 10, 25, MOST_ROUNDS_LEFT)
TRANSPORT = _inputs.block(3 * VEHICLES)  # [size of trip, vehicle]
PLAYERS = _inputs.block(MAX_SEATS - 1)  # still racing, from 2
FIND_ODDS = _inputs.block(VEHICLES)  # at the next roll
CITY_ODDS = _inputs.block(VEHICLES)
IS_RIVAL = _inputs.block()  # another agent plays the seat
WAIT = _inputs.block()
SWAPPING = _inputs.block()
SWAPPED_WITH = _inputs.block()
AT_AUCTION = _inputs.block()
OWN_LOTS = _inputs.block()
TRADING = _inputs.block()  # is allowed
FUNDS = _inputs.block()  # cash less debt
DEBT = _inputs.block()
GUIDES = _inputs.block()
MISSES = _inputs.block()
PRICE_LACKING = _inputs.block()
SOLD_OUT_COUNT = _inputs.block()
SPARE_CARDS = _inputs.block()
CORNERED_COUNT = _inputs.block()
FINDS = _inputs.block()  # to expect on the rest of the trip
AFFORDABLE_FINDS = _inputs.block()
BILL = _inputs.block()  # for those finds
UNPAID_BILL = _inputs.block()
OUT_OF_REACH = _inputs.block()  # wanted species that the trip does not pass

# The market, by species, as in `RivalFacts`.
CONTESTED = _inputs.block(SPECIES)
DEMANDED = _inputs.block(SPECIES)
FOUGHT_OVER = _inputs.block(SPECIES)
# On another board a species is another thing, so each input by species has a twin for there.
_BY_SPECIES = [*range(WANTED, NEXT_ROLL + SPECIES), *range(CONTESTED, FOUGHT_OVER + SPECIES)]
_TWINS = _inputs.block(len(_BY_SPECIES))

# Its prospects. A species is "to find" if it is lacking and no rival has it spare.
LOTS_BILL = _inputs.scale(0, 2, 6, 12, 24, 50)  # the opening bids for what it wants of the rivals' spares
LOTS_INCOME = _inputs.scale(0, 2, 6, 12, 24, 50)
TO_FIND = _inputs.scale(0, 1, 2, 3, 5, 8, 20)
CIRCUITS_NEEDED = _inputs.block(6)  # to pass those
CIRCUITS_AFTER_TRIP = _inputs.block(6)
PURSE_SOON = _inputs.scale(0, 10, 16, 19, 20, 23, 28, 40)  # cash less the lots' bill, from -20, if the auction is near
PURSE_LATER = _inputs.scale(0, 10, 16, 19, 20, 23, 28, 40)
CASH_LEAD = _inputs.scale(0, 6, 11, 12, 13, 18, 24)  # over the richest bidder, from -12
BIDDERS_CASH = _inputs.scale(0, 4, 9, 16, 30)
ONLY_LOTS_LEFT = _inputs.scale(0, 1, 2, 3, 5, 7, 10, 30)  # these two by rounds to the auction
LOTS_WANTED = _inputs.scale(0, 1, 2, 3, 5, 7, 10, 30)
HOMEWARD = _inputs.scale(0, 1, 3, 6, 10, 15, 22, 35, 70)  # these three by squares left
HOMEWARD_FOR_LOTS = _inputs.scale(0, 1, 3, 6, 10, 15, 22, 35, 70)
LAST_TRIP = _inputs.scale(0, 1, 3, 6, 10, 15, 22, 35, 70)
SHORT_AT_HOME = _inputs.scale(0, 1, 4, 10, 25)  # debt less cash, with every species
PASSING = _inputs.block(2)  # the squares left with nothing to find: without a guide, and with one

# After the next auction, as the `Forecast` has it.
LACKING_AFTER = _inputs.scale(0, 1, 2, 3, 5, 9, 20)
CASH_CHANGE = _inputs.scale(0, 12, 22, 30, 38, 48, 60)  # from -30
LOTS_WON = _inputs.block(4)
LOTS_MISSED = _inputs.block(4)
RIVAL_LACKING_AFTER = _inputs.block(4)
WINS_AT_AUCTION = _inputs.block(2)  # before it opens, and while it is open
HOMEWARD_AFTER = _inputs.scale(0, 1, 4, 8, 11, 14, 19, 28, 45)  # these three by squares left

# The ending.
RIVAL_HOMEWARD = _inputs.scale(0, 1, 4, 8, 11, 14, 19, 28, 45)
WASTED_TRIP = _inputs.scale(0, 1, 4, 8, 11, 14, 19, 28, 45)
SWAP_GAIN = _inputs.scale(0, 1, 5, 15)
SWAP_LOSS = _inputs.scale(0, 1, 5, 15)
SWAP_OF_SPARE = _inputs.block(2)  # as the taker, and as the victim
HOME_ODDS = _inputs.block(6)  # within one, two and three turns: if it moves before all others, or not
# Of the one species that is left to find.
TO_LAST_FIND = _inputs.scale(1, 3, 6, 7, 10, 13, 18, 30, 60)  # squares
FROM_LAST_FIND = _inputs.scale(0, 4, 9, 14, 20, 30, 60)  # to the trip's end
LAST_FINDS = _inputs.block(4)  # its squares ahead
LAST_PURSE = _inputs.scale(0, 8, 14, 15, 17, 19, 25)  # the cash beyond its price, from -15
LAST_ODDS = _inputs.block(VEHICLES)

# House rules and the route.
REPRICING = _inputs.block(8)  # for four groups of species: the sums of the differences and of the log ratios
RARITY = _inputs.block(RARITIES)
GRANT = _inputs.block(len(GRANTS))
CIRCUIT_LENGTH = _inputs.scale(2, 5, 9, 15, 24, 40, 80)
CITIES_NEAR = _inputs.scale(0, 1, 2, 4, 8, 18)
ROUTE = _inputs.block(HOME)  # on the default board only

# How many species
SHUT_OUT = _inputs.scale(0, 1, 2, 3, 5, 10)  # it lacks and are sold out,
SHUTS_OUT = _inputs.scale(0, 1, 2, 3, 5, 10)  # it has cornered and a rival lacks,
CONTESTS = _inputs.scale(0, 1, 2, 3, 5, 10)  # and it would have to fight for.
# Where grants outrun prices, a lot goes to whoever is richest.
WEALTH = _inputs.scale(0, 30, 60, 100, 160, 260, 460, 960)  # cash beyond RICH
SHARE_OF_CASH = _inputs.scale(0, 250, 400, 470, 500, 530, 600, 750, 1000)  # thousandths of its and the richest rival's

OWN_REPUTATION = _inputs.block(REPUTATIONS)
RIVALS_REPUTATIONS = _inputs.block(REPUTATIONS)

# A hasty policy evaluates a roll before it falls. Each is a chance or a mean, with the vehicle chosen.
ROLLING = _inputs.block(VEHICLES)
ROLL_CARD = _inputs.block(CARDS)
ROLL_ENDS_TRIP = _inputs.block()
ROLL_CITY = _inputs.block()
ROLL_FINDS = _inputs.block()
ROLL_TOO_DEAR = _inputs.block()
ROLL_BILL = _inputs.block()
ROLL_NEED = _inputs.block()  # the finds, each by how badly it is needed
ROLL_PASSES = _inputs.block()  # the wanted species that it goes past
ROLL_LOSS = _inputs.block()  # the same, each by how badly it is needed

INPUTS = _inputs.size
RIVAL_INPUTS = [IS_RIVAL, *range(OWN_REPUTATION, RIVALS_REPUTATIONS + REPUTATIONS)]
ON_OTHER_BOARDS = np.arange(INPUTS, dtype=np.uint16)  # [input]: the one that stands for it there
ON_OTHER_BOARDS[_BY_SPECIES] = _TWINS + np.arange(len(_BY_SPECIES))
