import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test, state_test

from tests.support import pick, random_policy
from zoogym.agents import AgentError, load_agent
from zoogym.envs import InputError, okavango_v0, zoo_v0

MODULES = {"okavango": okavango_v0, "zoo": zoo_v0}


def gym_id(game):
    return f"zoogym.envs:zoogym/{game.title()}-v0"


def episode(env, seed, agent=None):
    """The rewards of one game, and its last step."""
    _, info = env.reset(seed=seed)
    generator, rewards = np.random.default_rng(seed), []
    while True:
        position = env.unwrapped.game if agent else None
        step = env.step(position.action_of(agent.choose(position)) if agent else pick(info["action_mask"], generator))
        _, reward, terminated, truncated, info = step
        rewards.append(reward)
        if terminated or truncated:
            return rewards, step


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoo_conformance(game, players):
    options = {"players": players, "max_rounds": 20}
    api_test(MODULES[game].env(**options), num_cycles=5000)
    seed_test(lambda: MODULES[game].raw_env(**options), num_cycles=500)
    parallel_api_test(MODULES[game].parallel_env(**options), num_cycles=5000)
    parallel_seed_test(lambda: MODULES[game].parallel_env(**options))
    state_test(MODULES[game].env(**options), MODULES[game].parallel_env(**options), num_cycles=200)


@pytest.mark.parametrize("seat", ["random", 0, 1])
def test_gymnasium_conformance(game, seat):
    check_env(gymnasium.make(gym_id(game), seat=seat), skip_render_check=seat != "random")


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
def test_pettingzoo_ids(game):
    assert len(pettingzoo.make("aec", f"zoogym/{game}-v0", players=4).possible_agents) == 4


def test_spaces_are_the_same_for_every_player_count(game):
    small, large = MODULES[game].env(players=2), MODULES[game].env(players=4, max_rounds=9)
    assert small.observation_space("player_0") == large.observation_space("player_3")
    assert small.action_space("player_0") == large.action_space("player_3")


def test_every_aec_agent_collects_its_reward_and_masks_agree(game):
    env, agent, collected = MODULES[game].env(render_mode="ansi"), load_agent("greedy", game, seed=0), {}
    env.reset(seed=1)
    for name in env.agent_iter():
        observation, reward, terminated, _, info = env.last()
        assert np.array_equal(observation["action_mask"], info["action_mask"])
        assert [other for other in env.agents if env.infos[other]["action_mask"].any()] == [name] * (not terminated)
        collected[name] = collected.get(name, 0) + reward
        env.step(None if terminated else env.unwrapped.game.action_of(agent.choose(env.unwrapped.game)))
    assert [collected[name] for name in env.possible_agents] == env.unwrapped.game.rewards
    assert max(collected.values()) == 1
    assert "won by" in env.render()


@pytest.mark.parametrize("action", [None, -1, 63, 10**30, 1.5, "roll", True, [1]])
def test_a_bad_aec_action_changes_nothing(game, action):
    env = MODULES[game].env()
    env.reset(seed=0)
    before = env.last(), env.unwrapped.game.record()
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    np.testing.assert_equal((env.last(), env.unwrapped.game.record()), before)


def test_an_illegal_action_forfeits_on_request(game):
    env = gymnasium.make(gym_id(game), players=3, on_illegal="forfeit")
    steps = [env.reset() and env.step(63) for _ in range(2)]
    assert [(*step[1:4], step[4]["illegal_action"]) for step in steps] == [(-0.5, True, False, True)] * 2


def test_an_illegal_action_raises_by_default_and_one_outside_the_space_always(game):
    forfeit = {"on_illegal": "forfeit"}
    for settings, action in (({}, 63), ({}, np.int64(63)), (forfeit, 999), (forfeit, -1), (forfeit, 0.5)):
        env = gymnasium.make(gym_id(game), **settings).unwrapped
        env.reset(seed=0)
        before = env.game.record()
        with pytest.raises(InputError, match="action"):
            env.step(action)
        assert env.game.record() == before


def test_the_clock_truncates_okavango_and_terminates_zoo(game):
    env = gymnasium.make(gym_id(game), max_rounds=3)
    assert episode(env, 0)[1][2:4] == (game == "zoo", game == "okavango")
    with pytest.raises(InputError, match="the game is over"):
        env.step(0)


def test_a_losing_learner_gets_its_penalty_and_nothing_before(game):
    rewards, last = episode(gymnasium.make(gym_id(game), players=2), 0)
    assert (rewards[-1], any(rewards[:-1]), last[4]["is_success"]) == (-1, False, False)


def test_shaping_is_dense_and_adds_up_to_a_constant(game):
    agent, offsets = load_agent("greedy", game, seed=0), []
    for seed in range(3):
        env = gymnasium.make(gym_id(game), shaping=1.0, seat=0)
        rewards, _ = episode(env, seed, agent)
        assert np.count_nonzero(rewards) > len(rewards) / 3
        offsets.append(sum(rewards) - env.unwrapped.game.rewards[0])
    assert offsets == pytest.approx([offsets[0]] * 3, abs=1e-4)


def test_seats_are_random_or_fixed():
    env = gymnasium.make(gym_id("zoo")).unwrapped
    assert {env.reset(seed=seed) and env.seat for seed in range(30)} == {0, 1, 2}
    env = gymnasium.make(gym_id("zoo"), seat=2).unwrapped
    assert {env.reset(seed=seed) and env.game.seat for seed in range(5)} == {2}
    with pytest.raises(InputError, match="seat"):
        gymnasium.make(gym_id("zoo"), seat=3)


