"""One curve for every way of training, checkpoints by steps, and budgets of decisions."""

import json
import shutil

import pytest

from tests.support import DATA
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import mean_curves, plot_runs, read_runs
from zoogym.envs import InputError
from zoogym.training import RunLog
from zoogym.training.budget import training_of
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

SHORT = {"game": "okavango", "options": {"max_rounds": 6}, "evaluation_games": 0, "widths": [8, 4]}
METHODS = {
    "ppo": SHORT | {"num_envs": 16, "rollout_steps": 8},
    "lookahead": SHORT | {"method": "lookahead", "num_envs": 8, "yardstick": ""},
}
WATCHED = {"evaluate_every": 300, "evaluate_against": ["random", "greedy"], "curve_games": 20}


def points_of(folder):
    return json.loads((folder / "evaluations.json").read_text())["points"]


def checkpoints(folder):
    return [int(path.stem[5:]) for path in sorted(folder.glob("checkpoints/*.json"))]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curves")
    for method, fields in METHODS.items():
        for seed in (0, 1):
            recipe = make_recipe(fields | WATCHED | {"steps": 1100, "seed": seed, "checkpoint_steps": 300})
            train(recipe, folder / f"{method}-{seed}")
    return folder


@pytest.mark.parametrize("method", METHODS)
def test_each_point_is_a_match_of_that_checkpoint(method, runs):
    folder = runs / f"{method}-1"
    points = points_of(folder)
    assert [(point["steps"] // 300, point["opponent"]) for point in points] == [
        (multiple, opponent) for multiple in (1, 2, 3, 3) for opponent in ("random", "greedy")
    ]
    assert checkpoints(folder) == [point["steps"] for point in points[::2]]
    for point in points[2:4]:
        agents = [folder / f"checkpoints/step-{point['steps']:012}", point["opponent"]]
        own = match("okavango", agents, 20, seed=1, max_rounds=6).summary["agents"][0]
        assert (own["win_share"], own["interval"]) == (point["win_share"], point["interval"])


@pytest.mark.parametrize("method", METHODS)
def test_watching_a_run_changes_nothing_that_it_learns(method, runs, tmp_path):
    plain = train(make_recipe(METHODS[method] | {"steps": 1100}), tmp_path).policy
    assert plain.fingerprint == load_agent(runs / f"{method}-0", "okavango").fingerprint
    assert not (tmp_path / "evaluations.json").exists()


def test_checkpoints_by_steps_all_stay_and_the_clock_adds_none(tmp_path):
    train(make_recipe(METHODS["ppo"] | {"steps": 22 * 256, "checkpoint_steps": 256, "checkpoint_seconds": 0}), tmp_path)
    assert checkpoints(tmp_path) == list(range(256, 23 * 256, 256))


def test_a_resumed_run_goes_on_with_its_curve(runs, cli, tmp_path):
    folder = shutil.copytree(runs / "ppo-0", tmp_path / "run")
    before = points_of(folder)
    cli("train", "--out", folder, "--resume")
    assert points_of(folder) == before
    cli("train", "--out", folder, "--resume", "--steps", 1280, "--evaluate-against", "expert")
    assert [point["opponent"] for point in points_of(folder)[len(before) :]] == ["expert"]
    assert points_of(folder)[-1]["decisions"] > before[-1]["decisions"]


def test_both_methods_share_a_table_and_a_plot(runs):
    frame = read_runs(runs)
    table = mean_curves(frame, "decisions", "method")
    assert table.groupby(["method", "table"]).runs.max().to_dict() == {
        (method, f"okavango against {opponent}"): 2 for method in METHODS for opponent in ("random", "greedy")
    }
    assert [len(axes.lines) for axes in plot_runs(frame, "cpu_seconds", "method").axes] == [2, 2]
    training = read_runs(runs / "ppo-0", "training")
    assert (set(training.curve), mean_curves(training, "decisions").decisions.max()) == (
        {"training"},
        points_of(runs / "ppo-0")[-1]["decisions"],
    )
    with pytest.raises(InputError, match="has no evaluation curve"):
        read_runs(DATA / "formats" / "run-3", "evaluation")


class Counting:
    decisions = 0

    def choose_batch(self, decisions):
        Counting.decisions += len(decisions.noise)
        return decisions.action_mask.argmax(axis=1)


def test_ppo_counts_the_decisions_of_every_seat(tmp_path):
    Counting.decisions = 0
    fields = METHODS["ppo"] | {"decisions": 1000, "opponents": [f"{__name__}:Counting"]}
    progress = train(make_recipe(fields), tmp_path).progress
    assert progress.decisions == progress.steps + Counting.decisions
    assert 1000 <= progress.decisions < 1400
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["decisions"], result["cpu_seconds"] > 0) == (progress.decisions, True)


