"""What each of ZOO's reasons claims, checked by really playing the move, and by counting on the board file."""

import itertools

from zoogym.envs.zoo.board import default_board

PRICES = {
    **{"bear": 5, "lynx": 1, "moose": 2, "reindeer": 1, "tiger": 10, "elephant": 8, "rhinoceros": 15},
    **{"antelope": 2, "beaver": 1, "raccoon": 1, "jaguar": 7, "tapir": 6, "zebra": 2, "hippopotamus": 12},
    **{"lion": 8, "guenon": 1, "kangaroo": 1, "platypus": 10, "koala": 4, "echidna": 3},
}
CONDITIONS = {"cash": ", if it is taken", "bid": ", if the bid wins"}


def number(text):
    return int(text.replace(",", ""))


def cards_of(game, seat):
    return dict(zip(PRICES, game.state.zoos[int(seat)].cards.tolist(), strict=True))


class Move:
    def __init__(self, game, move):
        self.before, self.move, self.seat, self.verb = game, move, game.seat, move.split()[0]
        self.after = game.clone(0, "manual")
        self.after.play(move)
        self.winners = self.after.winners
        if self.verb == "cash":
            self.after.play("accept")
            self.winners = self.after.winners
        while self.verb == "bid" and cards_of(self.after, self.seat) == cards_of(game, self.seat):
            self.after.play("pass")
        self.zoo, self.zoo_before = (position.state.zoos[self.seat] for position in (self.after, game))
        self.cash, self.debt = 1000 * int(self.zoo.cash), 1000 * int(self.zoo.debt)
        self.dice = int(self.zoo.vehicle) + 1

    def cards(self, name, seat=None):
        """A swap's card counts once it is named."""
        is_named = seat is None and self.move == f"take {name}" and self.after.state.phase != self.before.state.phase
        is_pending = is_named and self.after.legal_moves()[:1] and self.after.legal_moves()[0].startswith("give")
        return cards_of(self.after, self.seat if seat is None else seat)[name] + bool(is_pending)

    def had(self, name, seat=None):
        return cards_of(self.before, self.seat if seat is None else seat)[name]

    def species(self, seat):
        return sum(map(bool, cards_of(self.after, seat).values()))

    def price(self, name):
        return (self.before.options["prices"] or {}).get(name, 1000 * PRICES[name])

    def ahead(self):
        """What each square holds, to the trip's end."""
        routes = [line["move"] for line in self.before.record()[1:] if line.get("seat") == self.seat] + [self.move]
        _, trip, way = next(move for move in reversed(routes) if move.startswith("route")).split()
        board = self.before.options["board"] or default_board()
        lists = board["circuits"] | {"world": board["world"]}
        names = [name for part in trip.split("+") for name in [*lists[part][:: 1 if way == "cw" else -1], None]]
        gone = 0 if self.verb == "route" else self.zoo_before.position
        return [board["squares"].get(name) for name in names[gone:]]

    def finds(self):
        supply = dict(zip(PRICES, self.before.state.supply, strict=True))
        return {on: name for on, name in enumerate(self.ahead(), 1) if supply.get(name) and not self.cards(name)}

    def landing(self):
        finds = self.finds()
        return 100 * sum(sum(roll) in finds for roll in itertools.product(range(1, 7), repeat=self.dice)) / 6**self.dice

    def most_bought(self):
        prices = [self.price(name) for name in set(self.finds().values())]
        return max(count for count in range(len(prices) + 1) if sum(sorted(prices)[:count]) <= self.cash)

    def grant(self):
        size = "grand" if "world" in self.move else "medium" if "+" in self.move else "small"
        return (self.before.options["grants"] or {}).get(size, {"small": 8000, "medium": 15000, "grand": 20000}[size])

    def is_lot(self, owner, bid, card, name, price):
        state = self.before.state
        is_paid = self.verb == "bid" and 1000 * self.zoo_before.cash - self.cash == number(bid)
        is_card = self.cards(name) == self.had(name) + 1 and (card == "a spare") == (self.had(name) > 0)
        return is_paid and is_card and (int(owner), number(price)) == (state.owner, self.price(name))

    def contests(self, rival, name):
        is_bidding = self.before.state.bidders >> int(rival) & 1
        return self.verb == "bid" and self.cards(name) > self.had(name) and is_bidding and not self.had(name, rival)

    def is_ahead(self, name, squares, price):
        return self.finds().get(int(squares)) == name and self.price(name) == number(price)

    def goes_to_prison(self):
        return self.move == "pass" and self.before.state.card == 19 and self.before.state.price == 1

    def has_spare(self, name, rival):
        return self.cards(name) > 1 and not self.cards(name, rival)


def both(measure):
    """For a sentence that gives its own move's figure, and then the other's."""
    return lambda it, other, own, others: (measure(it), measure(other)) == (number(own), number(others))


