from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from tests.invariants import CHOICES, check_step, play_and_check
from tests.support import played, python
from zoogym.agents.loading.load import load_agent
from zoogym.envs import make_batch, new_game
from zoogym.envs.okavango.board import TILE_COUNTS, TILE_NAMES
from zoogym.envs.zoo.components import SPECIES_NAMES

WITH_BOUNDS_CHECKS = """
import sys
import numpy as np
import pytest
from tests.invariants import draw_options, soak
from zoogym.benchmarks import match
from zoogym.envs import make_batch, new_game
from zoogym.runtime.rows import fields_of
from zoogym.envs.zoo.state import State

# First prove that the checks are on: in a game's own kernel and in the batch loop.
for name, value in (("route", 200), ("position", 65_000)):
    batch = make_batch("zoo", 1)
    batch.reset()
    fields_of(batch.states[0], State).zoos[0][name] = value
    with pytest.raises(IndexError):
        batch.observe(0)
vars(batch)["luck"] = batch.luck[:0]
with pytest.raises(IndexError):
    batch.sample_actions()

print(soak(int(sys.argv[1]), size=int(sys.argv[2])))
generator = np.random.default_rng(0)
for game in ("okavango", "zoo"):
    for seed in range(10):
        batch = make_batch(game, 8, seed=seed, shaping=1.0, **draw_options(game, generator))
        batch.reset()
        positions = batch.positions()
        for _ in range(150):
            if len(children := positions.children()[0]):
                positions = children[generator.integers(len(children), size=8)]
            positions.sample(seed).observation(), positions.chances(), batch.step(batch.sample_actions())
    for _ in range(25):
        options = draw_options(game, generator) | {"max_rounds": 200}
        match(game, [*sys.argv[3:], *["greedy"] * 6][: options["players"]], 12, **options)
"""


@pytest.mark.parametrize("name", CHOICES)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_invariants_hold_under_any_options(name, data, seed):
    options = {option: data.draw(st.sampled_from(values), option) for option, values in CHOICES[name].items()}
    assert play_and_check(name, options, seed, size=24, steps=600, every=7)


@pytest.mark.parametrize("players", [3, 4, 6])
def test_invariants_hold_while_seats_finish(players):
    """Random players hardly ever finish, so these are greedy, but for a random move in four."""
    options = {"prices": dict.fromkeys(SPECIES_NAMES, 1000), "grants": {"small": 40_000}, "auction_every": 4}
    batch, greedy = (
        make_batch("zoo", 32, seed=0, players=players, play_on=True, **options),
        load_agent("greedy", "zoo", 0),
    )
    generator, ended, finished = np.random.default_rng(0), 0, 0
    batch.reset()
    for number in range(1500 * players):
        usual = greedy.act(batch.positions())
        step = batch.step(np.where(generator.random(32) < 0.25, batch.sample_actions(), usual))
        ended += step.terminated.sum()
        if number % 5 == 0 or step.terminated.any():
            check_step(batch, step)
            finished += batch.ruleset.fields(batch.states[0]).finished != 0
    assert min(ended, finished) > 10


def test_the_invariants_notice_a_damaged_state(game):
    batch = make_batch(game, 2, seed=0)
    step = batch.reset()
    state = batch.ruleset.fields(batch.states[1])
    (state.pile if game == "okavango" else state.supply)[0] += 1
    with pytest.raises(AssertionError):
        check_step(batch, step)


def test_invariants_hold_with_bounds_checks_on():
    assert int(python(WITH_BOUNDS_CHECKS, 4_000_000, 16, NUMBA_BOUNDSCHECK=1).stdout) >= 4_000_000


@pytest.mark.slow
def test_200_million_steps_with_bounds_checks_on():
    """The guide is named, as the one for house rules takes minutes over the auctions of six rich seats."""
    agents = "pretrained", "expert", "search(rollouts=8,guide=pretrained)"
    done = python(WITH_BOUNDS_CHECKS, 200_000_000, 128, *agents, NUMBA_BOUNDSCHECK=1)
    assert int(done.stdout) >= 200_000_000


def _chance_events(game):
    return [line["chance"] for line in game.record() if "chance" in line]


def test_the_first_tile_is_uniform_over_the_pile():
    batch = make_batch("okavango", 20_000, seed=0)
    batch.reset()
    drawn = Counter(TILE_NAMES[batch.ruleset.fields(state).hand[0]] for state in batch.states)
    assert chisquare([drawn[name] for name in TILE_NAMES], np.array(TILE_COUNTS) * 500).pvalue > 0.001


def test_dice_and_first_cards_are_uniform():
    games = [_chance_events(played("zoo", 200, seed, offers_per_turn=0)) for seed in range(150)]
    rolls = [event.split()[1:] for events in games for event in events if event.startswith("dice")]
    for die in range(3):
        faces = Counter(roll[die] for roll in rolls if len(roll) > die)
        assert sorted(faces) == list("123456")
        assert chisquare(list(faces.values())).pvalue > 0.001
    pairs = Counter((roll[0], roll[-1]) for roll in rolls if len(roll) > 1)
    cards = Counter(card for events in games for card in [event for event in events if event[0] == "c"][:5])
    assert (len(pairs), len(cards)) == (36, 20)
    assert min(chisquare(list(counts.values())).pvalue for counts in (pairs, cards)) > 0.001


def test_sampled_actions_are_uniform_over_the_legal_ones(game):
    batch = make_batch(game, 8000, seed=0)
    batch.reset()
    position = played(game, 41)
    batch.states[:] = position.state_bytes()
    drawn = np.bincount(batch.sample_actions(), minlength=batch.num_actions)
    assert ((drawn > 0) == position.action_mask()).all()
    assert chisquare(drawn[drawn > 0]).pvalue > 0.001


def test_a_state_is_at_most_1_kb(game):
    assert new_game(game).state_bytes().nbytes <= 1000
