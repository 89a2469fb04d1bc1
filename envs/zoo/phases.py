"""What a game of ZOO can be waiting for."""

# Phases in which a seat decides.
ROUTE, TRAVEL, CATCH, BUY, BAIL, FEE, SWAP_TAKE, SWAP_GIVE, LOSE = range(9)
OFFER_GIVE, OFFER_TAKE, OFFER_CASH, ANSWER, AUCTION, UNSOLD = range(9, 15)
DECISIONS = UNSOLD + 1
# Phases in which chance does.
DICE, CARD = 15, 16
# Passing phases, which `rules.proceed` leaves before a kernel returns.
LANDED, TURN_OVER, LOT_OVER, SWAPPED, TRADED = range(17, 22)

# Sets of phases.
OFFERING = (2 << ANSWER) - (1 << OFFER_GIVE)
WITH_PARTNER = OFFERING | 1 << SWAP_TAKE | 1 << SWAP_GIVE
AT_AUCTION = 1 << AUCTION | 1 << UNSOLD
