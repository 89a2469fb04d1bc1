import numpy as np
import pytest

from tests.support import Position
from zoogym.envs import InputError, new_game
from zoogym.envs.core.header import CHANCE, CLOCK, WIN
from zoogym.envs.core.loop import step_once
from zoogym.envs.zoo.board import DEFAULT_BOARD, default_board
from zoogym.envs.zoo.components import CAR, FOOT, HOME, PLANE, SPECIES_NAMES, prices_of
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.phases import TRAVEL

ALL = " ".join(SPECIES_NAMES)
ALL_BUT_BEAR = ALL.removeprefix("bear ")


class Table(Position):
    """Seat 0 is to travel on `asia cw`, which starts lynx, moose, bear, Oslo, reindeer, moose."""

    def __init__(self, cash=0, cards=(), at=0, offers=0, **options):
        super().__init__("zoo", offers_per_turn=offers, **options)
        self.zoos, self.zoo = self.state.zoos, self.state.zoos[0]
        self.zoo.route, self.zoo.position, self.zoo.cash = ROUTE_NAMES.index("asia cw"), at, cash
        self.state.phase = TRAVEL
        for zoo, names in zip(self.zoos, cards, strict=False):
            for species in map(SPECIES_NAMES.index, names.split()):
                zoo.cards[species] += 1
                self.state.supply[species] -= 1
            bits = 1 << np.arange(20)
            zoo.held, zoo.spares = bits @ (zoo.cards > 0), bits @ (zoo.cards > 1)
            prices = prices_of(self.stepper.ruleset.options)[:20]
            zoo.value, self.state.in_supply = (zoo.cards > 0) @ np.array(prices), bits @ (self.state.supply > 0)

    def roll(self, pips):
        return self.do("roll", f"dice {pips}")

    def card(self, number, vehicle=FOOT):
        self.zoo.vehicle = vehicle
        return self.roll(["4", "2 2", "1 1 2"][vehicle]).do(f"card {number}")

    def cards(self, seat):
        return " ".join(np.repeat(SPECIES_NAMES, self.zoos[seat].cards))

    def end_round(self):
        """The last seat ends a trip."""
        last = self.state.turn = self.state.seat = self.state.players - 1
        self.state.phase = TRAVEL
        self.zoos[last].route, self.zoos[last].position = 0, 27
        return self.roll(1)


def test_there_are_52_routes():
    moves = new_game("zoo").legal_moves()
    assert len(set(moves)) == 52
    assert {"route world ccw", "route asia+africa cw", "route africa+asia cw"} <= set(moves)


@pytest.mark.parametrize(
    ("route", "grant", "car", "plane", "length"),
    [("north_america cw", 8, 1, 2, 28), ("asia+australia ccw", 15, 2, 4, 55), ("world cw", 20, 3, 6, 73)],
)
def test_grants_fares_and_lengths(route, grant, car, plane, length):
    for vehicle, fare, dice in (("roll", 0, "dice 1"), ("car", car, "dice 1 1"), ("plane", plane, "dice 1 1 1")):
        table = Position("zoo").do(f"route {route}", vehicle)
        assert table.state.zoos[0].cash == grant - fare
        table.state.zoos[0].position = length - len(dice.split()) + 1
        assert table.do(dice).state.zoos[0].route == HOME


def test_ccw_walks_each_circuit_backwards_and_praha_between_them_is_empty():
    table = Position("zoo").do("route asia+africa ccw", "roll", "dice 1")
    assert SPECIES_NAMES[table.state.animal] == "elephant"
    table = Position("zoo").do("route asia+africa ccw", "roll")
    table.state.zoos[0].position = 27
    assert (table.do("dice 1").state.seat, table.state.zoos[0].position) == (1, 28)


@pytest.mark.parametrize(("debt", "cash", "left"), [(6, 2, 0), (12, 0, 4)])
def test_the_grant_repays_what_it_can(debt, cash, left):
    table = Position("zoo")
    table.state.zoos[0].debt = debt
    zoo = table.do("route asia cw").state.zoos[0]
    assert (zoo.cash, zoo.debt) == (cash, left)


