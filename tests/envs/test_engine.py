import copy
import pickle

import numpy as np
import pytest

from tests.support import played
from zoogym.envs import InputError, make_batch, new_game, okavango_v0, zoo_v0
from zoogym.envs.okavango import observation as okavango_view
from zoogym.envs.zoo import observation as zoo_view
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.runtime.rows import fields_of


def run(batch, steps):
    trail = [copy.deepcopy(batch.reset())]
    trail += [copy.deepcopy(batch.step(batch.sample_actions())) for _ in range(steps)]
    return trail


def test_a_batch_slot_a_single_game_and_the_aec_environment_agree(game):
    options = {"players": 4, "max_rounds": 25}
    batch, single = make_batch(game, 3, seed=7, **options), new_game(game, seed=7, **options)
    env = (zoo_v0 if game == "zoo" else okavango_v0).env(**options)
    env.reset(seed=7)
    step = batch.reset()
    while not single.over:
        seen = env.last()[0]
        assert step.seat[0] == single.seat == env.possible_agents.index(env.agent_selection)
        assert np.array_equal(step.observation[0], single.observation())
        assert np.array_equal(step.observation[0], seen["observation"])
        assert np.array_equal(step.action_mask[0], single.action_mask())
        assert np.array_equal(step.action_mask[0], seen["action_mask"])
        actions = batch.sample_actions()
        single.play(single.move_of(actions[0]))
        env.step(actions[0])
        step = batch.step(actions)
    assert (step.terminated[0], step.truncated[0]) == (game == "zoo", game == "okavango")
    assert step.rewards[0] == pytest.approx(single.rewards)
    for seat, agent in enumerate(env.possible_agents):
        assert np.array_equal(step.final_observation[0, seat], single.observation(seat))
        assert np.array_equal(step.final_observation[0, seat], env.observe(agent)["observation"])


@pytest.mark.parametrize("settings", [{"num_envs": 3}, {"num_envs": 200, "threads": 2, "reuse_buffers": True}])
def test_a_slot_depends_on_the_seed_and_its_index_only(game, settings):
    many, few = (
        run(make_batch(game, 150, seed=3, max_rounds=4), 120),
        run(make_batch(game, seed=3, max_rounds=4, **settings), 120),
    )
    shared = min(150, settings["num_envs"])
    assert sum(len(step.final_observation) for step in few) > shared
    for first, second in zip(many, few, strict=True):
        assert all(np.array_equal(a[:shared], b[:shared]) for a, b in zip(first[:-1], second[:-1], strict=True))


def test_neighbouring_seeds_share_no_slot(game):
    views = [run(make_batch(game, 8, seed=seed), 60)[-1].observation for seed in (0, 1)]
    assert len(np.unique(np.vstack(views), axis=0)) == 16


def test_every_byte_of_a_reused_buffer_is_written(game):
    reused, fresh = make_batch(game, 5, seed=0, reuse_buffers=True), make_batch(game, 5, seed=0)
    step, other = reused.reset(), fresh.reset()
    for _ in range(50):
        for array in step[:-1]:
            array.fill(7)
        earlier, step, other = other, reused.step(reused.sample_actions()), fresh.step(fresh.sample_actions())
        assert all(map(np.array_equal, step, other))
        assert not np.shares_memory(earlier.observation, other.observation)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("action", [-1, -2, 63, 10**6])
def test_a_bad_action_names_its_slot_and_changes_no_slot(game, action, threads):
    batch = make_batch(game, 100, seed=0, threads=threads)
    batch.reset()
    actions, before = batch.sample_actions(), batch.states.copy()
    actions[97] = action
    with pytest.raises(InputError, match=f"slot 97: action {action} is not legal"):
        batch.step(actions)
    assert np.array_equal(batch.states, before)


@pytest.mark.parametrize("actions", [[0], [0.0, 1.0], [[0, 1]], None, ["a", "b"], [True, False], [[0], 1]])
def test_actions_of_the_wrong_shape_or_type_are_refused(actions):
    batch = make_batch("zoo", 2)
    batch.reset()
    with pytest.raises(InputError, match=r"integers of shape \(2,\)"):
        batch.step(actions)


