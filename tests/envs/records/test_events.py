"""Events are worked out from differences between positions. These tests add them back up to the positions."""

import functools
from collections import Counter, defaultdict

import pytest

from tests.support import DATA
from tests.typed_records import typed
from zoogym.benchmarks.analysis import Replay, events, outcomes, rounds
from zoogym.envs import load_game
from zoogym.envs.game import history_of
from zoogym.envs.okavango.moves import SQUARE_NAMES
from zoogym.envs.records.stepper import Stepper
from zoogym.envs.records.trace import trace_logs
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.runtime.intrinsics.bits import members

RECORDS = DATA / "records"
loaded = functools.cache(load_game)
events_in = functools.cache(lambda path: events(loaded(path)))


def records_of(game):
    return pytest.mark.parametrize("path", sorted(RECORDS.glob(f"{game}*")), ids=lambda path: path.name)


@records_of("")
def test_a_trace_has_every_position_that_a_stepper_meets(path):
    history = history_of(loaded(path))
    stepper = Stepper(history.ruleset)
    trace, met = history.trace, []
    for code in history.log:
        met += [*stepper.forced, (int(stepper.state.seat), None)]
        stepper.play(max(code, ~code))
    traced = [
        (trace.state(at).seat, history.ruleset.spec.move_name(trace.state(at), code) if trace.forced[at] else None)
        for at, code in enumerate(trace.codes[:-1].tolist())
    ]
    assert traced == [*met, *stepper.forced]
    assert trace.log_before(len(traced)).tolist() == history.log.tolist()
    assert (trace.rows[-1] == stepper.row).all()


def test_a_trace_stops_where_a_log_does_not_fit_the_game():
    history = history_of(RECORDS / "zoo-2.jsonl.gz")
    assert len(trace_logs(history.ruleset, [[~3, *history.log]]).rows) == 1
    assert len(trace_logs(history.ruleset, [[history.log[0], 0, *history.log]]).rows) == 2


@records_of("zoo")
def test_zoo_events_add_up_to_every_seats_cash_debt_and_cards(path):
    cash, debt, cards = Counter(), Counter(), Counter()
    for row in events_in(path).itertuples():
        cash[row.seat] += row.cash
        debt[row.seat] += {"loan": row.price, "repay": row.cash}.get(row.event, 0)
        cards[row.seat, row.item] += (row.event in ("buy", "catch")) - (row.event in ("death", "sell"))
        if row.event in ("trade", "swap", "auction"):
            cash[row.other] -= row.cash
            for species, gain in [(row.item, 1)] if row.event == "auction" else [(row.item, -1), (row.detail, 1)]:
                cards[row.seat, species] += gain
                cards[row.other, species] -= gain
    game = loaded(path)
    for seat, zoo in enumerate(game.state.zoos[: game.players]):
        assert (cash[seat], debt[seat]) == (1000 * zoo.cash, 1000 * zoo.debt)
        assert [cards[seat, species] for species in SPECIES_NAMES] == zoo.cards.tolist()


@records_of("zoo")
def test_every_zoo_seat_rolls_or_misses_once_a_round_and_every_lot_ends(path):
    table, game = events_in(path), loaded(path)
    turns = table[table.event.isin(["roll", "miss"]) & (table["round"] < game.round)]
    expected = [(number, seat) for number in range(1, game.round) for seat in range(game.players)]
    for finish in table.query("event == 'place' and item == 'finished'").itertuples():
        expected = [(number, seat) for number, seat in expected if seat != finish.seat or number < finish.round]
        turns = turns[(turns.seat != finish.seat) | (turns["round"] != finish.round)]
    assert list(zip(turns["round"], turns.seat, strict=True)) == expected
    assert (table.event == "lot").sum() == table.event.isin(["auction", "keep", "sell"]).sum()
    assert table["round"].is_monotonic_increasing


@records_of("zoo")
def test_every_landing_on_an_animal_has_one_consequence(path):
    table, waiting = events_in(path), None
    for row in table.itertuples():
        if row.event == "travel":
            assert waiting is None
            waiting = row.item if row.item in SPECIES_NAMES else None
        elif row.event in ("buy", "decline", "sold_out"):
            assert row.item == waiting
            waiting = None
        elif row.event == "catch" and row.item == waiting:
            waiting = None