@pytest.mark.parametrize(
    ("vehicle", "cash", "moves"),
    [(FOOT, 1, "roll car"), (FOOT, 2, "roll car plane"), (CAR, 2, "roll walk plane"), (PLANE, 0, "roll walk")],
)
def test_vehicles_on_offer(vehicle, cash, moves):
    table = Table(cash)
    table.zoo.vehicle = vehicle
    assert table.moves() == set(moves.split())


def test_the_trip_ends_in_praha_without_vehicle_or_guides():
    table = Table(at=26)
    table.zoo.vehicle, table.zoo.guides = CAR, 2
    table.roll("6 6").do("pass")
    assert (table.zoo.route, table.zoo.position, table.zoo.vehicle, table.zoo.guides) == (HOME, 0, FOOT, 0)


def test_an_animal_is_bought_even_as_a_duplicate_but_not_when_sold_out():
    table = Table(7, ["bear"]).roll(3).do("pay")
    assert (table.cards(0), table.zoo.cash, table.state.supply[0]) == ("bear bear", 2, 1)
    assert Table(7, ["bear", "bear bear"]).roll(3).state.seat == 1


@pytest.mark.parametrize(
    ("cash", "at", "moves"),
    [
        (5, 0, {"pay", "pass"}),
        (4, 0, {"pass", "trade 1"}),
        (0, 0, {"pass", "trade 1", "borrow 5000", "borrow 10000"}),
        (0, 7, {"pass", "trade 1", "borrow 10000"}),
        (0, 10, {"pass", "trade 1"}),
    ],
    ids=["enough", "some", "none", "tiger", "rhinoceros"],
)
def test_optional_payments(cash, at, moves):
    assert Table(cash, ["", "lynx"], at, offers=1).roll(3).moves() == moves


@pytest.mark.parametrize(("loan", "cash", "debt"), [(5000, 0, 6), (10000, 5, 12)])
def test_a_loan_pays_at_once(loan, cash, debt):
    table = Table().roll(3).do(f"borrow {loan}")
    assert (table.cards(0), table.zoo.cash, table.zoo.debt) == ("bear", cash, debt)


def test_a_guide_catches_one_animal_that_was_passed_and_it_is_not_sold_too():
    table = Table(9, ["", "moose moose moose"], at=1)
    table.zoo.guides = 2
    assert table.roll(4).moves() == {"pass", "catch bear", "catch reindeer"}
    table.do("catch reindeer")
    assert (table.cards(0), table.zoo.cash, table.zoo.guides, table.state.seat) == ("reindeer", 9, 1, 1)


@pytest.mark.parametrize(
    ("card", "cash"),
    [(1, 6), (3, 6), (11, 6), (5, 4), (10, 7), (16, 7), (13, 8), (19, 8), (9, 11), (12, 19), (7, 0), (15, 5)],
)
def test_cards_about_money(card, cash):
    table = Table(9).card(card)
    assert (table.zoo.cash, table.state.seat) == (cash, 1)


def test_a_fee_with_too_little_cash_needs_a_loan_or_a_trade():
    table = Table(2, ["bear"], offers=1, players=2).card(5)
    assert table.moves() == {"borrow 5000", "borrow 10000", "trade 1"}
    table.zoos[1].cash = 3
    table.do("trade 1", "cash -3000", "accept")
    assert (table.zoo.cash, table.zoo.debt, table.state.turn) == (0, 0, 1)


@pytest.mark.parametrize(
    ("card", "before", "after"),
    [(4, PLANE, FOOT), (6, PLANE, FOOT), (4, CAR, CAR), (6, CAR, CAR), (17, CAR, FOOT), (17, PLANE, PLANE)],
)
def test_cards_about_vehicles(card, before, after):
    assert Table().card(card, before).zoo.vehicle == after


def test_card_2_swaps_with_the_next_seat_unasked():
    table = Table(0, ["lynx moose", "bear lynx", "tiger"]).card(2)
    assert table.moves() == {"pass", "take bear", "take lynx"}
    assert table.do("take bear").moves() == {"give lynx", "give moose"}
    table.do("give moose")
    assert (table.cards(0), table.cards(1), table.state.seat) == ("bear lynx", "lynx moose", 1)


