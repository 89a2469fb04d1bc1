import copy
import json
import pickle

import numpy as np
import pytest
import safetensors.numpy

from tests.envs.zoo.test_rules import ALL_BUT_BEAR, Table
from tests.support import DATA, Position, played, random_policy
from zoogym.agents import Decisions, as_search, load_agent, save_policy
from zoogym.agents.loading.catalogue import PRETRAINED
from zoogym.benchmarks import match
from zoogym.envs import Game, InputError, Positions, make_batch, new_game
from zoogym.envs.game import luck_from
from zoogym.envs.zoo.phases import ANSWER

PLAYERS = {"okavango": 2, "zoo": 3}
BUILT_IN = ["random", "greedy", "expert", "search(rollouts=30)", "pretrained"]


def against(game, agent, opponent, games, **options):
    players = options.pop("players", PLAYERS[game])
    return match(game, [agent, *[opponent] * (players - 1)], games, seed=99, **options).summary


def as_game(position: Position):
    position.moves()
    return Game(position.stepper.ruleset, position.stepper.row, luck_from(0))


def test_greedy_beats_random(game):
    assert against(game, "greedy", "random", 300)["agents"][0]["interval"][0] > 0.95


def test_games_between_greedy_players_end_by_a_win(game):
    assert against(game, "greedy", "greedy", 1500)["clock"]["interval"][1] < 0.05


@pytest.mark.parametrize(
    ("name", "agent", "opponent"),
    [
        ("okavango", "expert", "greedy"),
        ("okavango", "pretrained", "expert"),
        ("zoo", "expert", "greedy"),
        ("zoo", "pretrained", "greedy"),
    ],
)
def test_the_ladder_holds(name, agent, opponent):
    assert against(name, agent, opponent, 240)["agents"][0]["interval"][0] > 0.7


@pytest.mark.parametrize("players", [2, 4])
def test_pretrained_beats_the_expert_at_other_tables(game, players):
    assert against(game, "pretrained", "expert", 240, players=players)["agents"][0]["interval"][0] > 1 / players


def test_search_improves_on_its_guide(game):
    rollouts = {"okavango": 100, "zoo": 24}[game]
    result = against(game, f"search(guide=greedy, rollouts={rollouts})", "greedy", 30)
    assert result["agents"][0]["interval"][0] > 0.5


@pytest.mark.parametrize("name", BUILT_IN)
def test_one_agent_plays_any_seat_under_any_options(game, name):
    agent = load_agent(name, game, seed=0)
    other = {"variant": "easy", "draw": 2, "safe_homes": False} if game == "okavango" else {"auction_every": 1}
    for position in (new_game(game, 0, players=4, max_rounds=8, **other), played(game, 333, players=2)):
        for _ in range(60):
            if not position.over:
                move = agent.choose(position)
                assert move in position.legal_moves()
                position.play(move)


@pytest.mark.parametrize("name", BUILT_IN)
def test_changing_only_the_games_generator_never_changes_a_choice(game, name):
    agent = load_agent(name, game, seed=5)
    twin = pickle.loads(pickle.dumps(agent))
    for moves in range(20, 60, 3):
        position = played(game, moves)
        assert agent.choose(position) == twin.choose(position.clone(seed=moves))


@pytest.mark.parametrize("name", ["greedy", "expert"])
@pytest.mark.parametrize(
    ("offer", "answer"),
    [
        (["give nothing", "take tiger", "cash 3000"], "reject"),
        (["give lynx", "take nothing", "cash -20000"], "reject"),
        (["give moose", "take nothing", "cash 0"], "accept"),
    ],
)
def test_scripted_players_refuse_losing_trades(name, offer, answer):
    table = Table(30, ["lynx moose moose", "tiger lynx"], offers=1, players=2)
    table.zoos[1].cash = 20
    assert load_agent(name, "zoo").choose(as_game(table.do("trade 1", *offer))) == answer


def test_the_expert_never_hands_over_the_winning_card():
    table = Table(30, [ALL_BUT_BEAR + " tiger", "bear bear"], offers=1, players=2)
    offer = table.do("trade 1", "give tiger", "take bear", "cash 30000")
    assert load_agent("expert", "zoo").choose(as_game(offer)) == "reject"


