"""The events of ZOO's trades and auctions."""

import numpy as np

from zoogym.envs.records.events import EventFinder, names
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.components import SPECIES_NAMES, prices_of

ANIMALS = names([*SPECIES_NAMES, None])
THOUSAND = np.int64(1000)  # so that a product with a small integer type is widened


def add_trades(found: EventFinder) -> None:
    """The seat is always the proposer: `item` is what it gives, `detail` what it takes and `price` what it pays."""
    before = found.before
    after = found.after
    code = found.code
    steps = found.steps(code > moves.TRADE)
    found.add("approach", steps, before.turn[steps], other=after.partner[steps])
    for event, terms, condition in (
        ("offer", after, (before.phase == phases.OFFER_CASH) & (code != moves.CANCEL)),
        ("cancel", before, code == moves.CANCEL),
        ("trade", before, code == moves.ACCEPT),
        ("reject", before, code == moves.REJECT),
    ):
        steps = found.steps(condition)
        paid = terms.payment[steps] * THOUSAND
        cards = {"item": ANIMALS[terms.given[steps]], "detail": ANIMALS[terms.taken[steps]]}
        cash = -paid * (event == "trade")
        found.add(event, steps, before.turn[steps], other=before.partner[steps], price=paid, cash=cash, **cards)


def add_auctions(found: EventFinder) -> None:
    before = found.before
    after = found.after
    code = found.code
    for event, action in (("bid", moves.BID), ("no_bid", moves.PASS)):
        steps = found.steps((before.phase == phases.AUCTION) & (code == action))
        lot = {"item": ANIMALS[before.animal[steps]], "other": before.owner[steps]}
        found.add(event, steps, before.seat[steps], price=before.price[steps] * THOUSAND, **lot)

    steps = found.steps(before.phase == phases.AUCTION)
    owners = before.owner[steps]
    animals = before.animal[steps]
    steps = steps[after.zoos["cards"][steps, owners, animals] < before.zoos["cards"][steps, owners, animals]]
    has_bid = code[steps] == moves.BID
    buyers = np.where(has_bid, before.seat[steps], before.leader[steps])
    paid = before.price[steps] - ~has_bid
    lot = {"item": ANIMALS[before.animal[steps]], "other": before.owner[steps]}
    found.add("auction", steps, buyers, price=paid * THOUSAND, cash=-paid * THOUSAND, **lot)

    for event, action in (("keep", moves.KEEP), ("sell", moves.SELL)):
        steps = found.steps(code == action)
        cash = (
            (np.array(prices_of(found.trace.ruleset.options))[before.animal[steps]] >> 1)
            * THOUSAND
            * (action == moves.SELL)
        )
        found.add(event, steps, before.seat[steps], item=ANIMALS[before.animal[steps]], cash=cash)


def add_new_lots(found: EventFinder) -> None:
    before = found.before
    after = found.after
    is_same = (after.lots_left == before.lots_left) & (after.round_number == before.round_number)
    steps = found.steps((after.phase == phases.AUCTION) & ~((before.phase == phases.AUCTION) & is_same))
    lot = {"item": ANIMALS[after.animal[steps]], "price": after.price[steps] * THOUSAND}
    found.add("lot", steps, after.owner[steps], round=after.round_number[steps], **lot)
