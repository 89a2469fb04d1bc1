"""The happenings of ZOO's trades and auctions."""

import numpy as np

from zoogym.envs.happenings import Findings, names
from zoogym.envs.zoo import state as zs
from zoogym.envs.zoo.tables import PRICES, SPECIES_NAMES

ANIMALS = names([*SPECIES_NAMES, None])
THOUSAND = np.int64(1000)  # so that a product with a small integer type is widened


def add_trades(found: Findings) -> None:
    """The seat is always the proposer: `item` is what it gives, `detail` what it takes and `price` what it pays."""
    before, after, code = found.before, found.after, found.code
    steps = found.steps(code > zs.TRADE)
    found.add("approach", steps, before.turn[steps], other=after.partner[steps])
    for event, terms, condition in (
        ("offer", after, (before.phase == zs.OFFER_CASH) & (code != zs.CANCEL)),
        ("cancel", before, code == zs.CANCEL),
        ("trade", before, code == zs.ACCEPT),
        ("reject", before, code == zs.REJECT),
    ):
        steps = found.steps(condition)
        paid = terms.payment[steps] * THOUSAND
        cards = {"item": ANIMALS[terms.given[steps]], "detail": ANIMALS[terms.taken[steps]]}
        cash = -paid * (event == "trade")
        found.add(event, steps, before.turn[steps], other=before.partner[steps], price=paid, cash=cash, **cards)


def add_auctions(found: Findings) -> None:
    before, after, code = found.before, found.after, found.code
    for event, action in (("bid", zs.BID), ("no_bid", zs.PASS)):
        steps = found.steps((before.phase == zs.AUCTION) & (code == action))
        lot = {"item": ANIMALS[before.animal[steps]], "other": before.owner[steps]}
        found.add(event, steps, before.seat[steps], price=before.price[steps] * THOUSAND, **lot)

    steps = found.steps(before.phase == zs.AUCTION)
    owners, animals = before.owner[steps], before.animal[steps]
    steps = steps[after.zoos["cards"][steps, owners, animals] < before.zoos["cards"][steps, owners, animals]]
    has_bid = code[steps] == zs.BID
    buyers, paid = np.where(has_bid, before.seat[steps], before.leader[steps]), before.price[steps] - ~has_bid
    lot = {"item": ANIMALS[before.animal[steps]], "other": before.owner[steps]}
    found.add("auction", steps, buyers, price=paid * THOUSAND, cash=-paid * THOUSAND, **lot)

    for event, action in (("keep", zs.KEEP), ("sell", zs.SELL)):
        steps = found.steps(code == action)
        cash = (PRICES[before.animal[steps]] >> 1) * THOUSAND * (action == zs.SELL)
        found.add(event, steps, before.seat[steps], item=ANIMALS[before.animal[steps]], cash=cash)


def add_new_lots(found: Findings) -> None:
    before, after = found.before, found.after
    is_same = (after.lots_left == before.lots_left) & (after.round_number == before.round_number)
    steps = found.steps((after.phase == zs.AUCTION) & ~((before.phase == zs.AUCTION) & is_same))
    lot = {"item": ANIMALS[after.animal[steps]], "price": after.price[steps] * THOUSAND}
    found.add("lot", steps, after.owner[steps], round=after.round_number[steps], **lot)