def test_no_cycle_of_trades_milks_the_expert():
    """Whenever a run of accepted offers comes back to the same cards, the expert has more cash than it had."""
    expert, generator, accepted, returns = load_agent("expert", "zoo"), np.random.default_rng(0), 0, 0
    for _ in range(12):
        table = Table(90, ["lynx tiger tiger bear", "lynx bear koala koala"], offers=2, players=2)
        table.zoos[1].cash, seen = 90, {}
        for _ in range(250):
            table.state.offers_left = 2  # with none left, a seat without cash would roll by itself
            table.do("trade 1")
            while table.state.phase != ANSWER:
                table.do(generator.choice(sorted(table.moves() - {"cancel"})))
            answer = expert.choose(as_game(table))
            if table.do(answer) and answer == "accept":
                accepted, returns = accepted + 1, returns + (table.cards(1) in seen)
                assert table.zoos[1].cash > seen.get(table.cards(1), -1)
                seen[table.cards(1)] = int(table.zoos[1].cash)
    assert min(accepted, returns) > 0


def test_an_experts_weights_change_its_play():
    assert against("okavango", "expert", "expert(danger=-1)", 100)["agents"][0]["interval"][0] > 0.5


def test_search_gives_each_moves_chance_and_finds_a_sure_win():
    position, expert = new_game("okavango", seed=0), load_agent("expert", "okavango", seed=0)
    while not position.over:
        before = copy.copy(position)
        position.play(expert.choose(position))
    search = as_search("expert", "okavango")
    estimates = search.analyse(before)
    assert sorted(estimate.move for estimate in estimates) == sorted(before.legal_moves())
    assert (estimates[0].win_chance, np.isnan(estimates[0].low)) == (1, True)  # it is proved, not sampled
    assert search.win_chances(position) == [float(reward == 1) for reward in position.rewards]
    assert sum(search.win_chances(new_game("okavango", seed=0))) == pytest.approx(1)


def test_search_takes_a_policy_and_its_value_head_as_its_guide(game, tmp_path):
    save_policy(random_policy(game), tmp_path / "guide")
    search, guide = (
        load_agent(f"search(guide='{tmp_path}/guide', rollouts=60, caution=0)", game, 0),
        random_policy(game),
    )
    positions = [played(game, moves) for moves in range(0, 40, 4)]
    assert any(search.choose(position) != guide.choose(position) for position in positions)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_the_kernel_and_numpy_play_a_policy_alike(game, activation):
    policy, batch = random_policy(game, activation=activation), make_batch(game, 200, seed=0)
    batch.reset()
    for _ in range(60):
        step = batch.step(batch.sample_actions())
    by_numpy = policy.choose_batch(Decisions(step.observation, step.action_mask, np.zeros(200)))
    assert np.array_equal(policy.act(batch.positions()), by_numpy)


def test_a_warm_policy_samples_by_its_odds():
    policy, position = random_policy("okavango", temperature=2.0, seed=1), played("okavango", 0)
    odds = position.action_mask() * np.exp(policy.logits(position.observation()) / 2)
    views = [np.tile(array, (5000, 1)) for array in (position.observation(), position.action_mask())]
    by_numpy = policy.choose_batch(Decisions(*views, np.random.default_rng(0).random(5000)))
    for actions in (by_numpy, policy.act(Positions.of([position] * 5000))):
        assert np.bincount(actions, minlength=len(odds)) / 5000 == pytest.approx(odds / odds.sum(), abs=0.025)


@pytest.mark.parametrize("name", ["", "policy", "policy.json", "policy.safetensors"])
def test_a_saved_policy_loads_by_any_of_its_names(name, tmp_path):
    policy = random_policy("zoo")
    save_policy(policy, tmp_path)
    assert load_agent(tmp_path / name, "zoo").fingerprint == policy.fingerprint


def test_a_policy_of_format_1_still_plays_the_same(game):
    expected = json.loads((DATA / "formats" / "policy-1" / "moves.json").read_text())[game]
    policy = load_agent(DATA / "formats" / "policy-1" / game, game)
    assert [policy.choose(played(game, moves)) for moves in range(0, 300, 15)] == expected


