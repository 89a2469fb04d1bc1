import importlib
import json
import shutil
import sys

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import zoogym.training.lookahead.learner
from tests.agents.test_first_lookahead import games_of, trace_of
from tests.support import DATA, SMALL_BOARD, played, python
from zoogym.agents import PlanningPolicy, load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError, Positions, new_game
from zoogym.envs.positions import positions_of
from zoogym.envs.vector.seated_kernel import LEARNER
from zoogym.envs.zoo.phases import TRAVEL
from zoogym.training.folder import read_progress, read_run
from zoogym.training.lookahead import games
from zoogym.training.lookahead.network import SparseNetwork
from zoogym.training.lookahead.value_trainer import ValueTrainer
from zoogym.training.recipe import make_recipe
from zoogym.training.stages import stages_of
from zoogym.training.train import make_learner, train

TINY = {"game": "zoo", "method": "lookahead", "widths": [8], "num_envs": 6, "steps": 600, "evaluation_games": 6}
TINY |= {"options": {"max_rounds": 12}, "variants": [{"players": 2}, {"players": 4}], "imitate": ""}


def learner_of(recipe, folder):
    (stage,) = stages_of(recipe, folder)
    return make_learner(stage)


def self_play(game, count, trace_decay=1.0, agents=(), player="champion", **options):
    lineups = np.full((count, options.setdefault("players", 2)), LEARNER)
    lineups[:, 1 : 1 + len(agents)] = np.arange(len(agents))
    group = games.GameGroup(options, lineups, np.zeros(count, int), 7, 0.0, trace_decay)
    return games.play(group, load_agent(player, game), *agents)


@pytest.mark.parametrize("options", [{"players": 3}, {"players": 4, "max_rounds": 9}])
def test_torch_gives_the_chances_that_the_kernel_played_by(game, options):
    """With no trace, a target is the next position's value less the luck in between."""
    champion, samples = load_agent("champion", game), self_play(game, 1, 0.0, **options).samples
    layers = [*champion.layers["shared"], *champion.layers["value"]]
    network = SparseNetwork(samples.inputs.shape[1], *(len(bias) for _, bias in layers))
    assert network.take_weights(layers)
    scores = np.pad(samples.priors, [(0, 0), (0, 1)])
    rows = np.repeat(np.arange(len(scores)), samples.passes)[:, None]
    scores[rows, samples.seats] += network.outputs(samples.inputs).detach().numpy()
    chances = torch.tensor(champion.confidence * scores[:, :-1]).softmax(1).numpy()
    if game == "okavango":
        assert samples.targets[:-1] == pytest.approx(chances[1:], abs=1e-4)
    else:
        assert np.median(np.abs(samples.targets - chances).max(axis=1)) < (0.05 if "max_rounds" in options else 0.01)
    opening = Positions.of(new_game(game, chance="manual", **options))
    assert champion.evaluate(opening)[0] == pytest.approx(chances[0, : options["players"]], abs=1e-4)


def test_the_sparse_layers_gradient_is_torchs_own():
    inputs = self_play("okavango", 1).samples.inputs
    network = SparseNetwork(inputs.shape[1], 16, 4)
    outputs = network.outputs(inputs)
    network.backward(outputs, outputs.detach())
    (expected,) = torch.autograd.grad(network(torch.tensor(inputs.toarray())).square().sum() / 2, network[0].weight)
    assert expected.abs().max() > 0.01
    assert torch.allclose(network[0].weight.grad, expected, atol=1e-5)


def test_taking_luck_out_keeps_the_targets_mean_and_cuts_their_noise():
    samples, shares, *_ = self_play("zoo", 120, offers_per_turn=0)
    is_first = abs(samples.inputs[::2] - samples.inputs[np.zeros(len(samples.targets), int)]).sum(axis=1) == 0
    targets = samples.targets[is_first, 0]
    assert samples.targets.sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert (len(targets), targets.mean()) == (120, pytest.approx(shares[:, 0].mean(), abs=0.13))
    assert targets.std() < 0.5 * shares[:, 0].std()