SUM = r"([\d,]+)"
NAME = f"({'|'.join(PRICES)})"
AHEAD = rf"the {NAME}, which is (\d+) squares? on and costs {SUM}"
LOT = rf"player (\d) {SUM} for (the|a spare) {NAME}, whose price is {SUM}"
# Each sentence, with what must hold of the move that it is said of, `it`, and of the `other`.
CLAIMS = {
    "passes up the win": lambda it, other: it.seat in other.winners and it.seat not in it.winners,
    "wins the game": lambda it, other: it.seat in it.winners,
    r"lets player (\d) win": lambda it, other, rival: int(rival) in it.winners and int(rival) not in other.winners,
    r"does not let player (\d) win at once": lambda it, other, rival: int(rival) not in it.winners,
    f"gives up the zoo's only {NAME}": lambda it, other, name: (it.had(name), it.cards(name)) == (1, 0),
    f"keeps the zoo's only {NAME}": lambda it, other, name: (it.cards(name), other.cards(name)) == (1, 0),
    f"goes without the {NAME}, which the zoo lacks": lambda it, other, name: (
        (it.had(name), it.cards(name), other.cards(name)) == (0, 0, 1)
    ),
    f"gets the {NAME}, which the zoo lacks": lambda it, other, name: (it.had(name), it.cards(name)) == (0, 1),
    r"leaves player (\d) with (\d+) species, not (\d+)": lambda it, other, rival, own, others: (
        (it.species(rival), other.species(rival)) == (int(own), int(others))
    ),
    rf"leaves the zoo the {NAME} \(price {SUM}\) in place of the {NAME} \(price {SUM}\)": (
        lambda it, other, own, price, others, others_price: (
            (it.price(own), it.price(others)) == (number(price), number(others_price))
            and it.cards(own) > other.cards(own) == 0
            and other.cards(others) > it.cards(others) == 0
        )
    ),
    "misses three turns": lambda it, other: it.goes_to_prison(),
    "saves three turns": lambda it, other: other.goes_to_prison() and it.move != "pass",
    f"leaves {SUM} in cash, too little for {AHEAD}": lambda it, other, cash, name, squares, price: (
        it.cash == number(cash) < number(price) <= other.cash and it.is_ahead(name, squares, price)
    ),
    f"leaves {SUM} in cash, enough for {AHEAD}": lambda it, other, cash, name, squares, price: (
        it.cash == number(cash) >= number(price) > other.cash and it.is_ahead(name, squares, price)
    ),
    f"offers {LOT}": lambda it, other, *lot: it.is_lot(*lot),
    f"does not offer {LOT}": lambda it, other, *lot: other.is_lot(*lot) and it.move == "pass",
    rf"does not bid against player (\d), who lacks the {NAME}": lambda it, other, rival, name: (
        other.contests(rival, name) and it.move == "pass"
    ),
    rf"bids against player (\d), who lacks the {NAME}": lambda it, other, rival, name: it.contests(rival, name),
    r"lands on an animal that the zoo lacks (\d+)% of the time, not (\d+)%": lambda it, other, own, others: (
        max(abs(it.landing() - int(own)), abs(other.landing() - int(others))) < 0.501
    ),
    r"rolls (\d) dic?e, not (\d) dic?e, with (\d+) squares? still to go": lambda it, other, own, others, to_go: (
        (it.dice, other.dice, len(it.ahead())) == (int(own), int(others), int(to_go))
    ),
    r"passes (\d+) of the species that the zoo lacks, not (\d+)": both(lambda move: len(set(move.finds().values()))),
    r"leaves the cash to buy at most (\d+) of the new species on its way, not (\d+)": both(Move.most_bought),
    r"passes a new species for 2,000 or less on (\d+) of its squares, not (\d+)": both(
        lambda move: sum(move.price(name) <= 2000 for name in move.finds().values())
    ),
    f"brings a grant of {SUM}, not {SUM}": both(Move.grant),
    r"is (\d+) squares long, not (\d+)": both(lambda move: len(move.ahead())),
    r"meets the first animal that the zoo lacks on its square (\d+), not (\d+)": both(lambda move: min(move.finds())),
    rf"goes without a spare {NAME}, which player (\d) lacks": lambda it, other, name, rival: (
        other.has_spare(name, rival) and it.cards(name) < 2
    ),
    rf"leaves the zoo a spare {NAME}, which player (\d) lacks": lambda it, other, name, rival: it.has_spare(
        name, rival
    ),
    "uses up a guide": lambda it, other: it.verb == "catch" and other.move == "pass",
    "keeps the guide": lambda it, other: it.move == "pass" and other.verb == "catch",
    f"leaves {SUM} in debts, not {SUM}": both(lambda move: move.debt),
    f"leaves {SUM} in cash, not {SUM}": both(lambda move: move.cash),
}
