"""What a move in ZOO gives and takes by its own terms, before any roll, answer or further bid."""

from collections import Counter
from dataclasses import dataclass, field

from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import FARES, HOME, SPECIES_NAMES, grants_of, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.runtime.intrinsics.bits import members
from zoogym.ui.teaching.reasons import TriedMove
from zoogym.ui.zoo import prospects
from zoogym.ui.zoo.words import ANIMALS, vehicle_of


@dataclass
class Deal:
    """How things stand for the seat that decides, if its offer is taken or its bid wins. Money is in thousands."""

    tried: TriedMove
    cards: list[Counter[str]] = field(init=False)  # [seat]
    cash: int = field(init=False)
    debt: int = field(init=False)

    def __post_init__(self) -> None:
        self.state = self.tried.start.state
        self.seat = self.tried.seat
        self.verb, _, self.rest = self.tried.move.partition(" ")
        self.options = self.tried.start.ruleset.options
        self.prices = dict(zip(SPECIES_NAMES, prices_of(self.options), strict=False))
        zoos = self.state.zoos[: self.state.players]
        self.cards = [Counter(dict(zip(SPECIES_NAMES, zoo.cards.tolist(), strict=True))) for zoo in zoos]
        self.cash = int(zoos[self.seat].cash)
        self.debt = int(zoos[self.seat].debt)
        self.route = ROUTE_NAMES.index(self.rest) if self.verb == "route" else int(zoos[self.seat].route)
        self.position = 0 if self.verb == "route" else int(zoos[self.seat].position)
        self._settle()

    def _settle(self) -> None:
        state = self.state
        match self.verb:
            case "route":
                self.cash += grants_of(self.options)[self.route]
                repaid = min(self.cash, self.debt)
                self.cash -= repaid
                self.debt -= repaid
            case "borrow":
                loan = int(self.rest) // 1000
                self.cash += loan
                self.debt += loan * 6 // 5
                self._pay()
            case "pay":
                self._pay()
            case "bid":
                self._exchange(ANIMALS[state.animal], None, state.price, state.owner)
            case "sell":
                self._exchange(None, ANIMALS[state.animal], -(prices_of(self.options)[state.animal] // 2))
            case "catch":
                self._exchange(self.rest, None, 0)
            case "take" if state.phase == phases.SWAP_TAKE:
                self._exchange(self.rest, None, 0, state.partner)
            case "give" if state.phase == phases.SWAP_GIVE:
                self._exchange(ANIMALS[state.taken], self.rest, 0, state.partner)
            case "give" if state.phase == phases.LOSE:
                self._exchange(None, self.rest, 0)
            case "cash":
                self._exchange(ANIMALS[state.taken], ANIMALS[state.given], int(self.rest) // 1000, state.partner)
            case "accept":
                self._exchange(ANIMALS[state.given], ANIMALS[state.taken], -int(state.payment), state.turn)
            case "car" | "plane":
                self.cash -= int(FARES[self.route, self.vehicle])

    def _pay(self) -> None:
        self._exchange(ANIMALS[self.state.animal] if self.state.phase == phases.BUY else None, None, self.state.price)

    def _exchange(self, gained: str | None, given: str | None, paid: int, partner: int | None = None) -> None:
        """Without a partner, with the supply."""
        self.cash -= int(paid)
        for name, change in ((gained, 1), (given, -1)):
            if name:
                self.cards[self.seat][name] += change
            if name and partner is not None:
                self.cards[partner][name] -= change

    @property
    def condition(self) -> str:
        """To end a sentence with."""
        return {"cash": ", if it is taken", "bid": ", if the bid wins"}.get(self.verb, "")

    @property
    def is_before_a_fee(self) -> bool:
        """Then the cash from an offer may go to the bank at once."""
        return bool(self.state.phase == phases.OFFER_CASH and self.state.resume == phases.FEE)

    @property
    def vehicle(self) -> int:
        return vehicle_of(self.state, self.tried.move)

    def held(self, seat: int | None = None) -> list[str]:
        """The species, the dearest first."""
        cards = self.cards[self.seat if seat is None else seat]
        return sorted(+cards, key=lambda name: -self.prices[name])

    def finds(self) -> dict[int, str]:
        """By squares on, to the trip's end: the animals that the seat lacks and the supply has."""
        if self.route == HOME:
            return {}
        wanted = {SPECIES_NAMES[species] for species in members(int(self.state.in_supply))} - set(self.held())
        ahead = prospects.contents(self.options, self.route)[self.position + 1 :]
        return {squares: name for squares, name in enumerate(ahead, 1) if name in wanted}

    def squares_ahead(self) -> list[str]:
        """[squares on - 1]: their names, to the trip's end."""
        return prospects.square_names(self.options, self.route)[self.position + 1 :]
