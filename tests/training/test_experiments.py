"""`--set`, and many runs as one frame."""

import shutil

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from tests.support import DATA
from zoogym.benchmarks.analysis import plot_runs, read_runs
from zoogym.envs import InputError
from zoogym.training.folder import read_run
from zoogym.training.recipe import Recipe, make_recipe

TINY = ["num_envs=16", "rollout_steps=8", "widths=4,4", "steps=512", "evaluation_games=0", "options.max_rounds=2"]


def sets(*assignments):
    return [word for item in assignments for word in ("--set", item)]


def test_set_reaches_every_field(cli, tmp_path):
    values = {"game": "zoo", "method": "ppo", "seed": 3, "minutes": 9.5, "steps": 256, "widths": [8], "num_envs": 16}
    values |= {"rollout_steps": 8, "minibatch": 64, "epochs": 1, "learning_rate": 1e-3, "final_learning_rate": 0}
    values |= {"gamma": 0.9, "gae_lambda": 0.5, "entropy": 0, "value_weight": 1, "shaping": 2, "final_shaping": 0}
    values |= {
        "keep_potential": False,
        "start_from": "",
        "imitate": "greedy",
        "imitation_steps": 1,
        "imitation_share": 0.25,
        "snapshot_steps": 9,
    }
    values |= {"pool_size": 2, "checkpoint_seconds": 5, "evaluation_games": 0, "keep_checkpoints": 1}
    values |= {"decisions": 10**6, "evaluate_every": 128, "curve_games": 3, "checkpoint_steps": 256}
    values |= {"evaluate_against": ["random"], "observation": "effects", "scorer_widths": [4, 4]}
    values |= {
        "clip_range": 0.1,
        "clip_range_vf": 1,
        "max_grad_norm": 2,
        "target_kl": 0.5,
        "normalize_advantage": False,
    }
    typed = ["opponents=self, expert(pace=1, envy=0)", "variants=[{players = 2}]", "options={max_rounds = 3}"]
    cli(
        "train",
        "--out",
        "run",
        *sets(*(f"{name}={value}" for name, value in values.items()), *typed, "options.prices.bear=1000"),
    )
    recipe = read_run(tmp_path / "run").as_dict()
    values |= {"opponents": ["self", "expert(pace=1, envy=0)"], "variants": [{"players": 2}]}
    assert {name: recipe[name] for name in values} == values
    assert (recipe["options"]["max_rounds"], recipe["options"]["prices"]) == (3, {"bear": 1000})
    own = {"temperature": 0.5, "exploration": 0.1, "house_rules": 0.2, "yardstick": "greedy", "confidence": 0.9}
    own |= {"thorough_share": 0.5, "first_stage": {}}
    own |= {"league": True, "exploiter_share": 0.5, "odd_share": 0.0, "depth": 2, "effort": "thorough"}
    own["house_opponents"] = ["self", "greedy"]
    short = "method=lookahead", "steps=1", "num_envs=2", "evaluation_games=0"
    cli("train", "okavango", "--out", "other", *sets(*short, *(f"{name}={value}" for name, value in own.items())))
    assert {name: getattr(read_run(tmp_path / "other"), name) for name in own} == own
    assert {*values, *own, "options"} == set(Recipe.__dataclass_fields__)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (sets("learning_rat=1"), "unknown recipe field 'learning_rat'"),
        (sets("gamma"), "write --set as NAME=VALUE"),
        (sets("widths.0=3"), "FIELD=VALUE"),
        (sets("gamma=high"), "gamma must be a number from 0 to 1, not 'high'"),
        (sets("gamma=0.5", "gamma=0.6"), "--set gamma is given twice, as 0.5 and 0.6"),
        (sets("options={players"), "--set options: not valid JSON"),
        (sets("gamma=2"), "gamma must be a number from 0 to 1"),
        ([*sets("seed=1"), "--seed", 2], "seed is given both"),
        (sets("options.tiles.dead_end=1", "options.tiles.Dead-end=2"), "given twice"),
        (sets("game=zoo"), "game is given both"),
    ],
)
def test_a_bad_set_is_refused(cli, flags, message):
    assert message in cli("train", "okavango", *flags, status=2).err


def test_runs_are_read_as_one_frame_and_drawn_by_recipe(cli, tmp_path):
    for number, (seed, gamma) in enumerate([(0, 0.5), (1, 0.5), (0, 0.9)]):
        cli("train", "okavango", "--out", f"runs/{number}", "--seed", seed, *sets(*TINY, f"gamma={gamma}"))
    frame = read_runs("runs")
    assert frame.groupby("run")[["seed", "gamma", "steps"]].max().to_numpy().tolist() == [
        [0, 0.5, 512],
        [1, 0.5, 512],
        [0, 0.9, 512],
    ]
    assert (frame.wins + frame.draws + frame.losses == frame.games).all()
    assert set(zip(frame.widths, frame["options.max_rounds"], frame.step_limit, strict=True)) == {("[4, 4]", 2, 512)}
    assert [text.get_text() for text in plot_runs(frame).axes[0].get_legend().get_texts()] == ["0.5", "0.9"]
    old = shutil.copytree(DATA / "formats" / "run-1", tmp_path / "old")
    assert read_runs([old, "runs/0"]).run.nunique() == 2
    with pytest.raises(InputError, match="there is no run in nowhere"):
        read_runs("nowhere")


def test_each_opponent_has_an_axis_and_its_legend_fits(cli):
    cli("train", "okavango", "--out", "runs/ppo", *sets(*TINY, "opponents=greedy"))
    short = "method=lookahead", "steps=1", "num_envs=2", "evaluation_games=0", "options.max_rounds=2"
    cli("train", "okavango", "--out", "runs/td", *sets(*short))
    frame = read_runs("runs")
    long_labels = [frame[frame.method == "ppo"].assign(run=str(n), variants=f"{n} $x$ " * 99) for n in range(3)]
    figure = plot_runs(pd.concat([frame, *long_labels]))
    assert [ax.get_title("left") for ax in figure.axes] == ["okavango against greedy", "okavango against pretrained"]
    FigureCanvasAgg(figure).draw()
    for ax in figure.axes:
        assert all(figure.bbox.contains(*corner) for corner in ax.get_legend().get_window_extent().corners())
    with pytest.raises(InputError, match="one axis cannot show"):
        plot_runs(frame, ax=Figure().add_subplot())


def test_an_opponent_that_plays_more_often_is_named_so():
    settings = make_recipe({"game": "zoo", "opponents": ["greedy", "self", "expert", "greedy"]}).method_settings()
    assert settings.curve_opponents() == "expert, greedy (2 times)"