def test_shipped_policies_are_small(game):
    assert 0 < sum(path.stat().st_size for path in PRETRAINED.glob(f"{game}.*")) < 3_000_000


def _rewrite(folder, **changes):
    facts = json.loads((folder / "policy.json").read_text())
    (folder / "policy.json").write_text(json.dumps(facts | changes))


def _retensor(folder, change):
    tensors = safetensors.numpy.load_file(folder / "policy.safetensors")
    safetensors.numpy.save_file(tensors | change, folder / "policy.safetensors")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: _rewrite(folder, game="okavango"), "plays 'okavango', not zoo"),
        (lambda folder: _rewrite(folder, layout="zoo-0"), "needs the layout 'zoo-0'"),
        (lambda folder: _rewrite(folder, format=7), "format 7"),
        (lambda folder: _rewrite(folder, activation="gelu"), "activation must be"),
        (lambda folder: (folder / "policy.json").write_text("{}"), "not a zoogym policy"),
        (lambda folder: (folder / "policy.safetensors").unlink(), "cannot read it"),
        (lambda folder: (folder / "policy.safetensors").write_bytes(b"\x10\0\0\0"), "damaged"),
        (lambda folder: _retensor(folder, {"value.0.bias": np.array([np.nan])}), "value.0 has weights that are NaN"),
        (lambda folder: _retensor(folder, {"shared.0.weight": np.zeros((5, 18))}), "shared.0 has shape"),
        (lambda folder: _rewrite(folder, layout=["zoo-1"]), "needs the layout"),
        (lambda folder: _rewrite(folder, layout="zoo-seat-1"), "shared.0 has shape"),
        (lambda folder: _retensor(folder, {f"answer.0.{k}": np.zeros(1) for k in ("weight", "bias")}), "no answer"),
        (lambda folder: _retensor(folder, {"lstm": np.zeros(1)}), "unexpected tensor 'lstm'"),
    ],
)
def test_a_damaged_or_foreign_policy_is_refused(damage, cause, tmp_path):
    save_policy(random_policy("zoo"), tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match=cause):
        load_agent(tmp_path, "zoo")


class Picky:
    def __init__(self, index=0, seed=None):
        self.index, self.seed = index, seed

    def choose(self, game):
        return game.legal_moves()[self.index]


PICKY = Picky(-1)


def last_action(observation, mask):
    return np.flatnonzero(mask)[-1]


@pytest.mark.parametrize(("name", "index"), [("Picky", 0), ("Picky(index=1)", 1), ("PICKY", -1), ("last_action", -1)])
def test_a_users_class_object_or_function_is_an_agent(name, index):
    position = new_game("zoo")
    assert load_agent(f"tests.agents.test_agents:{name}", "zoo").choose(position) == position.legal_moves()[index]


def test_a_users_class_gets_the_seed():
    assert load_agent(Picky, "zoo", seed=4).seed == 4


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gredy", "unknown agent 'gredy'; an agent is random, greedy"),
        ("", "unknown agent"),
        ("greedy(depth=2)", "unknown setting 'depth'"),
        ("expert(envi=1)", "unknown weight 'envi'; allowed: species"),
        ("expert(envy=high)", "envy must be a number"),
        ("search(200)", r"name\(setting=value"),
        ("search(rollouts=0)", "rollouts must be"),
        ("search(guide=search)", "a guide is"),
        ("search(judge=greedy)", "a judge is"),
        ("no_such_module:bot", "No module named"),
        ("tests.agents.test_agents:nobody", "has no attribute"),
        ("tests.agents.test_agents:PLAYERS", r"a method choose\(game\)"),
        ("tests.agents.test_agents:Picky(size=3)", "cannot make an agent"),
        (3, r"a method choose\(game\)"),
    ],
)
def test_a_bad_agent_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        load_agent(name, "zoo")


def test_an_agent_refuses_the_other_game_and_a_finished_one():
    agent = load_agent("greedy", "zoo")
    with pytest.raises(InputError, match="plays zoo, not okavango"):
        agent.choose(new_game("okavango"))
    with pytest.raises(InputError, match="plays zoo, not okavango"):
        match("okavango", [agent, "random"])
    with pytest.raises(InputError, match="the game is over"):
        agent.choose(played("zoo", 99, max_rounds=1))
