"""The layout `zoo-seat-1`, which ZOO's `pretrained` has."""

import numpy as np
import pytest

from tests.agents.test_agents import as_game
from tests.envs.zoo.test_rules import ALL, ALL_BUT_BEAR, Table
from tests.support import played, random_lookahead
from zoogym.agents import as_search, load_agent, save_policy
from zoogym.agents.arena import Arena, Fixtures
from zoogym.agents.frozen.zoo.evaluation import Evaluator
from zoogym.agents.frozen.zoo.expectimax import judge
from zoogym.envs import new_game
from zoogym.envs.core.header import Chances
from zoogym.envs.core.loop import step_once
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.trace import trace_logs
from zoogym.envs.vector.openings import Openings
from zoogym.envs.zoo.moves import ACTIONS, CANCEL, TRADE
from zoogym.envs.zoo.phases import DICE
from zoogym.runtime.rows import fields_of, new_row


def games_of(agent, games, **options):
    ruleset, numbers = Ruleset("zoo", options), np.arange(games)
    fixtures = Fixtures(np.zeros((games, ruleset.players), int), numbers, numbers)
    return Arena(Openings([ruleset]), [agent], fixtures, 5, logged=True).play()


def trace_of(arena):
    return trace_logs(arena.games.rulesets[0], arena.histories)


def judged(policy, ruleset, row, own_seat=0, is_mean=0):
    chances, evaluator = fields_of(new_row(Chances), Chances), fields_of(policy.compiled_policy.weights, Evaluator)
    board = fields_of(ruleset.board.copy(), ruleset.spec.board)
    judge(ruleset.fields(row), board, evaluator, own_seat, is_mean, chances)
    return chances.seats[: ruleset.players].copy()


def test_before_a_roll_it_expects_the_mean_over_every_throw():
    policy, trace = random_lookahead(), trace_of(games_of(load_agent("random", "zoo"), 1, max_rounds=60))
    ruleset, vehicles = trace.ruleset, set()
    for position in np.flatnonzero(trace.states.phase == DICE)[::3]:
        dice, after = 1 + trace.state(position).zoos[trace.state(position).turn].vehicle, []
        for throw in np.ndindex((6,) * dice):
            row = trace.rows[position].copy()
            step_once(ruleset.engine, row, sum(face + 1 << 3 * die for die, face in enumerate(throw)))
            after.append(judged(policy, ruleset, row))
        assert judged(policy, ruleset, trace.rows[position], is_mean=1) == pytest.approx(np.mean(after, axis=0))
        vehicles.add(dice)
    assert vehicles == {1, 2, 3}


def test_any_network_takes_a_sure_win():
    table = Table(0, [ALL_BUT_BEAR, "bear bear"], offers=1, players=2)
    table.zoos[0].route, table.zoos[0].cash, table.zoos[1].route = table.zoos[1].route, 9, 0
    table.state.turn = table.state.seat = 1
    offer = as_game(table.do("trade 0", "give bear", "take nothing", "cash -9000"))
    assert {random_lookahead(seed).choose(offer) for seed in range(5)} == {"accept"}


@pytest.mark.parametrize("squares_walked", [0, 26])
def test_pretrained_keeps_the_card_that_a_close_rival_needs(squares_walked):
    table = Table(
        30, [ALL_BUT_BEAR, "bear " + ALL.removesuffix(" koala echidna")], at=squares_walked, offers=1, players=2
    )
    table.zoos[1].cash = 10
    offer = table.do("trade 1", "give nothing", "take bear", "cash 30000")
    assert load_agent("pretrained", "zoo").choose(as_game(offer)) == "reject"


def test_it_sees_its_own_offers_through_and_gets_out_of_others():
    policy = load_agent("pretrained", "zoo")
    codes = trace_of(games_of(policy, 6, offers_per_turn=2)).codes
    assert ((codes > TRADE) & (codes < ACTIONS)).sum() > 20
    assert CANCEL not in codes
    game = as_game(Table(0, ["rhinoceros", "lynx"], offers=1, players=2).do("trade 1", "give rhinoceros", "take lynx"))
    assert policy.choose(game) == "cancel"


def test_its_analysis_is_far_sharper_than_whole_games_give():
    game = played("zoo", 0)
    sharp, blunt = (as_search(judge, "zoo").analyse(game, 20) for judge in ("pretrained", "expert"))
    assert sorted(estimate.move for estimate in sharp) == sorted(game.legal_moves())
    assert all(0.2 < estimate.low <= estimate.win_chance <= estimate.high < 0.5 for estimate in sharp)
    assert 0 < max(one.high - one.low for one in sharp) < 0.2 * min(one.high - one.low for one in blunt)
    assert as_search("pretrained", "zoo").win_chances(new_game("zoo")) == pytest.approx([1 / 3] * 3, abs=0.05)


def test_no_early_choice_of_vehicle_is_judged_to_decide_the_game():
    search, game = as_search("pretrained", "zoo"), new_game("zoo", seed=0, players=2, offers_per_turn=0)
    expert, spreads = load_agent("expert", "zoo", 0), []
    while game.round < 12:
        if "roll" in game.legal_moves():
            spreads.append(np.ptp([estimate.win_chance for estimate in search.analyse(game)]))
        game.play(expert.choose(game))
    assert 0 < max(spreads) < 0.1


def test_a_saved_one_loads_and_a_warm_one_varies(tmp_path):
    save_policy(random_lookahead(), tmp_path)
    assert load_agent(tmp_path, "zoo").fingerprint == random_lookahead().fingerprint
    cold, warm = (load_agent(f"pretrained(temperature={degrees})", "zoo", 0) for degrees in (0, 5))
    assert [len({agent.choose(played("zoo", 0)) for _ in range(30)}) > 1 for agent in (cold, warm)] == [False, True]