def test_a_rival_in_python_and_a_small_buffer_change_nothing(game, monkeypatch):
    class Wrapped:
        def choose(self, position):
            assert len(position.record()) > 1
            return rival.choose(position)

    rival = load_agent("pretrained", game)
    usual = self_play(game, 2, agents=[rival], max_rounds=25).samples
    monkeypatch.setattr(games, "FIRST_BUFFER_SIZE", 8)
    assert self_play(game, 2, agents=[load_agent(Wrapped(), game)], max_rounds=25).samples.targets == pytest.approx(
        usual.targets, abs=1e-4
    )


def test_each_place_is_a_race_of_its_own():
    samples = self_play("zoo", 1, players=3, play_on=True, offers_per_turn=0).samples
    finished = samples.priors[:, :3] < -1
    assert set(finished.sum(axis=1)) == {0, 1}
    assert (samples.targets[:, :3][finished] == 0).all()


@pytest.mark.parametrize(
    ("values", "least"),
    [
        ({"game": "okavango", "steps": 25_000, "yardstick": "", "thorough_share": 0, "num_envs": 16}, 0.8),
        ({"game": "zoo", "widths": [32], "steps": 120_000, "imitation_steps": 40_000, "num_envs": 4}, 0.5),
    ],
    ids=["okavango", "zoo"],
)
def test_a_short_run_learns(values, least, tmp_path):
    options = {"offers_per_turn": 0, "players": 3} if values["game"] == "zoo" else {"players": 2}
    recipe = make_recipe(values | {"method": "lookahead", "options": options, "evaluation_games": 0})
    agents = [train(recipe, tmp_path).policy, *["greedy"] * (options["players"] - 1)]
    assert match(recipe.game, agents, 240, **options).agents.low[0] > least


def test_a_run_repeats_whatever_its_threads_and_resumes(game, tmp_path):
    recipe = make_recipe(TINY | {"game": game, "opponents": ["self", "greedy"], "house_rules": 0.4, "steps": 2500})
    before, outcomes = torch.get_num_threads(), []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        outcomes.append(train(recipe, tmp_path / str(threads)))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    resumed = learner_of(recipe, tmp_path / "3")
    prints = {
        policy.fingerprint for policy in (outcomes[0].policy, outcomes[1].policy, load_agent(tmp_path / "3", game))
    }
    assert prints == {resumed.policy().fingerprint}
    assert resumed.policy().fingerprint != learner_of(recipe, tmp_path / "new").policy().fingerprint
    assert resumed.progress.games == outcomes[0].progress.games > 0


def test_every_field_that_a_run_records_changes_it(tmp_path):
    def weights(name, **changes):
        base = TINY | {"game": "okavango", "steps": 250, "num_envs": 4, "minibatch": 64, "evaluation_games": 0}
        base |= {"options": {"max_rounds": 6}, "yardstick": "", "thorough_share": 0}
        return train(make_recipe(base | changes), tmp_path / name).policy.fingerprint

    changes = {"options": {"max_rounds": 9}, "variants": [], "opponents": ["greedy"], "seed": 1, "steps": 600}
    changes |= {"widths": [12], "num_envs": 5, "minibatch": 32, "epochs": 2, "learning_rate": 1e-2, "gae_lambda": 0.1}
    changes |= {
        "final_learning_rate": 1e-2,
        "imitate": "greedy",
        "temperature": 3,
        "exploration": 0.5,
        "house_rules": 1,
        "confidence": 0.5,
        "thorough_share": 1,
        "first_stage": {"steps": 100},
        "effort": "hasty",
        "depth": 2,
        "league": True,
    }
    usual = weights("usual")
    assert [name for name, value in changes.items() if weights(name, **{name: value}) == usual] == []
    housed = {"house_rules": 1}
    assert weights("own", **housed, house_opponents=["greedy"]) == weights("all", **housed, opponents=["greedy"])
    others = {"game", "method", "minutes", "start_from", "imitation_steps", "yardstick", "evaluation_games"}
    leagued = {"league": True, "snapshot_steps": 1}
    in_a_league = {"snapshot_steps": 10**6, "pool_size": 1, "exploiter_share": 0.5}
    prints = {weights(name, **leagued | {name: value}) for name, value in in_a_league.items()}
    assert len(prints | {weights("leagued", **leagued)}) == 4
    assert weights("odd", game="zoo", odd_share=0.5) != weights("even", game="zoo", odd_share=0)
    others |= {"imitation_share", "odd_share", "decisions", *in_a_league}
    others |= {"evaluate_every", "evaluate_against", "curve_games", "checkpoint_steps"}
    recorded = json.loads((tmp_path / "usual" / "run.json").read_text())["recipe"]
    assert recorded.keys() == changes.keys() | others | {"checkpoint_seconds", "keep_checkpoints", "house_opponents"}


