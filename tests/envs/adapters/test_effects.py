"""The observation "effects" in every adapter, and a user's own observation and reward."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test

from tests.support import pick, played
from zoogym.envs import InputError, Positions, layout_of, make_batch, okavango_v0, zoo_v0

IDS = {"okavango": "zoogym/Okavango-v0", "zoo": "zoogym/Zoo-v0"}
PETTINGZOO = {"okavango": okavango_v0, "zoo": zoo_v0}
VARIANTS = {"okavango": [{}, {"players": 4, "variant": "easy"}], "zoo": [{}, {"players": 5, "prices.tiger": 1000}]}


def tables_of(positions, game):
    layout = layout_of(game)
    tables = np.zeros((len(positions), len(layout.actions), len(layout.effects)), np.int8)
    rows, actions, effects = positions.effects()
    tables[rows, actions] = np.rint(effects / layout.effect_units)
    return tables


def rounds_and_seats(positions, seat):
    return np.column_stack([positions.state["round_number"], seat, np.full(len(seat), positions.players)])


def rounds_passed(before, after, seat):
    return 10.0 * (after.state["round_number"] - before.state["round_number"])


def test_there_is_one_entry_for_each_legal_action_and_none_for_chance_or_the_end(game):
    batch = make_batch(game, 16, seed=0, max_rounds=2)
    batch.reset()
    for _ in range(12):
        positions = batch.positions().children()[0]
        rows, actions, effects = positions.effects()
        np.testing.assert_array_equal((rows, actions), positions.action_mask().nonzero())
        assert (effects.shape, effects.dtype) == ((len(rows), len(layout_of(game).effects)), np.float32)
        batch.step(batch.sample_actions())
    assert [len(part) for part in positions[:0].effects()] == [0, 0, 0]


def test_effects_do_not_depend_on_the_luck_to_come(game):
    start = Positions.of([played(game, 30)])
    envs = gymnasium.make_vec(IDS[game], 8, observation="effects", starts=start, seat=int(start.seat[0]))
    first, infos = envs.reset(seed=0)
    assert first["effects"].any()
    assert (first["effects"] == tables_of(start, game)).all()
    for _ in range(20):  # the same choices, and so only the luck can part them
        *_, infos = envs.step(infos["action_mask"].argmax(1))
    assert len(set(envs.positions().keys())) > 1


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_environment_shows_the_effects_of_each_variant(game, mode):
    envs = gymnasium.make_vec(
        IDS[game], 6, observation="effects", variants=VARIANTS[game], max_rounds=3, autoreset_mode=mode
    )
    observations, infos = envs.reset(seed=0)
    kept = []
    generator = np.random.default_rng(0)
    for _ in range(40):
        assert observations in envs.observation_space
        for variant in np.unique(envs.variant):
            rows = envs.variant == variant
            np.testing.assert_array_equal(observations["effects"][rows], tables_of(envs.positions(rows), game))
        kept.append((observations["effects"], observations["effects"].copy()))
        observations, *_, infos = envs.step(pick(infos["action_mask"], generator))
        for final in infos.get("final_obs", ()):
            assert final is None or final in envs.single_observation_space
    assert all(np.array_equal(*pair) for pair in kept)


def test_the_single_environment_and_pettingzoos_show_them_too(game):
    env = gymnasium.make(IDS[game], observation="effects", max_rounds=3)
    check_env(env.unwrapped, skip_render_check=True)
    observation, _ = env.reset(seed=0)
    np.testing.assert_array_equal(observation["effects"], tables_of(Positions.of([env.unwrapped.game]), game)[0])

    table = PETTINGZOO[game].env(observation="effects", max_rounds=3)
    table.reset(seed=0)
    for name in table.agents:
        expected = tables_of(Positions.of([table.unwrapped.game]), game)[0] * (name == table.agent_selection)
        np.testing.assert_array_equal(table.observe(name)["effects"], expected)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_checks_pass(game):
    api_test(PETTINGZOO[game].env(observation="effects", max_rounds=3), 30)
    parallel_api_test(PETTINGZOO[game].parallel_env(observation="effects", max_rounds=3), 30)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
@pytest.mark.parametrize(
    "settings", [{"observation": "effects"}, {"observation": rounds_and_seats, "reward": rounds_passed}]
)
def test_a_copy_goes_on_alike(duplicate, settings):
    envs = gymnasium.make_vec(IDS["zoo"], 4, **settings)
    actions = envs.reset(seed=0)[1]["action_mask"].argmax(1)
    twin = duplicate(envs)
    np.testing.assert_equal(twin.step(actions)[:2], envs.step(actions)[:2])


def test_an_observation_function_sees_the_learners_seat_in_every_variant(game):
    envs = gymnasium.make_vec(
        IDS[game], 8, observation=rounds_and_seats, variants=VARIANTS[game], max_rounds=2, autoreset_mode="SameStep"
    )
    observations, infos = envs.reset(seed=0)
    assert envs.single_observation_space.shape == (3,)
    generator = np.random.default_rng(0)
    finals = []
    for _ in range(30):
        for variant in np.unique(envs.variant):
            positions = envs.positions(envs.variant == variant)
            expected = rounds_and_seats(positions, positions.seat)
            np.testing.assert_array_equal(observations[envs.variant == variant], expected)
        earlier = observations
        observations, *_, infos = envs.step(pick(infos["action_mask"], generator))
        finals += [(earlier[slot], final) for slot, final in enumerate(infos.get("final_obs", ())) if final is not None]
    assert finals
    assert all(list(final) == [2, *last[1:]] for last, final in finals)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_reward_function_adds_to_the_games_own_and_never_spans_two_games(mode):
    calls = []

    def counted(before, after, seat):
        calls.append(len(seat))
        return rounds_passed(before, after, seat)

    plain, paid = (
        gymnasium.make_vec(IDS["zoo"], 8, max_rounds=4, shaping=1.0, autoreset_mode=mode, **own)
        for own in ({}, {"reward": counted})
    )
    plain.reset(seed=0)
    infos = paid.reset(seed=0)[1]
    generator = np.random.default_rng(0)
    bonuses = []
    for _ in range(60):
        actions = pick(infos["action_mask"], generator)
        _, rewards, *_, infos = paid.step(actions)
        bonuses += np.round(rewards - plain.step(actions)[1], 3).tolist()
    assert {0, 10} <= set(bonuses) <= {0, 10, 20, 30}
    assert len(calls) <= 60


def test_the_single_environment_takes_both_functions():
    env = gymnasium.make(IDS["okavango"], observation=rounds_and_seats, reward=rounds_passed, seat=1)
    observation, info = env.reset(seed=0)
    assert list(observation) == [1, 1, 2]
    total = 0
    while observation[0] < 4:
        observation, reward, *_, info = env.step(int(info["action_mask"].argmax()))
        total += reward
    assert total == 30


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observation": lambda positions, seat: seat}, "must give shape"),
        ({"observation": lambda positions, seat: None}, "array of numbers"),
        ({"observation": lambda positions, seat: np.full((len(seat), 2), np.nan)}, "NaN"),
        ({"observation": lambda positions, seat: np.zeros((len(seat), len(seat)))}, "must give shape"),
        ({"observation": rounds_and_seats, "dtype": "uint8"}, "float32"),
        ({"reward": 1.0}, "must be a function"),
        ({"reward": lambda before, after, seat: 1.0}, "must give shape"),
    ],
)
def test_a_function_that_gives_the_wrong_thing_is_refused(settings, message):
    def first_step():
        envs = gymnasium.make_vec(IDS["zoo"], 4, **settings)
        envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(1))

    with pytest.raises(InputError, match=message):
        first_step()


def test_decisions_counts_those_of_every_seat(game):
    asked = []

    class First:
        def choose_batch(self, decisions):
            asked.append(len(decisions.action_mask))
            return decisions.action_mask.argmax(1)

    envs = gymnasium.make_vec(IDS[game], 4, opponents=First())
    asked.clear()
    infos = envs.reset(seed=0)[1]
    for _ in range(10):
        *_, infos = envs.step(infos["action_mask"].argmax(1))
    assert envs.decisions == 40 + sum(asked) > 40


def test_a_batch_shows_effects_to_the_deciding_seat_alone(game):
    batch = make_batch(game, 16, seed=0, observation="effects", max_rounds=2)
    step = batch.reset()
    for _ in range(20):
        expected = tables_of(batch.positions(), game)
        np.testing.assert_array_equal(step.observation["effects"], expected)
        np.testing.assert_array_equal(batch.observe(0)["effects"], expected * (step.seat == 0)[:, None, None])
        step = batch.step(batch.sample_actions())