@records_of("okavango")
def test_okavango_events_account_for_every_cub(path):
    history, table = history_of(loaded(path)), events_in(path)
    seats, by_step = range(history.ruleset.players), defaultdict(list)
    for row in table.itertuples():
        by_step[row.step].append(row)

    def cubs(position):
        state = history.trace.state(position)
        corners = [state.corner[seat] for seat in seats]
        return [{SQUARE_NAMES[corner][square] for square in members(state.pawns[corner])} for corner in corners]

    def upstream(square, river):
        across, down = {"north": (-1, 0), "east": (0, -1), "south": (1, 0), "west": (0, 1)}[river]
        return chr(ord(square[0]) + across) + str(int(square[1]) + down)

    for step in range(len(history.trace.rows) - 1):
        expected, rows = cubs(step), by_step[step]
        for seat in seats:
            squares = {
                event: {row.square for row in rows if (row.event, row.seat) == (event, seat)}
                for event in ("swept", "carried", "bitten", "place", "move")
            }
            left = {upstream(square, rows[0].origin) for square in squares["carried"]} | squares["swept"]
            left |= {rows[0].origin} if squares["move"] else set()
            assert left <= expected[seat]
            expected[seat] = expected[seat] - left | squares["carried"]
            assert squares["bitten"] <= expected[seat]
            expected[seat] = expected[seat] - squares["bitten"] | squares["place"] | squares["move"]
        assert expected == cubs(step + 1)


@records_of("")
def test_the_account_has_a_sentence_for_every_event(path):
    sentences = [line for line in Replay(loaded(path)).account if line.startswith("  ")]
    assert len(sentences) == len(events_in(path))
    assert not [line for line in sentences if any(word in line for word in ("None", "False", "{", "player -"))]


def test_card_effects_and_forced_moves_are_told(tmp_path):
    lines = ["0 route asia cw", "0 car", "dice 1 3", "card 7", "1 route asia cw", "1 roll", "dice 4", "card 14"]
    lines += ["0 roll", "dice 2 2", "card 5", "0 borrow 5000"]
    assert [line.strip() for line in Replay(typed(tmp_path, "zoo", lines, players=2)).account] == [
        "round 1",
        "player 0 gets 8,000 for a small trip: Asia, clockwise",
        "player 0 hires a car for 1,000",
        "player 0 rolls 4",
        "player 0 moves 4 squares to Oslo",
        "card 7: player 0 is robbed and loses 7,000",
        "player 1 gets 8,000 for a small trip: Asia, clockwise",
        "player 1 rolls 4",
        "player 1 moves 4 squares to Oslo",
        "card 14: player 1 goes to hospital for two turns",
        "round 2",
        "player 0 rolls 4",
        "player 0 moves 4 squares to Murmansk",
        "card 5: player 0 owes 5,000 for supplies",
        "player 0 borrows 5,000, and the debt grows by 6,000",
        "player 0 pays 5,000",
        "player 1 misses a turn",
    ]


def test_a_bite_is_told(tmp_path):
    lines = ["tile cross", "0 insert east NESW", "0 move b1 b2", "0 end", "tile crocodile", "1 insert north crocodile"]
    assert Replay(typed(tmp_path, "okavango", lines)).account[-3:] == [
        "  player 1 pushes a crocodile into the north river",
        "  a crocodile bites player 0's cub on b2",
        "  player 0 puts a cub on the start square b1",
    ]


@pytest.mark.parametrize("name", ["zoo-6", "zoo-random", "okavango-4-easy"])
def test_rounds_show_each_seat_as_the_round_left_it(name):
    path = RECORDS / f"{name}.jsonl.gz"
    table, happened, game = rounds(loaded(path)), events_in(path), loaded(path)
    assert len(table) == game.round * game.players
    if game.name == "zoo":
        column, changes = (
            "debt",
            happened.price * (happened.event == "loan") + happened.cash * (happened.event == "repay"),
        )
    else:
        column, changes = "arrived", happened.detail == "goal"
    totals = changes.groupby([happened["round"], happened.seat]).sum().unstack(fill_value=0).cumsum()
    assert (table.pivot(index="round", columns="seat", values=column) == totals[list(range(game.players))]).all(
        axis=None
    )
    assert outcomes(loaded(path))[column].tolist() == table[column].tolist()[-game.players :]
