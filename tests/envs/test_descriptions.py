"""`describe` has all that an observation holds, and `rules` follows the options."""

import functools
import itertools
from collections import defaultdict

import numpy as np
import pytest

from tests.support import SMALL_BOARD, Position, lines_of, played
from zoogym.envs import new_game
from zoogym.envs.core.loop import observe_seats
from zoogym.envs.descriptions import describe_position
from zoogym.envs.okavango.state import MOVE
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import default_board, route_squares
from zoogym.envs.zoo.components import HOME, NOTHING
from zoogym.runtime.rows import dtype_of

CHEAP = {"prices": dict.fromkeys(("rhinoceros", "hippopotamus", "tiger", "platypus", "elephant", "lion"), 1000)}
TABLES = {
    "okavango": [
        {"max_rounds": 30},
        {"players": 4, "variant": "easy", "draw": 2, "max_rounds": 12},
        {"players": 3, "variant": "medium", "safe_homes": False, "crocodiles": 1, "max_rounds": 15},
        {"crocodiles": 0, "tiles": {"water": 20}, "max_rounds": 3},
    ],
    "zoo": [
        {"max_rounds": 90, "auction_every": 7},
        {"players": 6, "offers_per_turn": 2, "auction_every": 3, "max_rounds": 14, "grants": {"medium": 2000}},
        {"players": 2, "offers_per_turn": 0, "auction_every": 0, "max_rounds": 150, "board": SMALL_BOARD, **CHEAP},
    ],
}
RECORDS = {
    "okavango": ["okavango-default", "okavango-4-easy"],
    "zoo": ["zoo-win-by-auction", "zoo-win-by-trade", "zoo-play-on-market", "zoo-random"],
}
# Each follows from other fields, so it is changed with them.
TOGETHER = {
    "okavango": [
        ("logs", "tiles", "crocodiles"),
        ("pile", "pile_size"),
        ("drawn", "hand", "hand_size"),
        ("corner", "corners_in_play", "players", "pawns"),
    ],
    "zoo": [
        ("supply", "in_supply"),
        ("wait", "next_cards"),
        ("resume", "price", "animal", "card"),
        ("zoos.cards", "zoos.held", "zoos.spares", "zoos.value"),
    ],
}
ALONE = {
    "okavango": [
        *("pawns", "moved", "discards", "pawns_each", "pawns_to_win", "crocodile_tiles", "draws", "safe_homes"),
    ],
    "zoo": [
        *("auction_every", "to_auction", "offers_per_turn", "offers_left", "animal", "card", "price"),
        *("catchable", "partner", "given", "taken", "payment", "owner", "leader", "bidders", "lots_left", "players"),
        *("zoos.cash", "zoos.debt", "zoos.position", "zoos.guides", "zoos.route", "zoos.vehicle", "zoos.misses"),
    ],
}
IN_THE_HEADER = ["round_number", "max_rounds", "turn", "seat"]


def observations(ruleset, row):
    """[seat, number]"""
    views = np.empty((ruleset.players, ruleset.spec.observation_size), np.float32)
    observe_seats(ruleset.engine, row, views.view(np.uint8))
    return views


def random_game(game, seed, options):
    """Each of its positions, chance events and the end too."""
    playing, generator = new_game(game, seed=seed, chance="manual", **options), np.random.default_rng(seed)
    while not playing.over:
        yield playing.ruleset, playing.state_bytes()
        if playing.seat == -1:
            playing.draw()
        else:
            playing.play_action(generator.choice(np.flatnonzero(playing.action_mask())))
    yield playing.ruleset, playing.state_bytes()


def recorded_game(name):
    first, *steps, _ = lines_of(f"{name}.jsonl.gz")
    playing = new_game(first["game"], chance="manual", **first["options"])
    for step in steps:
        yield playing, step
        playing.play(step.get("move") or step["chance"])
    yield playing, None


@functools.cache
def positions_of(game):
    found = [one for seed, options in enumerate(TABLES[game]) for one in random_game(game, seed, options)]
    for name in RECORDS[game]:
        found += [(playing.ruleset, playing.state_bytes()) for playing, _ in recorded_game(name)]
    return found


def test_played_positions_with_one_description_have_one_observation(game):
    seen = {}
    for ruleset, row in positions_of(game):
        views = observations(ruleset, row).tobytes()
        assert seen.setdefault(describe_position(ruleset, row), views) == views
    assert len(seen) > 500


def field_of(state, name):
    return functools.reduce(lambda part, key: part[key], name.split("."), state)


def with_fields(ruleset, row, donor, names):
    changed = row.copy()
    own, other = (one.view(dtype_of(ruleset.spec.state)) for one in (changed, donor))
    for name in names:
        field_of(own, name)[...] = field_of(other, name)
    return changed