def test_the_last_share_of_a_run_is_searched_thoroughly(tmp_path, monkeypatch):
    groups = []

    def play(group, *players):
        result = games.play(group, *players)
        groups.append((players[0].effort == "thorough", len(result.samples.targets)))
        return result

    monkeypatch.setattr("zoogym.training.lookahead.workers.play", play)
    changes = {"game": "okavango", "steps": 4000, "thorough_share": 0.25, "yardstick": "", "evaluation_games": 0}
    train(make_recipe(TINY | changes), tmp_path)
    switch = next(index for index, (is_thorough, _) in enumerate(groups) if is_thorough)
    assert all(is_thorough for is_thorough, _ in groups[switch:])
    assert 3000 <= sum(steps for _, steps in groups[:switch]) < 3500


class AppleOperations(TorchFunctionMode):
    """Fails at what torch 2.6 lacks on the device mps."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        assert function.__name__ not in ("put_", "put", "take", "embedding_bag")
        result = function(*arguments, **keywords or {})
        assert getattr(result, "dtype", None) != torch.float64
        return result


def test_it_learns_the_same_by_operations_that_every_device_has(game, monkeypatch):
    samples = self_play(game, 1, player="sparring", max_rounds=9).samples

    settings = make_recipe(TINY | {"game": game, "minibatch": 4096}).method_settings()

    def gradient():
        torch.manual_seed(0)
        trainer = ValueTrainer(settings, torch.device("cpu"), np.random.default_rng(0))
        trainer.fit([samples], optimizer_step=lambda: None)
        return trainer.networks["value"].layers[0].weight.grad

    usual = gradient()
    monkeypatch.setattr("zoogym.training.lookahead.network.HAVE_EMBEDDING_BAG", (), raising=False)
    with AppleOperations():
        portable = gradient()
    assert usual.abs().max() > 1e-5
    assert torch.allclose(portable, usual, atol=1e-7)


def test_it_needs_no_sb3(tmp_path, monkeypatch):
    """Training's modules are imported anew, while SB3 cannot be. Its kernels stay, as they take time to load."""
    monkeypatch.setattr(zoogym, "training", zoogym.training)  # so that it is put back
    for name in list(sys.modules):
        if name.startswith(("stable_baselines3", "sb3_contrib")):
            monkeypatch.setitem(sys.modules, name, None)
        elif name.startswith("zoogym.training") and not name.endswith(("rollout_buffer", "actor_kernel")):
            monkeypatch.delitem(sys.modules, name)
    for name in ("stable_baselines3", "sb3_contrib"):
        monkeypatch.setitem(sys.modules, name, None)
    recipe = importlib.import_module("zoogym.training.recipe").make_recipe(TINY)
    assert importlib.import_module("zoogym.training.train").train(recipe, tmp_path).policy.layout == "zoo-seat-3"


ON_RAY = """
import sys, threading, psutil
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

recipe, killed = make_recipe(eval(sys.argv[2])), []

def kill_a_worker():
    while not killed:
        for process in psutil.Process().children(recursive=True):
            try:
                if process.cmdline()[:1] == ["ray::play"] and not killed:
                    process.kill()
                    killed.append(process.pid)
            except psutil.Error:
                pass

threading.Thread(target=kill_a_worker, daemon=True).start()
print(train(recipe, sys.argv[1], ray="local").policy.fingerprint, len(killed))
"""


