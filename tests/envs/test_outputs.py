"""Observations in bytes, and the arrays that a step fills."""

import pickle
import re

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from llvmlite.binding import get_host_cpu_features

from tests.invariants import draw_options
from tests.support import python
from zoogym.envs import InputError, make_batch, new_game
from zoogym.training import make_vec_env

WITH_ANY_PROCESSOR = """
from tests.envs.test_outputs import check_bytes, digest
for name, options in [("okavango", {"players": 4, "draw": 2}), ("zoo", {"players": 6, "play_on": True})]:
    check_bytes(name, 0, options)
    print(digest(name))
"""


def check_bytes(name, seed, options, **starts):
    floats, small = (make_batch(name, 16, seed, dtype=dtype, **options, **starts) for dtype in ("float32", "uint8"))
    steps = floats.reset(), small.reset()
    for number in range(400):
        seen = [
            (step.observation, step.final_observation, batch.observe(number % floats.players))
            for step, batch in zip(steps, (floats, small), strict=True)
        ]
        for exact, rounded in zip(*seen, strict=True):
            assert (rounded.dtype, rounded.shape) == (np.uint8, exact.shape)
            assert np.abs(rounded - np.rint(255 * exact)).max(initial=0) <= 1
            assert np.array_equal(rounded[exact % 1 == 0], 255 * exact[exact % 1 == 0])
        actions = floats.sample_actions()
        steps = floats.step(actions), small.step(actions)


def digest(name):
    batch = make_batch(name, 8, 0)
    batch.reset()
    return sum(int(batch.step(batch.sample_actions()).observation.view(np.uint32).sum()) for _ in range(300))


@settings(max_examples=6, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 10**6))
@pytest.mark.parametrize("name", ["okavango", "zoo"])
def test_every_byte_is_within_1_of_its_float(name, seed):
    check_bytes(name, seed, draw_options(name, np.random.default_rng(seed)))


def test_bytes_hold_the_largest_amounts():
    options = {"max_rounds": 10_000, "auction_every": 10_000, "prices": {"bear": 29_000, "lion": 29_000}, "players": 2}
    seats = [{"cash": 900_000_000, "debt": 2_900_000, "animals": ["bear", "lion"]}, {"cash": 3_001_000}]
    check_bytes("zoo", 0, options, starts=new_game("zoo", position={"round": 9000, "seats": seats}, **options))


@pytest.mark.slow
@pytest.mark.parametrize("extensions", ["", "+ssse3,+avx2,+bmi2", "+ssse3,+avx2,+bmi2,+avx512f,+avx512bw,+avx512vl"])
def test_processors_with_narrower_vectors_give_the_same(extensions):
    if not all(get_host_cpu_features().get(name) for name in re.findall(r"\w+", extensions)):
        pytest.skip("this processor cannot run that code")
    printed = python(WITH_ANY_PROCESSOR, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=extensions).stdout.split()
    assert printed == [str(digest("okavango")), str(digest("zoo"))]


@pytest.mark.parametrize(("form", "dtype"), [("vector", "uint8"), ("masked", "float32"), ("planes", "uint8")])
def test_a_step_fills_slices_of_the_callers_buffers(form, dtype):
    own, usual = (
        make_batch("okavango", 8, 0, reuse_buffers=reuse, observation=form, dtype=dtype) for reuse in (True, False)
    )
    expected = [usual.reset()]
    numbers = (lambda seen: seen["observation"]) if form == "masked" else (lambda seen: seen)
    seen = np.zeros((4, *numbers(expected[0].observation).shape), dtype)
    masks = torch.zeros((4, 8, own.num_actions), dtype=torch.int8)
    own.reset(out={"observation": seen[0], "action_mask": masks[0]})
    for time in range(1, 4):
        actions = usual.sample_actions()
        expected.append(usual.step(actions))
        step = own.step(actions, out={"observation": seen[time], "action_mask": masks[time]})
        assert np.shares_memory(numbers(step.observation), seen[time])
    own.step(own.sample_actions())  # into its own again
    assert np.array_equal(seen, [numbers(step.observation) for step in expected])
    assert np.array_equal(masks, [step.action_mask for step in expected])
    assert usual.step(usual.sample_actions(), out=expected[0]).rewards is expected[0].rewards


def frozen(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        (np.zeros((4, 572)), r"observation must be float32 of shape \(4, 572\), not float64"),
        (np.zeros((5, 572), np.float32), r"of shape \(5, 572\)"),
        (np.zeros((4, 2, 572), np.float32)[:, 0], "must be contiguous"),
        (np.zeros((572, 4), np.float32).T, "must be contiguous"),
        (frozen(np.zeros((4, 572), np.float32)), "must be writable"),
        ([[0.0] * 572] * 4, "must be a numpy array"),
        (torch.zeros(4, 572, requires_grad=True), "with no gradient"),
        ({"mask": np.zeros((4, 194), np.int8)}, "unknown array of out"),
        (dict.fromkeys(("terminated", "truncated"), np.zeros(4, bool)), "truncated shares memory with terminated"),
    ],
)
def test_an_array_that_does_not_fit_is_refused_and_nothing_is_played(out, cause):
    batch = make_batch("zoo", 4, 0)
    batch.reset()
    before = batch.states.copy()
    with pytest.raises(InputError, match=cause):
        batch.step(batch.sample_actions(), out)
    assert np.array_equal(batch.states, before)


@pytest.mark.parametrize("keep", [lambda array: array, lambda array: array[1:], torch.from_numpy, memoryview])
def test_whatever_a_caller_keeps_is_never_written_again(keep):
    batch, envs, kept = make_batch("zoo", 4, 0), make_vec_env("zoo", 4, seed=0), []
    batch.reset()
    envs.reset()
    for number in range(40):
        masks, step = envs.env_method("action_masks"), batch.step(batch.sample_actions())
        seen, _, _, infos = envs.step(np.array([mask.argmax() for mask in masks]))
        if number % 5 == 0:
            kept += [
                (keep(array), keep(array.copy())) for array in (*step[:2], seen, masks[2], infos[1]["action_mask"])
            ]
    assert all(np.array_equal(held, copy) for held, copy in kept)
    assert pickle.loads(pickle.dumps(batch)).step(batch.sample_actions()).observation.shape == (4, 572)
