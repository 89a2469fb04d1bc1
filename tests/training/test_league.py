"""A lookahead learner's league: snapshots, exploiters, odd traders, and who is drawn."""

import numpy as np
import pytest
import torch

from tests.agents.test_champion import trace
from tests.training.test_lookahead import TINY, learner_of, self_play
from zoogym.agents import load_agent
from zoogym.agents.zoo.odd_trader import OddTrader
from zoogym.envs import InputError
from zoogym.envs.positions import positions_of
from zoogym.envs.vector.seated_kernel import LEARNER
from zoogym.envs.zoo import moves, phases
from zoogym.training.folder import read_progress
from zoogym.training.lookahead import network as networks
from zoogym.training.lookahead.games import ODD_TRADER
from zoogym.training.lookahead.league import League
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

LEAGUE = TINY | {"league": True, "opponents": ["self", "greedy"], "snapshot_steps": 500, "exploiter_share": 0.5}
LEAGUE |= {"steps": 2500, "pool_size": 3, "evaluation_games": 0, "yardstick": ""}


def league_of(**changes):
    recipe = make_recipe(TINY | changes)
    return League(
        recipe.method_settings(), [], lambda opponent: load_agent(opponent.name, "zoo"), np.random.default_rng(0)
    )


def seats_of(league):
    """The names in the seats that are not the learner's."""
    pairings = league.pairings(800)
    return [pairing.agents[agent].name for pairing in pairings for agent in pairing.group.lineups.ravel() if agent >= 0]


def test_snapshots_and_exploiters_join_and_the_run_resumes_with_them(game, tmp_path):
    values = LEAGUE | {"game": game, "opponents": ["self", "tests.bots:Dicey"], "options": {"max_rounds": 6}}
    values |= {"steps": 1000, "snapshot_steps": 200}
    progress = train(make_recipe(values), tmp_path).progress
    live = [opponent.name for opponent in progress.pool if opponent.is_snapshot and not opponent.is_retired]
    assert (len(live), {name.split("-")[0] for name in live}) == (3, {"pool/step", "pool/exploiter"})
    assert {f"pool/{path.stem}" for path in (tmp_path / "pool").iterdir()} == set(live)
    assert len({load_agent(tmp_path / name, game).fingerprint for name in live}) == 3
    assert progress.pool[0].name == "tests.bots:Dicey"
    assert progress.pool[0].losses != 0.6
    again = learner_of(make_recipe(values), tmp_path)
    assert [opponent.name for opponent in again.progress.pool if opponent.is_snapshot] == live
    assert train(make_recipe(values | {"steps": 1500}), tmp_path, resume=True).progress.last_snapshot > 1000
    assert read_progress(tmp_path).steps >= 1500


def test_a_league_repeats_whatever_its_threads(tmp_path):
    before, prints = torch.get_num_threads(), set()
    for threads in (1, 3):
        torch.set_num_threads(threads)
        prints.add(train(make_recipe(LEAGUE | {"odd_share": 0.3}), tmp_path / str(threads)).policy.fingerprint)
    torch.set_num_threads(before)
    assert len(prints) == 1


def test_opponents_are_drawn_by_how_hard_they_are():
    for is_league, expected in ((True, 0.83 / 0.94), (False, 0.5)):
        league = league_of(opponents=["self", "greedy", "random"], league=is_league)
        league.pool.opponents[0].losses, league.pool.opponents[1].losses = 0.9, 0.3
        seats = seats_of(league)
        assert seats.count("greedy") / len(seats) == pytest.approx(expected, abs=0.05)


def test_a_game_counts_for_those_who_sat_in_it():
    league = league_of(opponents=["self", "greedy", "random"], league=True, variants=[{"players": 2}])
    for pairing in league.pairings(400):
        is_greedy = np.isin(
            pairing.group.lineups, [index for index, one in enumerate(pairing.agents) if one.name == "greedy"]
        )
        wins = np.where(is_greedy.any(axis=1, keepdims=True), is_greedy, pairing.group.lineups == LEARNER)
        league.note_results(pairing, wins / wins.sum(axis=1, keepdims=True))
    assert league.pool.opponents[0].losses > 0.65 > 0.5 > league.pool.opponents[1].losses


def test_odd_traders_take_their_share_of_the_other_seats():
    lineups = np.concatenate([pairing.group.lineups for pairing in league_of(odd_share=0.3, variants=[]).pairings(800)])
    assert (lineups == LEARNER).any(axis=1).all()
    assert (lineups == ODD_TRADER).sum() / (2 * len(lineups)) == pytest.approx(0.3, abs=0.04)


def test_odd_traders_range_from_refusing_all_to_taking_most():
    shares = []
    for seed in range(16):
        games = trace("zoo", ["random", OddTrader(load_agent("greedy", "zoo"), seed)], 1, max_rounds=120)
        answers = games.codes[(games.states.phase == phases.ANSWER) & (games.states.seat == 1)]
        shares.append((answers == moves.ACCEPT).mean())
    assert (min(shares), max(shares) > 0.7) == (0, True)


def test_dead_units_come_back_without_changing_an_output(monkeypatch):
    monkeypatch.setattr(networks, "DEAD_AFTER", 1)
    inputs = self_play("okavango", 1).samples.inputs
    network = networks.SparseNetwork(inputs.shape[1], 8, 6, 4)
    network.layers[0].bias.data[2] = network.layers[1].bias.data[3] = -100
    optimizer = torch.optim.Adam(network.parameters(), lr=0)
    before = network.outputs(inputs)
    network.backward(before, before.detach())
    optimizer.step()
    network.reset_dead_units(optimizer, np.random.default_rng(0))
    assert torch.allclose(network.outputs(inputs), before, atol=1e-6)
    assert network.layers[0].bias[2] == network.layers[1].bias[3] == 0
    assert optimizer.state[network.layers[0].weight]["exp_avg_sq"][:, 2].any()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"league": True, "opponents": ["greedy"]}, "a league needs 'self'"),
        ({"league": False, "exploiter_share": 0.3}, "exploiter_share .* without league"),
        ({"league": False, "pool_size": 3}, "pool_size .* without league"),
        ({"game": "okavango", "odd_share": 0.1}, "no trades"),
        ({"effort": "hasty", "thorough_share": 0.5}, "thorough_share .* unless effort"),
        ({"effort": "lazy"}, "effort must be"),
        ({"league": True, "opponents": ["self", "unseen-racer"]}, "test opponent"),
    ],
)
def test_a_league_that_cannot_work_is_refused(changes, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(make_recipe(TINY | changes), tmp_path)


def test_a_narrower_network_keeps_most_of_what_it_starts_from(game, tmp_path, monkeypatch):
    monkeypatch.setattr("zoogym.training.lookahead.learner.PRUNING_GAMES", 16)
    values = {"game": game, "start_from": "sparring", "effort": "hasty", "opponents": ["self"], "steps": 1}
    wide = load_agent("sparring", game)
    narrow = learner_of(make_recipe(values | {"widths": [wide.widths[0] - 16, 12]}), tmp_path).policy()
    games = trace(game, [wide] * (2 if game == "okavango" else 3), 3)
    positions = positions_of(games.ruleset, games.rows[games.states.seat == -1])
    assert narrow.widths == [wide.widths[0] - 16, 12]
    assert 0 < np.abs(narrow.evaluate(positions) - wide.evaluate(positions)).mean() < 0.03
