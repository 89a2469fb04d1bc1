import json
import shutil

import numpy as np
import pytest
import torch

from tests.agents.test_agents import as_game
from tests.envs.zoo.test_rules import ALL, ALL_BUT_BEAR, Table
from tests.support import DATA, played, random_lookahead
from zoogym.agents import as_search, load_agent
from zoogym.agents.arena import Arena
from zoogym.agents.policies.files import save_policy
from zoogym.agents.zoo.lookahead.appraisal import Evaluator
from zoogym.agents.zoo.lookahead.expectimax import judge
from zoogym.agents.zoo.lookahead.features import INPUTS
from zoogym.benchmarks import match
from zoogym.envs import InputError, new_game
from zoogym.envs.core.header import MAX_SEATS, Chances, seat_shares
from zoogym.envs.core.loop import step_once
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.kernel.rows import fields_of, new_row
from zoogym.envs.records.trace import trace_logs
from zoogym.envs.zoo.moves import ACTIONS, CANCEL, TRADE
from zoogym.envs.zoo.phases import DICE
from zoogym.training.lookahead.journal import write_inputs
from zoogym.training.lookahead.learner import LookaheadLearner
from zoogym.training.recipe import make_recipe
from zoogym.training.runs import read_run, read_state
from zoogym.training.train import train

TINY = {"game": "zoo", "method": "lookahead", "widths": [8], "num_envs": 6, "imitation_steps": 100, "steps": 600}
TINY |= {"options": {"max_rounds": 12}, "variants": [{"players": 2}, {"players": 4}], "evaluation_games": 6}


def games_of(agent, games, **options):
    ruleset, numbers = Ruleset("zoo", options), np.arange(games)
    arena = Arena(ruleset, [agent], np.zeros((games, ruleset.players), int), 5, numbers, numbers, logged=True)
    arena.play()
    return arena


def trace_of(arena):
    return trace_logs(arena.games.rulesets[0], arena.histories)


def judged(policy, ruleset, row, own_seat=0, is_mean=0):
    chances, evaluator = fields_of(new_row(Chances), Chances), fields_of(policy.script.weights, Evaluator)
    board = fields_of(ruleset.board.copy(), ruleset.spec.board)
    judge(ruleset.fields(row), board, evaluator, own_seat, is_mean, chances)
    return chances.seats[: ruleset.players].copy()


def test_the_kernel_scores_the_inputs_that_training_is_given():
    policy, arena = random_lookahead(), games_of(load_agent("expert", "zoo"), 2, players=4, auction_every=3)
    ruleset, samples = arena.games.rulesets[0], samples_from(arena, np.array([1, 2]), policy.script.weights, 0.9)
    chosen = np.arange(0, len(samples.states), 7)
    signals, places = np.empty((4 * len(chosen), INPUTS), np.float32), np.empty(4 * len(chosen), np.int64)
    assert write_inputs(samples.states, samples.own_seats, chosen, samples.boards, signals, places) == len(signals)
    assert np.array_equal(places.reshape(-1, 4), MAX_SEATS * np.arange(len(chosen))[:, None] + np.arange(4))
    for weight, bias in policy.layers["shared"] + policy.layers["value"]:
        scores = signals @ weight + bias
        signals = scores.clip(0)
    odds = np.exp(scores.reshape(-1, 4))
    found = [judged(policy, ruleset, samples.states[index], samples.own_seats[index]) for index in chosen]
    assert np.array(found) == pytest.approx(odds / odds.sum(axis=1, keepdims=True), abs=1e-4)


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


def test_taking_luck_out_keeps_the_targets_mean_and_cuts_their_noise():
    arena = games_of(load_agent("expert", "zoo"), 400, players=2, offers_per_turn=0)
    policy = load_agent("pretrained", "zoo")
    samples = samples_from(arena, np.zeros(400, int), policy.script.weights, 1.0)
    at_start = (samples.states == arena.games.rulesets[0].opening)[:, 40:].all(axis=1)
    targets, won = samples.targets[at_start, 0], seat_shares(arena.headers["winners"], 2)[:, 0]
    assert samples.targets.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert (len(targets), targets.mean()) == (400, pytest.approx(won.mean(), abs=0.07))
    assert targets.std() < 0.7 * won.std()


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


def test_a_short_run_learns(tmp_path):
    values = {"game": "zoo", "method": "lookahead", "widths": [32], "steps": 250_000, "imitation_steps": 150_000}
    policy = train(make_recipe(values | {"options": {"offers_per_turn": 0}, "evaluation_games": 0}), tmp_path).policy
    assert match("zoo", [policy, "greedy", "greedy"], 300, offers_per_turn=0).agents.low[0] > 0.5


def test_a_run_repeats_whatever_its_threads_and_resumes(tmp_path):
    recipe, before, outcomes = (
        make_recipe(TINY | {"opponents": ["self", "greedy"], "snapshot_steps": 200}),
        torch.get_num_threads(),
        [],
    )
    for threads in (1, 3):
        torch.set_num_threads(threads)
        outcomes.append(train(recipe, tmp_path / str(threads)))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    resumed = LookaheadLearner(recipe, tmp_path / "3", "cpu")
    assert outcomes[0].policy.fingerprint == outcomes[1].policy.fingerprint == resumed.policy().fingerprint
    assert resumed.policy().fingerprint != LookaheadLearner(recipe, tmp_path / "new", "cpu").policy().fingerprint
    assert resumed.progress.games == outcomes[0].progress.games > 0
    assert sum(member.is_snapshot for member in resumed.pool.members) > 1


def test_a_run_takes_the_method_and_widths_of_the_policy_that_it_starts_from(cli, game, tmp_path):
    (tmp_path / "few.toml").write_text("num_envs = 4\nevaluation_games = 6\n")
    arguments = "--start-from pretrained --steps 1 --option max_rounds=3 --out run --json"
    assert cli("exploit", game, "tests.agents.test_agents:Picky", *arguments.split(), "--recipe", "few.toml").json[
        "steps"
    ]
    tuned, first = load_agent("run", game), load_agent("pretrained", game)
    assert (tuned.layout, tuned.widths, tuned.about["recipe"]["imitate"]) == (first.layout, first.widths, "")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"game": "okavango", "variants": []}, "lookahead is for zoo"),
        ({"method": "dqn"}, "method must be"),
        ({"num_envs": 5000}, "num_envs must be"),
        ({"method": "ppo", "minibatch": 192, "start_from": "pretrained"}, 'method = "lookahead" and widths'),
    ],
)
def test_a_run_that_cannot_work_is_refused(changes, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(make_recipe(TINY | changes), tmp_path)


def test_a_stored_run_still_plays_the_same_and_resumes(tmp_path):
    stored = DATA / "formats" / "lookahead-run-1"
    policy, expected = load_agent(stored, "zoo"), json.loads((stored / "moves.json").read_text())
    assert [policy.choose(played("zoo", moves)) for moves in range(0, 900, 15)] == expected
    run = shutil.copytree(stored, tmp_path / "run")
    recipe = make_recipe(read_run(run).as_dict() | {"steps": read_state(stored)[0].steps + 1})
    assert train(recipe, run, resume=True).progress.steps > read_state(stored)[0].steps
