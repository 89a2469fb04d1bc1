"""ZOO's rules in short, as they are under a game's options. docs/zoo.md has them in full."""

from collections.abc import Iterable

from zoogym.envs.core.text import counted
from zoogym.envs.descriptions import listed
from zoogym.envs.views import Options
from zoogym.envs.zoo import components
from zoogym.envs.zoo.components import BIG_LOAN, CAR, FARES, GRANTS, SMALL_LOAN, TRIP_SIZES, grants_of
from zoogym.envs.zoo.travel import debt_of
from zoogym.envs.zoo.view.text import money

ROUTE_OF_EACH_SIZE = [TRIP_SIZES.index(size) for size in range(len(GRANTS))]
TRIP_WORDS = ("one circuit", "two circuits", "the world")
# Of the city cards that do more than cost or bring a fixed sum.
CARD_EFFECTS = {
    components.SWAP_CARD: "you may swap an animal with the next player, who is not asked",
    components.MISSED_FLIGHT: "lose your plane",
    components.FORCED_LANDING: "lose your plane",
    components.ROBBERY: "lose all your cash",
    components.DEATH: "lose your dearest animal",
    components.HOSPITAL: f"miss {components.HOSPITAL_TURNS} turns",
    components.LOST_PURSE: "lose half your cash",
    components.BREAKDOWN: "lose your car",
    components.GUIDE_CARD: f"pay {money(components.FEES[components.GUIDE_CARD])} and get a guide",
    components.ARREST: f"pay {money(components.BAIL_PRICE)} in bail or miss {components.PRISON_TURNS} turns",
}


def card_effect(card: int) -> str:
    if card in CARD_EFFECTS:
        return CARD_EFFECTS[card]
    if components.FEES[card]:
        return f"pay {money(components.FEES[card])}"
    return f"get {money(components.WINDFALLS[card])}"


def _by_trip(amounts: Iterable[int]) -> str:
    small, medium, grand = (f"{money(amount)} for {trip}" for amount, trip in zip(amounts, TRIP_WORDS, strict=True))
    return f"{small}, {medium} and {grand}"


def grants_in_words(options: Options) -> str:
    grants = grants_of(options)
    return _by_trip(grants[route] for route in ROUTE_OF_EACH_SIZE)


def _has_auctions(options: Options) -> bool:
    """None follows the last round."""
    return 0 < options["auction_every"] < options["max_rounds"]


def _rounds_apart(rounds: int) -> str:
    """As it follows "every"."""
    return "round" if rounds == 1 else counted(rounds, "round")


def aim(options: Options) -> str:
    goal = (
        "Collect all 20 species and be back in Praha with the cash to pay your debt, "
        f"or have the most species after {counted(options['max_rounds'], 'round')}."
    )
    return f"{goal} Every place counts." if options["play_on"] else goal


def rules(options: Options) -> list[str]:
    lines = [
        f"In Praha, pick a trip. Its grant is {grants_in_words(options)}, and first repays any debt.",
        "Each turn, roll one die on foot, two by car or three by plane. A car or a ticket lasts for the trip.",
        "If you land on an animal, you may buy it from the supply, which starts with one of each for each player.",
        "In a city you draw a card. Most cost money, and one brings a guide, who catches an animal for free.",
        "You may borrow only for a fee that you cannot pay, or for an animal or bail when you have no cash at all.",
    ]
    if offers := options["offers_per_turn"]:
        lines.append(
            "Before you pick a route or roll, or when short of cash, you may offer another player a trade: "
            f"{counted(offers, 'offer')} a turn."
        )
    else:
        lines.append("Players make no offers to each other.")
    if _has_auctions(options):
        every = _rounds_apart(options["auction_every"])
        lines.append(f"Every {every}, each spare animal is auctioned. Its owner gets the money.")
    lines.append(
        f"If nobody has won after {counted(options['max_rounds'], 'round')}, the most species win, "
        "then the most cards, then the dearest zoo."
    )
    if options["play_on"]:
        lines.append("Once a player has won, the others play on for the places.")
    return lines


def _city_cards() -> str:
    numbers: dict[str, list[int]] = {}
    for card in range(components.CARDS):
        numbers.setdefault(card_effect(card), []).append(card + 1)
    return "; ".join(f"{listed(cards)}: {effect}" for effect, cards in numbers.items())


def details(options: Options) -> list[str]:
    loans = (f"{money(loan)} adds {money(debt_of(loan))}" for loan in (SMALL_LOAN, BIG_LOAN))
    lines = [
        "A route is one circuit, two circuits joined by +, or the world, walked forwards (cw) or backwards (ccw). "
        "Only the square that you land on counts, and a roll that is too high still ends the trip in Praha.",
        f"A car costs {_by_trip(FARES[ROUTE_OF_EACH_SIZE, CAR])}. A plane costs twice as much.",
        "A guide catches one animal of the supply on a square that your move passes or reaches, and then leaves. "
        "Guides and vehicles are gone at the trip's end.",
        f"A loan of {' to your debt, and one of '.join(loans)}. You get one loan for a payment, which it must cover.",
        f"A drawn city card goes under the deck, so the order repeats. The cards are {_city_cards()}.",
    ]
    if options["offers_per_turn"]:
        lines.append(
            f"An offer is one animal or none each way, and up to {money(components.MAX_OFFER)} in cash either way. "
            "You make it in four moves (trade, give, take, cash), and the other player accepts or rejects it."
        )
    if _has_auctions(options):
        lines.append(
            "Bids start 1,000 above the animal's price and rise by 1,000, and a pass is final. "
            "If nobody bids, the owner keeps the animal, or sells it to the supply for half its price, rounded down."
        )
    if options["play_on"]:
        lines.append(
            "A player who has finished takes no turns and does not bid, "
            "and sells a spare animal only for at least 1,000 above its price."
        )
    return lines


def options_in_words(options: Options) -> dict[str, str]:
    every = options["auction_every"]
    offers = options["offers_per_turn"]
    phrases = {
        "auction_every": f"an auction every {_rounds_apart(every)}" if every else "no auctions",
        "offers_per_turn": f"{counted(offers, 'trade offer')} a turn" if offers else "no trade offers",
        "max_rounds": f"at most {counted(options['max_rounds'], 'round')}",
        "play_on": "play goes on for the places" if options["play_on"] else "the first winner ends the game",
    }
    if options["board"]:
        phrases["board"] = "a board from a file"
    if prices := options["prices"]:
        phrases["prices"] = listed(f"the {species} costs {price:,}" for species, price in prices.items())
    if grants := options["grants"]:
        trips = dict(zip(GRANTS, TRIP_WORDS, strict=True))
        phrases["grants"] = listed(f"the grant for {trips[size]} is {grant:,}" for size, grant in grants.items())
    return phrases
