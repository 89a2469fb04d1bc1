"""The mean of several runs' curves."""

import numpy as np
import pandas as pd
import pytest

from zoogym.benchmarks.analysis import mean_curves, plot_runs


def frame_of(curve, games=1000, **runs):
    """Each run is its win shares by their steps."""
    points = [(run, steps, share) for run, shares in runs.items() for steps, share in shares.items()]
    return pd.DataFrame(points, columns=["run", "steps", "win_share"]).assign(game="zoo", games=games, curve=curve)


def points_of(table):
    return table[["steps", "win_share", "runs"]].to_numpy()


def test_evaluations_are_interpolated_and_the_interval_is_over_the_seeds():
    runs = {"a": {100: 0.2, 200: 0.4}, "b": {100: 0.3, 300: 0.9}, "c": {100: 0.4, 200: 0.5}}
    table = mean_curves(frame_of("evaluation", games=1e6, **runs))
    assert points_of(table) == pytest.approx(np.array([[100, 0.3, 3], [200, 0.5, 3], [300, 0.9, 1]]))
    assert table.high[1] == pytest.approx(0.5 + 4.303 * 0.1 / 3**0.5, abs=1e-3)


@pytest.mark.parametrize("curve", ["evaluation", "training"])
def test_a_run_counts_only_where_it_was_measured(curve):
    whole = dict.fromkeys(range(100, 5001, 100), 0.2)
    late = dict.fromkeys(range(3000, 5001, 100), 0.8)
    short = dict.fromkeys(range(100, 1001, 100), 0.4)
    frame = frame_of(curve, whole=whole, late=late, short=short)
    expected = [[steps, 0.3, 2] for steps in short]
    expected += [[steps, 0.2, 1] for steps in range(1100, 3000, 100)]
    expected += [[steps, 0.5, 2] for steps in late]
    assert points_of(mean_curves(frame)) == pytest.approx(np.array(expected))
    hollow_dots = plot_runs(frame).axes[0].collections[-1]
    assert len(hollow_dots.get_offsets()) == 19


@pytest.mark.parametrize("curve", ["evaluation", "training"])
def test_seeds_that_differ_by_a_rollout_count_together_to_the_end(curve):
    runs = {f"seed {seed}": {steps + 7 * seed: 0.5 for steps in range(100, 1001, 100)} for seed in range(3)}
    table = mean_curves(frame_of(curve, **runs))
    assert 990 <= table.steps.iloc[-1] <= 1007
    assert set(table.runs) == {3}


def test_the_band_of_training_games_is_over_the_seeds():
    runs = {str(share): dict.fromkeys((1, 5, 9), share) for share in (0.4, 0.5, 0.6)}
    table = mean_curves(frame_of("training", games=10, **runs))
    assert table[["steps", "runs"]].to_numpy().tolist() == [[9, 3]]
    assert np.allclose(table[["win_share", "low", "high"]], [0.5, 0.2516, 0.7484], atol=1e-3)


def test_a_lone_runs_points_have_intervals_and_none_stands_on_a_few_games():
    shares = dict(enumerate([0.5, 0.25, 0.5, 0.5] * 25 + [0.75], 1))
    table = mean_curves(frame_of("training", games=4, lone=shares))
    assert (len(table) > 3, table.steps.max()) == (True, 101)
    assert table.win_share.between(0.4, 0.5).all()
    assert ((table.low < 0.36) & (table.high > 0.52)).all()


def test_runs_that_agree_by_chance_keep_the_noise_of_their_games():
    table = mean_curves(frame_of("training", games=4, a={1: 1.0}, b={1: 1.0}))
    assert table[["win_share", "low", "high"]].to_numpy().tolist() == [[1, pytest.approx(0.6756, abs=1e-3), 1]]