@pytest.mark.slow
@pytest.mark.parametrize("stages", [{}, {"first_stage": {"steps": 1000}}], ids=["one stage", "two stages"])
def test_a_run_on_ray_that_loses_a_worker_gives_the_same_weights(stages, tmp_path):
    pytest.importorskip("ray")
    values = TINY | {"opponents": ["self", "greedy"], "steps": 2500, "house_rules": 0.3} | stages
    values |= {"league": True, "snapshot_steps": 700, "exploiter_share": 0.3, "odd_share": 0.2}
    expected = train(make_recipe(values), tmp_path / "here").policy.fingerprint
    assert python(ON_RAY, tmp_path / "there", values).stdout.split()[-2:] == [expected, "1"]


def test_a_run_takes_the_method_and_widths_of_the_policy_that_it_starts_from(cli, game, tmp_path):
    (tmp_path / "few.toml").write_text("num_envs = 4\nevaluation_games = 6\n")
    arguments = "--start-from champion --steps 1 --option max_rounds=3 --out run --json --recipe few.toml"
    assert cli("exploit", game, "tests.agents.test_agents:Picky", *arguments.split()).json["steps"]
    tuned, first = load_agent("run", game), load_agent("champion", game)
    assert (type(tuned), tuned.widths, tuned.about["recipe"]["imitate"]) == (PlanningPolicy, first.widths, "")


@pytest.mark.parametrize("board", [None, SMALL_BOARD], ids=["default", "small"])
def test_a_policy_of_the_first_layout_goes_on_with_the_same_values_in_a_wider_network(board, tmp_path):
    recipe = make_recipe(TINY | {"start_from": "pretrained", "widths": [136, 40]})
    wider, first = learner_of(recipe, tmp_path).policy(), load_agent("pretrained", "zoo")
    trace = trace_of(games_of(load_agent("expert", "zoo"), 1, board=board))
    positions = positions_of(trace.ruleset, trace.rows[trace.states.phase <= TRAVEL])
    assert wider.evaluate(positions) == pytest.approx(first.evaluate(positions), abs=0.003)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"method": "dqn"}, "method must be"),
        ({"num_envs": 5000}, "num_envs must be"),
        ({"game": "okavango", "widths": [1024]}, "the first of widths must be"),
        ({"yardstick": "self"}, "another agent"),
        ({"start_from": "champion"}, 'method = "lookahead" and widths'),
        ({"method": "ppo", "minibatch": 192, "start_from": "pretrained"}, 'method = "lookahead" and widths'),
    ],
)
def test_a_run_that_cannot_work_is_refused(changes, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(make_recipe(TINY | changes), tmp_path)


def test_ppo_refuses_ray(tmp_path):
    with pytest.raises(InputError, match="only the method lookahead"):
        train(make_recipe({"game": "zoo"}), tmp_path, ray="local")


@pytest.mark.parametrize(("name", "game"), [("lookahead-run-1", "zoo"), ("lookahead-run-2", "okavango")])
def test_a_stored_run_still_plays_the_same_and_resumes(name, game, tmp_path):
    stored = DATA / "formats" / name
    policy, expected = load_agent(stored, game), json.loads((stored / "moves.json").read_text())
    assert [policy.choose(played(game, moves)) for moves in range(0, 15 * len(expected), 15)] == expected
    run = shutil.copytree(stored, tmp_path / "run")
    recipe = make_recipe(read_run(run).as_dict() | {"steps": read_progress(stored).steps + 1})
    positions = Positions.of(played(game, 0))
    assert learner_of(recipe, run).policy().evaluate(positions) == pytest.approx(policy.evaluate(positions), abs=1e-3)
    assert train(recipe, run, resume=True).progress.steps > read_progress(stored).steps