@pytest.mark.parametrize("game", ["okavango", "zoo"])
def test_lookahead_counts_as_many_decisions_as_a_match_of_its_games_has(game, tmp_path):
    fields = METHODS["lookahead"] | {"game": game, "opponents": ["self"], "imitate": "", "num_envs": 200, "steps": 1}
    fields |= {"learning_rate": 0, "final_learning_rate": 0, "temperature": 0, "exploration": 0}
    outcome = train(make_recipe(fields), tmp_path)
    players = outcome.policy.about["recipe"]["options"]["players"]
    usual = match(game, [outcome.policy] * players, 198, max_rounds=6).games.decisions.mean()
    assert outcome.progress.decisions / 200 == pytest.approx(usual, rel=0.05)


def test_a_budget_is_that_of_both_stages(tmp_path):
    train(make_recipe(METHODS["ppo"] | {"decisions": 2000, "first_stage": {"opponents": ["random"]}}), tmp_path)
    facts = training_of(tmp_path)
    assert 2000 <= facts["decisions"] < 2800
    assert facts["recipe"]["decisions"] == 2000
    assert training_of(tmp_path / "policy.json") == facts
    assert training_of("expert") is None


def test_a_run_that_counted_no_decisions_is_not_limited_by_them(cli, tmp_path):
    folder = shutil.copytree(DATA / "formats" / "run-2", tmp_path / "run")
    assert "before decisions were counted" in cli("train", "--out", folder, "--resume", "--decisions", 9, status=2).err
    assert training_of(folder)["decisions"] is None


def own_log(folder, **settings):
    return RunLog(folder, "okavango", **WATCHED | {"method": "mine", "max_rounds": 6} | settings)


def test_a_loop_of_ones_own_writes_the_same_files(runs, tmp_path):
    log, policy = own_log(tmp_path, checkpoint_steps=600, seed=1), load_agent(runs / "ppo-1", "okavango")
    new = [len(log.note(policy, steps, 2 * steps)) for steps in (128, 384, 512, 640)]
    assert (new, len(log.note(policy, 700, 1400, last=True))) == ([0, 2, 0, 2], 2)
    ours, theirs = points_of(tmp_path)[-1], points_of(runs / "ppo-1")[-1]
    assert list(ours) == list(theirs)
    assert (ours["wins"], ours["interval"]) == (theirs["wins"], theirs["interval"])
    assert checkpoints(tmp_path) == [640, 700]
    assert load_agent(tmp_path, "okavango").fingerprint == policy.fingerprint
    assert (training_of(tmp_path)["method"], training_of(tmp_path)["decisions"]) == ("mine", 1400)
    assert set(mean_curves(read_runs([runs, tmp_path]), hue="method").method) == {"mine", *METHODS}


def test_a_curve_of_format_1_opens(tmp_path):
    folder = shutil.copytree(DATA / "formats" / "curve-1", tmp_path / "run")
    assert read_runs(folder)[["steps", "against", "method"]].to_numpy().tolist() == [[300, "random", "mine"]]
    (folder / "evaluations.json").write_text((folder / "evaluations.json").read_text().replace('"wins"', '"won"'))
    with pytest.raises(InputError, match=r"evaluations\.json: a point needs"):
        read_runs(folder)