class FirstMove:
    def __init__(self):
        self.calls = 0

    def choose(self, game):
        self.calls += 1
        return game.legal_moves()[0]


class FirstMoves(FirstMove):
    def choose_batch(self, decisions):
        self.calls += 1
        return decisions.action_mask.argmax(axis=1)


def _trail(envs, steps, seed=0):
    generator, (observation, info) = np.random.default_rng(0), envs.reset(seed=seed)
    trail = []
    for _ in range(steps):
        trail.append(envs.step(pick(info["action_mask"], generator)))
        observation, *_, info = trail[-1]
        assert envs is not envs.unwrapped or envs.observation_space.contains(observation)  # a wrapper's are its own
    return trail


def test_opponents_of_every_kind_mix_and_the_batched_form_plays_the_same(game):
    trails, plain, batched = [], FirstMove(), FirstMoves()
    for own in (plain, batched):
        opponents = ["greedy", own, random_policy(game), lambda observation, mask: mask.argmax()]
        trails.append(_trail(gymnasium.make_vec(gym_id(game), 24, opponents=opponents, max_rounds=6), 40))
    np.testing.assert_equal(*trails)
    assert 0 < batched.calls < plain.calls / 2


def test_a_failing_opponent_is_named():
    envs = gymnasium.make_vec(gym_id("zoo"), 2, opponents=lambda observation, mask: 63, seat=1)
    with pytest.raises(AgentError, match=r"'<lambda>' chose action 63"):
        envs.reset(seed=0)
    with pytest.raises(InputError, match="reset"):
        envs.step([0, 0])


def test_a_seeded_reset_forgets_everything_whatever_the_threads(game):
    envs = gymnasium.make_vec(gym_id(game), 80, opponents=["random", "greedy"], max_rounds=5, shaping=1.0)
    first, other, again = _trail(envs, 40), _trail(envs, 7, seed=1), _trail(envs, 40)
    threaded = gymnasium.make_vec(
        gym_id(game), 80, opponents=["random", "greedy"], max_rounds=5, shaping=1.0, threads=2
    )
    np.testing.assert_equal(first, again)
    np.testing.assert_equal(first, _trail(threaded, 40))
    assert not np.array_equal(first[6][0], other[6][0])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_environment_restarts_as_gymnasium_would(game, mode):
    native = gymnasium.make_vec(gym_id(game), 1, autoreset_mode=mode, max_rounds=3)
    stock = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(gym_id(game), max_rounds=3)], autoreset_mode=mode)
    ours, theirs = _trail(native, 80), _trail(stock, 80)
    assert sum(step[2][0] or step[3][0] for step in ours) >= 3
    for own, other in zip(ours, theirs, strict=True):
        np.testing.assert_equal(own[:4], other[:4])
        np.testing.assert_equal(list(own[4].get("final_obs", [])), list(other[4].get("final_obs", [])))
        assert own[4].keys() == other[4].keys()


def test_without_autoreset_games_are_reset_by_mask():
    envs = gymnasium.make_vec(gym_id("zoo"), 2, autoreset_mode="Disabled")
    before = _trail(envs, 9)[-1][0]
    after, info = envs.reset(options={"reset_mask": np.array([True, False])})
    assert (np.array_equal(before[0], after[0]), np.array_equal(before[1], after[1])) == (False, True)
    assert info["action_mask"].any(axis=1).all()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_gymnasiums_statistics_are_right(mode):
    envs = gymnasium.make_vec(gym_id("zoo"), 6, autoreset_mode=mode, max_rounds=4, shaping=1.0)
    wrapped, checked = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs), 0
    generator, info = np.random.default_rng(0), wrapped.reset(seed=0)[1]
    for _ in range(100):
        _, _, ended, _, info = wrapped.step(pick(info["action_mask"], generator))
        for slot in np.flatnonzero(ended):
            report, checked = envs.games.reports[slot], checked + 1
            assert info["episode"]["l"][slot] == report["last_steps"]
            assert info["episode"]["r"][slot] == pytest.approx(report["last_returned"], abs=1e-5)
    assert checked > 12


@pytest.mark.parametrize("kind", ["sync", "vector_entry_point"])
def test_gymnasiums_statistics_count_every_step_under_same_step_autoreset(kind):
    mode = {"autoreset_mode": AutoresetMode.SAME_STEP}
    settings = {"vector_kwargs": mode} if kind == "sync" else mode
    envs = gymnasium.make_vec(gym_id("zoo"), 1, kind, max_episode_steps=3, **settings)
    wrapped = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    _trail(wrapped, 12)
    assert list(wrapped.length_queue) == [3] * 4


def test_gymnasiums_normalising_wrapper_sees_every_observation():
    plain = np.vstack([step[0] for step in _trail(gymnasium.make_vec(gym_id("zoo"), 16), 50)])
    wrapped = gymnasium.wrappers.vector.NormalizeObservation(gymnasium.make_vec(gym_id("zoo"), 16))
    first = gymnasium.make_vec(gym_id("zoo"), 16).reset(seed=0)[0]
    _trail(wrapped, 50)
    assert wrapped.obs_rms.mean == pytest.approx(np.vstack([first, plain]).mean(axis=0), abs=1e-4)
