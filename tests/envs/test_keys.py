"""`Positions.keys` tells positions apart, and nothing else."""

import numpy as np
import pytest

from tests.support import pick, python
from zoogym.envs import CHANCE, OVER, Positions, make_batch, new_game
from zoogym.envs.views import position_view

BUSY = {"okavango": {"draw": 2, "players": 3, "variant": "easy"}, "zoo": {"auction_every": 2, "offers_per_turn": 2}}


def met_in_play(game, steps=80, **options):
    """The positions of random games and some that branch off, so at chance events and at the end too."""
    batch = make_batch(game, 4, seed=0, **BUSY[game] | {"max_rounds": 6} | options)
    batch.reset()
    found = []
    for _ in range(steps):
        children = batch.positions().children()[0]
        found += [batch.positions(), children]
        for _ in range(2):
            children = children[children.seat == CHANCE][:8].children()[0]
            found.append(children)
        batch.step(batch.sample_actions())
    return Positions.of(found)


def after(game, moves, **options):
    played = new_game(game, chance="manual", **options)
    for move in moves:
        played.play(move)
    return Positions.of(played)


def test_keys_are_equal_just_where_all_that_can_be_seen_is(game):
    positions = met_in_play(game)
    keys = positions.keys()
    assert (keys.dtype, keys.shape) == (np.uint64, (len(positions),))
    state = positions.state
    # Observations round amounts and the clock, and show nothing of whose turn comes next or of the auction's lots.
    exact = [state.zoos["cash"], state.zoos["position"], state.lots] if game == "zoo" else [state.hand_size]
    columns = [*map(positions.observation, range(3)), positions.seat, state.round_number, *exact]
    seen = np.hstack([column.reshape(len(positions), -1) for column in columns], dtype=np.float32)
    views = [row.tobytes() for row in seen]
    assert len(set(views)) == len(set(keys)) == len(set(zip(views, keys, strict=True)))
    assert len(set(keys)) < len({row.tobytes() for row in positions.state_bytes()})


def test_equal_keys_have_equal_futures(game):
    positions = met_in_play(game)
    _, firsts, groups = np.unique(positions.keys(), return_index=True, return_inverse=True)
    twins = positions[firsts[groups]]
    differing = (twins.state_bytes() != positions.state_bytes()).any(axis=1)
    positions, twins = positions[differing], twins[differing]
    generator = np.random.default_rng(0)
    while (positions.seat != OVER).any():
        choices = np.where(
            positions.seat >= 0, *(pick(can, generator) for can in (positions.action_mask(), positions.chances() > 0))
        )
        positions, twins = positions.step(choices), twins.step(choices)
        assert np.array_equal(positions.keys(), twins.keys())
    assert len(positions) > 20
    assert np.array_equal(positions.rewards, twins.rewards)


def test_a_position_that_was_set_up_has_the_key_of_the_one_that_was_played(game):
    positions = met_in_play(game)[::25]
    view = position_view(positions.ruleset.spec)
    positions = positions[view.can_describe(positions.state)]
    assert len(positions) > 5
    for row, key in enumerate(positions.keys()):
        words = positions.game(row, chance="manual").position()
        again = new_game(game, chance="manual", position=words, **positions.ruleset.options)
        assert Positions.of(again).keys() == key


def test_the_order_of_two_draws_does_not_count():
    hands = ["tile bend", "tile cross"], ["tile cross", "tile bend"], ["tile cross", "tile cross"]
    first, second, other = (after("okavango", hand, draw=2).keys() for hand in hands)
    assert first == second != other


@pytest.mark.parametrize("options", [{"prices.tiger": 9000}, {"max_rounds": 7}, {"players": 4}], ids=str)
def test_other_options_give_other_keys(options):
    assert after("zoo", []).keys() != after("zoo", [], **options).keys()


def test_keys_are_the_same_in_another_process_and_change_nothing():
    code = "from zoogym.envs import *; print(*(Positions.of(new_game(g, 1)).keys()[0] for g in ('zoo', 'okavango')))"
    own = [Positions.of(new_game(game, 1)) for game in ("zoo", "okavango")]
    before = [positions.state_bytes() for positions in own]
    assert python(code).stdout.split() == [str(positions.keys()[0]) for positions in own]
    np.testing.assert_equal([positions.state_bytes() for positions in own], before)
    assert own[0][:0].keys().shape == (0,)


def test_positions_do_not_pass_for_a_mapping():
    import pandas as pd

    positions = met_in_play("zoo", 1)
    assert not pd.api.types.is_dict_like(positions)
    assert len(Positions.of(list(positions))) == len(positions)
    assert make_batch("zoo", 2, starts=positions, **positions.ruleset.options).reset().seat.shape == (2,)
    with pytest.raises(IndexError, match="there is no row"):
        dict(positions)