@pytest.mark.parametrize("cards", [["bear", ""], ["", "bear"]])
def test_card_2_needs_an_animal_on_both_sides(cards):
    assert Table(0, cards).card(2).state.turn == 1


def test_card_8_takes_one_of_the_dearest():
    table = Table(0, ["bear tiger platypus"]).card(8)
    assert table.moves() == {"give tiger", "give platypus"}
    assert (table.do("give tiger").cards(0), table.state.supply[4]) == ("bear platypus", 3)
    assert Table(0, ["bear bear lynx"]).card(8).cards(0) == "bear lynx"
    assert Table().card(8).state.turn == 1


def test_card_18_gives_a_guide_for_its_fee():
    paid, borrowed = Table(3).card(18).zoo, Table(1).card(18).do("borrow 5000").zoo
    assert (paid.cash, paid.guides, borrowed.cash, borrowed.guides) == (1, 1, 4, 1)


@pytest.mark.parametrize(
    ("card", "answer", "cash", "missed"), [(14, [], 3, 2), (20, ["pass"], 3, 3), (20, ["pay"], 2, 0)]
)
def test_cards_that_cost_turns(card, answer, cash, missed):
    table = Table(3, players=2).card(card).do(*answer, "route asia cw")
    while table.state.seat == 1:
        table.zoos[1].position = 0
        table.roll(1).do("pass")
    assert (table.zoo.cash, table.state.round_number) == (cash, 2 + missed)


def test_the_deck_repeats_its_first_order():
    table, order = Table(players=2), np.random.default_rng(0).permutation(20) + 1
    for draw, number in enumerate([*order, *order]):
        table.state.turn, table.state.seat, table.state.phase, table.zoo.position = 0, 0, TRAVEL, 0
        possible = order[draw:] if draw < 20 else [number]
        assert set(table.roll(4).outcomes()) == {f"card {card}" for card in possible}
        step_once(table.stepper.ruleset.engine, table.stepper.row, int(number - 1))


def test_a_trade_step_by_step():
    table = Table(2, ["bear lynx", "", "bear tiger"], offers=1)
    table.zoos[2].cash = 40
    assert table.do("trade 2").moves() == {"give bear", "give lynx", "give nothing"}
    assert table.do("give bear").moves() == {"take tiger", "take nothing"}
    assert table.do("take tiger").moves() == {"cancel", *(f"cash {1000 * amount}" for amount in range(-30, 3))}
    assert (table.do("cash 2000").state.seat, table.moves()) == (2, {"accept", "reject"})
    table.zoo.vehicle = CAR
    assert table.do("accept").moves() == {"roll", "walk"}
    assert (table.cards(0), table.cards(2), table.zoo.cash, table.zoos[2].cash) == ("lynx tiger", "bear bear", 0, 42)


def test_an_offer_counts_when_it_is_opened_and_needs_an_animal():
    table = Table(1, ["", "bear"], offers=2)
    assert table.moves() == {"roll", "car", "trade 1"}
    assert "trade 1" in table.do("trade 1", "cancel").moves()
    assert table.do("trade 1", "cash 0", "reject").moves() == {"roll", "car"}
    assert table.cards(1) == "bear"


def test_an_auction_goes_round_from_the_owner_until_one_bidder_is_left():
    table = Table(20, ["", "bear bear"], auction_every=1)
    table.zoos[2].cash = 20
    assert table.end_round().state.seat == 2
    table.do("bid", "bid", "bid", "pass")
    assert (table.cards(2), table.zoos[2].cash, table.zoos[1].cash, table.state.round_number) == ("bear", 12, 8, 2)


def test_lots_go_by_seat_and_species_and_unsold_ones_are_kept_or_sold_for_half():
    table, lots = Table(0, ["lynx lynx lynx bear bear", "tiger tiger"], auction_every=1).end_round(), []
    for answer in ("sell", "sell", "keep", "sell"):
        lots.append((table.state.seat, SPECIES_NAMES[table.state.animal]))
        table.do(answer)
    assert lots == [(0, "bear"), (0, "lynx"), (0, "lynx"), (1, "tiger")]
    assert (table.cards(0), table.zoo.cash, table.zoos[1].cash) == ("bear lynx lynx", 2, 5)


