"""What a batch gives for self-play: shaping for every seat, variants, and any seat's view."""

import copy
import runpy
import sys

import gymnasium
import numpy as np
import pytest
import torch

from tests.support import ROOT
from zoogym.envs import InputError, make_batch


def run(batch, steps):
    batch.reset()
    return [batch.step(batch.sample_actions()) for _ in range(steps)]


def test_shaping_changes_no_game_and_a_terminated_games_sum_is_its_reward():
    plain, shaped = (run(make_batch("zoo", 4, seed=0, max_rounds=4, shaping=weight), 200) for weight in (0, 2.0))
    assert all(np.array_equal(one.observation, other.observation) for one, other in zip(plain, shaped, strict=True))
    assert sum(np.count_nonzero(step.rewards) for step in shaped) > 10 * sum(step.terminated.sum() for step in plain)
    last = max(index for index, step in enumerate(plain) if step.terminated[0]) + 1
    sums = [sum(step.rewards[0] for step in steps[:last]) for steps in (plain, shaped)]
    assert sums[1] == pytest.approx(sums[0], abs=1e-4)


@pytest.mark.parametrize("keep_potential", [False, True])
def test_a_seats_shaped_rewards_are_those_of_its_own_environment(game, keep_potential):
    settings = {"shaping": 1.5, "keep_potential": keep_potential, "max_rounds": 6}

    def first_move(observation, mask):
        return mask.argmax()

    env = gymnasium.make(f"zoogym/{game.title()}-v0", opponents=first_move, seat=0, **settings)
    batch, expected, is_over = make_batch(game, 1, seed=5, **settings), [], False
    info = env.reset(seed=5)[1]
    while not is_over:
        _, reward, terminated, truncated, info = env.step(info["action_mask"].argmax())
        expected, is_over = [*expected, reward], terminated or truncated
    step, found = batch.reset(), []
    while not found or not (step.terminated | step.truncated)[0]:
        found += [0.0] * int(step.seat[0] == 0)
        step = batch.step(step.action_mask.argmax(axis=1))
        found[-1] += step.rewards[0, 0]
    assert (found, any(found)) == (pytest.approx(expected, abs=1e-5), True)


def test_shaping_can_be_changed_while_it_runs():
    batch = make_batch("zoo", 8, seed=0, shaping=1.0)
    batch.reset()
    twin, actions = copy.deepcopy(batch), batch.sample_actions()
    twin.shaping, twin.shaping_discount = 4, 0.5
    assert twin.step(actions).rewards == pytest.approx(2 * batch.step(actions).rewards)
    with pytest.raises(InputError, match="shaping must be"):
        batch.shaping = -1


def test_variants_are_drawn_for_each_game_and_padded_with_zeros(game):
    variants = [{"players": 2}, {"players": 4, "max_rounds": 1}]
    batch, small = (make_batch(game, size, seed=1, variants=variants, max_rounds=2, threads=2) for size in (300, 5))
    step, seen = batch.reset(), set()
    assert np.array_equal(step.observation[:5], small.reset().observation)
    for _ in range(80):
        players, step = np.array([2, 4])[batch.variant], batch.step(batch.sample_actions())
        ended = step.terminated | step.truncated
        assert (step.final_observation.any(axis=2).sum(axis=1) == players[ended]).all()
        assert not step.rewards[players == 2, 2:].any()
        assert np.array_equal(batch.observe(step.seat), step.observation)
        assert (batch.observe(3).any(axis=1) == (batch.variant == 1)).all()
        seen.add(batch.variant[0])
    assert (batch.players, seen) == (4, {0, 1})
    assert np.array_equal(batch.positions(batch.variant == 1).observation(2), batch.observe(2)[batch.variant == 1])
    with pytest.raises(InputError, match=r"slot \d+ differs from slot 0: players"):
        batch.positions()
    with pytest.raises(InputError, match="seat must be"):
        batch.observe(4)


def test_the_examples_advantages_follow_each_seats_own_decisions():
    advantages_by_seat = runpy.run_path(ROOT / "examples" / "self_play_ppo.py")["advantages_by_seat"]
    # Seats 0, 0, 1, then seat 1 wins; a new game, seat 0, and it is truncated; a third, seat 1.
    seats, values = np.array([[0], [0], [1], [0], [1]]), np.array([[0.1], [0.2], [0.3], [0.4], [0.5]])
    rewards, last_values = np.zeros((2, 5, 1, 2))
    rewards[1, 0], rewards[2, 0], last_values[3, 0] = (0.5, 0.25), (-1, 1), (2, 3)
    ended = np.array([[False], [False], [True], [True], [False]])
    found = advantages_by_seat(seats, values, rewards, ended, last_values, np.array([[7.0, 8.0]]), 0.5, 1.0)
    assert (found + values)[:, 0] == pytest.approx([-0.25, -0.5, 1, 1, 4])


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *flags):
        monkeypatch.setattr(sys, "argv", [name, *map(str, flags)])
        runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    threads = torch.get_num_threads()
    yield run
    torch.set_num_threads(threads)


def test_the_self_play_example_runs_and_saves_a_policy(example, tmp_path):
    flags = "--seconds", 1, "--evaluation-games", 10, "--num-envs", 16, "--out", tmp_path / "own"
    assert "self-play" in example("self_play_ppo", *flags)
    assert (tmp_path / "own.safetensors").exists()


def test_the_search_example_beats_its_guide(example):
    assert float(example("expectimax", "--games", 80).split(": ")[1].split("%")[0]) > 60