def is_possible(ruleset, state):
    """Of a state with a field of another position."""
    if max(state.seat, state.turn) >= state.players:
        return False
    if ruleset.spec.name == "okavango":
        cubs = int(state.pawns[state.corner[state.turn]])
        return not int(state.moved) & ~cubs and (state.phase != MOVE or cubs.bit_count() == state.pawns_each)
    if state.offers_left > state.offers_per_turn:
        return False
    if state.phase == phases.TRAVEL and (state.seat < 0 or state.zoos[state.seat].route == HOME):
        return False
    if phases.OFFER_GIVE <= state.phase <= phases.ANSWER:
        is_paying = state.resume in (phases.BUY, phases.FEE, phases.BAIL)
        if (is_paying, state.resume == phases.BUY) != (state.price > 0, state.animal != NOTHING):
            return False
    if state.seat != {phases.ANSWER: state.partner, phases.UNSOLD: state.owner}.get(state.phase, state.seat):
        return False
    board = ruleset.options["board"] or default_board()
    return (state.auction_every > 0) == (state.to_auction > 0) and all(
        (zoo.position, zoo.vehicle) == (0, 0)
        if zoo.route == HOME
        else zoo.position < len(route_squares(board, zoo.route))
        for zoo in state.zoos
    )


@functools.cache
def pairs_of(game):
    """Positions, each with another of the same phase. The rare phases count as much as the others."""
    by_phase = defaultdict(list)
    for ruleset, row in positions_of(game):
        state = ruleset.fields(row)
        by_phase["over" if state.ending else state.phase].append((ruleset, row))
    generator = np.random.default_rng(0)
    return [
        (*alike[first], alike[second][1])
        for alike in by_phase.values()
        for first, second in generator.integers(len(alike), size=(600 // len(by_phase), 2))
    ]


def changes_that_are_observed(game, names):
    for ruleset, row, donor in pairs_of(game):
        changed = with_fields(ruleset, row, donor, names)
        state = ruleset.fields(changed)
        if not is_possible(ruleset, state) or state.players > ruleset.players:
            continue
        viewer = state.seat if state.seat >= 0 else state.turn
        if not np.array_equal(observations(ruleset, row)[viewer], observations(ruleset, changed)[viewer]):
            yield ruleset, row, changed


def groups_of(game):
    return [*TOGETHER[game], *((name,) for name in (*ALONE[game], *IN_THE_HEADER))]


@pytest.mark.parametrize(
    ("name", "fields"), [(name, fields) for name in TABLES for fields in groups_of(name)], ids=lambda part: str(part)
)
def test_a_field_that_changes_the_observation_changes_the_description(name, fields):
    changes = list(changes_that_are_observed(name, fields))
    assert changes
    for ruleset, row, changed in changes[:: 1 + len(changes) // 40]:
        before, after = (describe_position(ruleset, one).splitlines() for one in (row, changed))
        assert before[:-1] != after[:-1]  # the legal moves are no description of it


def test_each_phase_has_questions_of_its_own(game):
    phase_of = {}
    for ruleset, row, _ in pairs_of(game):
        state = ruleset.fields(row)
        if not state.ending:
            assert phase_of.setdefault(describe_position(ruleset, row).splitlines()[-2], state.phase) == state.phase
    assert len(set(phase_of.values())) == {"okavango": 4, "zoo": phases.CARD + 1}[game]


def test_no_other_field_reaches_the_observation(game):
    dtype = new_game(game).state.dtype
    names = [f"zoos.{part}" for part in dtype["zoos"].base.names] if game == "zoo" else []
    names += [name for name in dtype.names if name != "zoos"]
    others = set(names) - {"phase", *itertools.chain(*groups_of(game))}
    assert "legal" in others
    assert not list(changes_that_are_observed(game, tuple(others)))


@pytest.mark.parametrize(
    "options",
    [
        {"prices": {"echidna": 4000}},
        {"board": SMALL_BOARD},
        {"board": default_board() | {"squares": default_board()["squares"] | {"na11": "tiger"}}},
        {"board": default_board() | {"world": [*default_board()["world"], "n4"]}},
    ],
)
def test_prices_and_boards_are_described(options):
    usual, other = new_game("zoo"), new_game("zoo", **options)
    assert not np.array_equal(usual.observation(), other.observation())
    assert usual.describe() != other.describe()


def test_it_says_nothing_of_the_luck_to_come_or_of_what_agents_remember(game):
    playing = played(game, 150)
    assert {playing.clone(seed).describe() for seed in range(3)} == {playing.describe()}
    forgotten = playing.state_bytes()
    forgotten[playing.ruleset.spec.position_size :] = 0
    assert describe_position(playing.ruleset, forgotten) == playing.describe()


@pytest.mark.parametrize("record", ["zoo-play-on", "zoo-small-board", "okavango-default"])
def test_it_ends_with_the_moves_the_outcomes_or_the_result(record):
    for playing, step in recorded_game(record):
        heading, *_, last = playing.describe().splitlines()
        if step is None:
            assert last.startswith(f"The game is over, won by player {playing.winners[0]}")
        elif "move" in step:
            assert heading.endswith(f"You are player {step['seat']}.")
            assert sorted(last.removeprefix("Legal moves: ").split(", ")) == sorted(step["legal"])
        else:
            assert "You" not in heading
            assert all(f"{name} (" in last for name in playing.chances())


def question_after(*moves, **options):
    playing = new_game("zoo", chance="manual", players=2, **options)
    for move in moves:
        playing.play(move)
    return playing.describe().splitlines()[-2]


def test_zoo_says_what_is_being_answered():
    broke = {"grants": {"small": 0}, "offers_per_turn": 0}
    assert question_after("route asia cw", "dice 4", "card 18", **broke) == (
        "You have drawn city card 18 (guide). You must pay 2,000, and then you get a guide. You are 2,000 short. "
        "'borrow 5000' makes the payment and adds 6,000 to your debt. "
        "'borrow 10000' makes the payment and adds 12,000 to your debt."
    )
    assert question_after("route asia cw", "roll", "dice 4", "card 20").startswith(
        "You have drawn city card 20 (arrest)"
    )
    bought = ("route asia cw", "roll", "dice 3", "pay", "route world cw")
    assert question_after(*bought[:3]) == "You have landed on a bear (new to you). Pay 5,000 for it, or pass?"
    assert question_after(*bought, "trade 0", "cash 7000") == (
        "Player 1 makes you an offer: you get 7,000, and give a bear. You have no other bear. Accept or reject it?"
    )


def test_zoo_says_what_lies_ahead_and_when_the_auction_is():
    position = Position("zoo", players=2, auction_every=1, offers_per_turn=0)
    position.do("route asia cw", "roll", "dice 2", "pay", "route asia cw", "roll", "dice 1", "pass", "roll", "dice 4")
    position.do("pay")
    text = describe_position(position.stepper.ruleset, position.stepper.row)
    assert (
        "Player 0: cash 4,000; on the route asia cw on foot, with 22 squares to go; 1 species worth 2,000: moose x2."
        in text
    )
    assert "The squares ahead of you, by distance: 1 moose, 2 bear, 3 city, 4 reindeer," in text
    assert "The next is due after round 2." in text
    position.do("roll", "dice 1")
    text = describe_position(position.stepper.ruleset, position.stepper.row)
    assert "The next is due after round 3." in text
    assert "Player 0 auctions a moose (new to you). After this one, the auction has 0 lots to come." in text


def test_okavango_names_tiles_and_threats_as_the_board_has_them():
    playing = new_game("okavango", chance="manual", safe_homes=False)
    for move in ("tile bend", "insert north NE", "end", "tile crocodile", "insert west crocodile"):
        playing.play(move)
    text = playing.describe()
    assert "Tiles in the river north (a3 to i3): a3 NE." in text
    assert "Crocodiles threaten b8, c8, d8, d9." in text
    assert "Player 1 (you): cubs on h9, i8, i9; goal d1, e1, f1; 0 arrived; 31 squares to go in all." in text


@pytest.mark.parametrize(
    ("name", "options", "said", "unsaid"),
    [
        ("okavango", {"variant": "medium"}, "two of your three cubs", "all three"),
        ("okavango", {"crocodiles": 0}, "an empty river square or water", "crocodile"),
        ("okavango", {"draw": 2}, "draw two tiles", "draw a tile"),
        ("okavango", {"safe_homes": False}, "Only start squares are safe", "goal squares are safe"),
        ("okavango", {"players": 3}, "player 1 is C, player 2 is D", "player 3"),
        ("okavango", {"max_rounds": 1}, "after 1 round,", "200"),
        ("zoo", {"max_rounds": 25}, "or have the most species after 25 rounds", "300"),
        ("zoo", {"max_rounds": 10}, "after 10 rounds", "auction"),  # none follows the last round
        ("zoo", {"auction_every": 0}, "a trade", "Bids"),
        ("zoo", {"auction_every": 1}, "Every round,", "Every 10"),
        ("zoo", {"offers_per_turn": 0}, "no offers", "trade"),
        ("zoo", {"offers_per_turn": 3}, "3 offers a turn", "1 offer"),
        ("zoo", {"grants": {"small": 30000}}, "30,000 for one circuit, 15,000 for two", "8,000"),
        ("zoo", {"play_on": True}, "play on for the places", "no offers"),
    ],
)
def test_the_rules_follow_the_options(name, options, said, unsaid):
    rules = new_game(name, **options).rules()
    assert said in rules
    assert unsaid not in rules
