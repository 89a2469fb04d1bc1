"""OpenSpiel's texts, observers, copies and bounds."""

import importlib
import pickle
from importlib import resources

import numpy as np
import pytest

from tests.envs.test_keys import BUSY, met_in_play
from zoogym.envs import InputError, Positions, new_game

pyspiel = pytest.importorskip("pyspiel")


def spiel_game(name, **parameters):
    importlib.import_module("zoogym.envs.adapters.open_spiel")
    return pyspiel.load_game(f"zoogym_{name}", parameters)


def test_equal_texts_mean_equal_states(game):
    positions = met_in_play(game, 100, max_rounds=6)
    positions = positions[np.unique(positions.keys(), return_index=True)[1]]
    positions = positions[np.isin(positions.state.round_number, [2, 6])][:2500]
    state, keys = spiel_game(game, **BUSY[game]).new_initial_state(), {}
    for row, key in enumerate(positions.keys()):
        state.positions = positions[row]
        assert keys.setdefault(str(state), key) == key
    assert state.observation_string(0) == str(state)
    assert len(keys) > 1000


def test_whose_draw_it_is_shows_in_the_text():
    state, texts = spiel_game("okavango").new_initial_state(), set()
    for turn in (0, 1):
        state.positions = Positions.of(new_game("okavango", chance="manual", position={"turn": turn}))
        texts.add(str(state))
    assert len(texts) == 2


def test_a_rejected_offer_shows_in_the_text():
    state = spiel_game("zoo").new_initial_state()
    generator = np.random.default_rng(0)
    while not (trades := [a for a in state.legal_actions() if state.action_to_string(a).startswith("trade")]):
        state.apply_action(generator.choice(state.legal_actions()))
    before = str(state), state.legal_actions()
    state.apply_action(trades[0])
    while "offer by" in str(state):
        names = {state.action_to_string(action): action for action in state.legal_actions()}
        state.apply_action(names.get("cancel", state.legal_actions()[0]))
    assert state.legal_actions() != before[1]
    assert str(state) != before[0]


def test_an_observer_is_made_with_no_kind(game):
    spiel = spiel_game(game)
    observation = pyspiel._Observation(spiel, spiel.make_observer({}))
    state = spiel.new_initial_state()
    assert observation.string_from(state, 0) == str(state)
    with pytest.raises(InputError, match="takes no parameters"):
        spiel.make_observer({"depth": 1})


def test_a_game_and_a_state_are_copied_without_their_board_file(tmp_path):
    path = tmp_path / "one, (two)=.toml"
    usual = resources.files("zoogym.envs.zoo").joinpath("default_board.toml").read_text("utf-8")
    path.write_text(usual.replace('"lynx"', '"bear"', 1), "utf-8")
    spiel = spiel_game("zoo", board=str(path))
    state = spiel.new_initial_state().child(0)
    path.unlink()
    board = state.positions.ruleset.options["board"]
    assert board is not None
    for twin in (pickle.loads(pickle.dumps(spiel)), pyspiel.load_game(str(spiel))):
        assert twin.opening.ruleset.options["board"] == board
    assert str(pickle.loads(pickle.dumps(state))) == str(state)
    with pytest.raises(InputError, match="damaged"):
        spiel_game("zoo", board=spiel.get_parameters()["board"][:-9])


@pytest.mark.parametrize(
    ("name", "options", "most"),
    [
        ("okavango", {}, 3000),
        ("zoo", {"auction_every": 0}, 10_000),
        ("zoo", {"players": 2}, 10_000),
        ("zoo", {}, 700_000),
        ("zoo", {"players": 6, "auction_every": 1, "max_rounds": 10_000}, 2**30),
    ],
)
def test_the_longest_game_follows_from_the_options(name, options, most):
    spiel = spiel_game(name, **options)
    assert most / 2 < spiel.max_game_length() < most
    assert spiel.max_move_number() > 0


@pytest.mark.parametrize(
    ("name", "options"),
    [("okavango", {"variant": "easy", "draw": 2}), ("zoo", {"auction_every": 0}), ("zoo", {"auction_every": 1})],
)
def test_seats_that_drag_a_game_out_stay_within_its_bound(name, options):
    spiel, generator = spiel_game(name, max_rounds=8, **options), np.random.default_rng(0)
    state, counts = spiel.new_initial_state(), [0, 0]
    while not state.is_terminal():
        names = {action: state.action_to_string(action) for action in state.legal_actions()}
        slow = [action for action, name in names.items() if name.startswith(("trade", "bid", "cash", "move", "pay"))]
        counts[state.is_chance_node()] += 1
        state.apply_action(generator.choice(slow or list(names)))
    assert 30 < max(counts) <= spiel.max_game_length()