def test_a_card_that_is_bought_at_an_auction_is_not_one_of_its_lots():
    table = Table(0, ["bear bear", "bear"], auction_every=1)
    table.zoos[1].cash = 9
    assert (table.end_round().do("bid").cards(1), table.state.round_number) == ("bear bear", 2)


@pytest.mark.parametrize("options", [{"auction_every": 0}, {"auction_every": 2}])
def test_no_auction_in_other_rounds(options):
    assert Table(9, ["bear bear"], **options).end_round().state.round_number == 2


@pytest.mark.parametrize(("cash", "wins"), [(6, True), (5, False)])
def test_a_win_needs_praha_every_species_and_cash_for_the_debt(cash, wins):
    table = Table(cash, [ALL], at=27)
    table.zoo.debt = 6
    assert table.roll(1).state.winners == wins


def test_a_seat_in_praha_wins_out_of_turn_by_a_swap():
    state = Table(0, ["bear", ALL_BUT_BEAR + " lynx"]).card(2).do("take lynx").state
    assert (state.ending, state.winners) == (WIN, 0b10)


def test_two_seats_that_complete_each_other_share_the_win():
    table = Table(0, [ALL_BUT_BEAR + " lynx", ALL.replace("lynx", "bear")], offers=1)
    table.zoo.route, table.state.phase = HOME, 0
    assert table.do("trade 1", "give lynx", "take bear", "cash 0", "accept").state.winners == 0b11


@pytest.mark.parametrize(
    ("cards", "winners"),
    [
        (["lynx moose", "tiger tiger tiger"], 0b01),
        (["tiger", "lynx lynx"], 0b10),
        (["lynx", "moose"], 0b10),
        (["lynx", "beaver"], 0b11),
    ],
)
def test_the_clock_counts_species_then_cards_then_price_and_comes_before_an_auction(cards, winners):
    table = Table(9, cards, max_rounds=1, auction_every=1)
    table.zoo.debt = 60
    assert (table.end_round().state.ending, table.state.winners) == (CLOCK, winners)


def test_a_die_has_six_faces_and_a_plane_three_dice():
    table = Table(5).do("plane")
    assert (table.state.seat, len(table.outcomes())) == (CHANCE, 216)


def test_the_default_board_has_93_squares():
    assert len(default_board()["squares"]) + 1 == 93


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_board_file_is_played_and_recorded(encoding, tmp_path):
    text = DEFAULT_BOARD.read_text().replace('n1 = "lynx"', 'n1 = " Tiger "').replace("\n", "\r\n")
    (tmp_path / "board.toml").write_text(text, encoding)
    game = new_game("zoo", board=tmp_path / "board.toml")
    assert game.record()[0]["options"]["board"]["squares"]["n1"] == "tiger"
    table = Position("zoo", board=game.options["board"]).do("route world cw", "roll", "dice 1")
    assert SPECIES_NAMES[table.state.animal] == "tiger"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("world = [", "welt = [", ", line 5: unknown part of a board 'welt'"),
        ("asia = [", "europe = [", ", line 14: .*circuits must be exactly"),
        ("asia = [", "asia = [" + '"n1", ' * 500, ", line 15: .*1 to 500 squares"),
        ('n1 = "lynx"', "", ", line 6: .*'n1', which is not defined"),
        ('n1 = "lynx"', 'n1 = "city"', ", line 43: .*'n1' must be a species or"),
        ('"tapir"', '"lynx"', ": no listed square has tapir"),
        ('n1 = "lynx"', "n1 = lynx", ": not valid TOML.*line 43"),
    ],
    ids=range(7),
)
def test_a_bad_board_is_refused_with_the_cause(old, new, cause, tmp_path):
    (tmp_path / "board.toml").write_text(DEFAULT_BOARD.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"board.toml{cause}"):
        new_game("zoo", board=tmp_path / "board.toml")


def test_changing_the_default_board_changes_only_the_game_that_is_given_it():
    board = default_board()
    board["squares"]["na11"] = "tiger"
    assert default_board()["squares"]["na11"] != "tiger"
    assert new_game("zoo", board=board).options["board"] == board
    assert new_game("zoo").options["board"] is None