def test_any_integer_array_serves_as_actions():
    batch = make_batch("zoo", 2, seed=0)
    frozen = np.array([1, 2])
    frozen.flags.writeable = False
    forms = ([1, 2], np.array([1, 2], np.uint8), np.array([1, 0, 2])[::2], frozen, np.array([1, 2], ">i8"))
    steps = [batch.reset(seed=0) and batch.step(actions).observation for actions in forms]
    assert all(np.array_equal(steps[0], step) for step in steps)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("chess", {}, "game must be one of okavango, zoo"),
        ("zoo", {"player": 2}, "unknown option of zoo 'player'; allowed: players,"),
        ("zoo", {"players": 7}, "players must be a whole number from 2 to 6, not 7"),
        ("zoo", {"offers_per_turn": True}, "offers_per_turn must be"),
        ("zoo", {"board": "nowhere.toml"}, "nowhere.toml: cannot read it"),
        ("zoo", {"board": 3}, "board must be"),
        ("okavango", {"variant": "expert"}, "variant must be one of easy, medium, hard"),
        ("okavango", {"safe_homes": 1}, "safe_homes must be"),
        ("okavango", {"seed": -1}, "seed must be"),
        ("okavango", {"num_envs": 10**9}, "num_envs must be a whole number from 1 to 1,048,576"),
        ("okavango", {"threads": 0}, "threads must be"),
    ],
)
def test_bad_settings_are_named(name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        make_batch(name, **{"num_envs": 1} | settings)


def test_a_batch_must_be_reset_first():
    with pytest.raises(InputError, match="reset"):
        make_batch("zoo", 1).step([0])


@pytest.mark.parametrize("move", ["fly", "", None, 3])
def test_an_illegal_move_changes_nothing(game, move):
    position = played(game, 30)
    before = pickle.dumps(position)
    with pytest.raises(InputError, match="legal"):
        position.play(move)
    assert pickle.dumps(position) == before


def test_a_finished_game_takes_no_move(game):
    position = played(game, 500, max_rounds=2)
    assert (position.seat, position.legal_moves(), position.ending) == (None, [], "clock")
    with pytest.raises(InputError, match="the game is over"):
        position.play("end")


def _future(position):
    for _ in range(80):
        position.play(position.legal_moves()[0])
    return position.record()


def test_copies_keep_the_future_and_clones_get_their_own(game):
    position = played(game, 30)
    twins = [copy.copy(position), copy.deepcopy(position), pickle.loads(pickle.dumps(position))]
    clones = [position.clone(seed=seed) for seed in (1, 1, 2)]
    assert all(clone.record() == position.record() for clone in clones)
    real, (first, again, other) = _future(position), map(_future, clones)
    assert all(_future(twin) == real for twin in twins)
    assert real != first == again != other


def test_okavango_looks_the_same_from_every_corner():
    position = new_game("okavango", seed=0, players=4)
    views = [fields_of(position.observation(seat), okavango_view.Observation) for seat in range(4)]
    assert all(np.array_equal(view.pawns, views[0].pawns) for view in views)
    position.play(next(move for move in position.legal_moves() if "east" in move))
    views = [fields_of(position.observation(seat), okavango_view.Observation) for seat in range(4)]
    assert [view.tiles.nonzero()[0].tolist() for view in views] == [[8], [0], [24], [16]]
    assert [view.turn.argmax() for view in views] == [0, 3, 2, 1]


def test_a_zoo_offer_is_seen_from_each_side():
    position = new_game("zoo", seed=0)
    while not (position.state.given < 20 > position.state.taken and "cash 1000" in position.legal_moves()):
        position.play(position.legal_moves()[np.random.default_rng(len(position.history)).integers(-2, 2)])
    state = position.state
    position.play("cash 1000")
    own, other = (fields_of(position.observation(s), zoo_view.Observation) for s in (state.turn, state.partner))
    assert (
        (own.gain.argmax(), own.loss.argmax())
        == (other.loss.argmax(), other.gain.argmax())
        == (state.taken, state.given)
    )
    assert (own.sums[2], own.sums[3]) == (other.sums[3], other.sums[2]) == pytest.approx((1 / 11, 0))
    assert other.seats[0].cards == pytest.approx(state.zoos[state.partner].cards / 3)


def test_zoo_shows_the_next_squares():
    position = new_game("zoo", seed=0)
    position.play("route asia cw")
    view = fields_of(position.observation(), zoo_view.Observation)
    assert (view.next_price[:5] * 16).tolist() == [1, 2, 5, 0, 1]
    assert view.next_city.nonzero()[0].tolist() == [3, 7, 11, 15]
    assert (view.next_wanted[9], view.next_affordable[9]) == (1, 0)  # a tiger
    assert (view.rest_of_trip[SPECIES_NAMES.index("tiger")], view.rest_of_trip[SPECIES_NAMES.index("lion")]) == (1, 0)


def test_the_text_shows_the_board():
    assert "3 >" in str(new_game("okavango"))
    assert "player 1 (zebras, C to c): h9 i8 i9" in str(new_game("okavango"))
    position = new_game("zoo")
    position.play("route asia cw")
    assert "at Praha; ahead: lynx, moose, bear, Oslo" in str(position)
