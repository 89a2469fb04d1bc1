"""What is set on a game, a batch or an environment takes effect or is refused."""

import gymnasium
import numpy as np
import pytest

from tests.support import pick
from zoogym.envs import Game, InputError, make_batch, new_game, zoo_v0

ID = "zoogym.envs:zoogym/Zoo-v0"
THINGS = {
    "game": lambda: new_game("zoo"),
    "batch": lambda: make_batch("zoo", 2),
    "aec": zoo_v0.env,
    "parallel": zoo_v0.parallel_env,
    "single": lambda: gymnasium.make(ID).unwrapped,
    "vector": lambda: gymnasium.make_vec(ID, 2),
}


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *(("batch", name) for name in ("num_envs", "players", "observation_size", "num_actions", "states", "luck")),
        *((kind, "ruleset") for kind in ("game", "batch", "aec", "parallel")),
        *(("vector", name) for name in ("num_envs", "autoreset_mode")),
    ],
)
def test_what_sizes_a_kernels_memory_cannot_be_changed(kind, name):
    with pytest.raises(InputError, match=f"{name} is fixed"):
        setattr(THINGS[kind](), name, 8)


@pytest.mark.parametrize("kind", THINGS)
def test_setting_an_option_afterwards_is_refused(kind):
    with pytest.raises(InputError, match="setting max_rounds would change nothing"):
        THINGS[kind]().max_rounds = 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", THINGS)
def test_a_users_own_attribute_is_left_alone(kind):
    thing = THINGS[kind]()
    thing.my_label = "first"
    assert thing.my_label == "first"


@pytest.mark.parametrize("kind", ["aec", "parallel", "single", "vector"])
def test_an_unused_reset_option_is_named_and_a_render_mode_is_checked(kind):
    env = THINGS[kind]()
    with pytest.warns(UserWarning, match="knows no option 'colour'"):
        env.reset(options={"colour": 1})
    with pytest.raises(InputError, match="render_mode"):
        env.render_mode = "movie"
    env.render_mode = "ansi"
    assert "ZOO, round 1" in str(env.render())


def test_a_batch_can_start_and_stop_reusing_its_buffers():
    batch = make_batch("zoo", 2)
    for reuse in (True, False):
        batch.reuse_buffers = reuse
        assert np.shares_memory(batch.reset().observation, batch.reset().observation) == reuse


def test_a_game_is_not_made_of_another_games_state():
    with pytest.raises(InputError, match="no state of zoo"):
        Game(new_game("zoo").ruleset, new_game("okavango").state_bytes(), np.zeros(8, np.int64))


@pytest.mark.parametrize("kind", ["single", "vector"])
def test_shaping_that_is_set_within_a_game_pays_as_if_it_had_always_been_there(kind):
    def rewards(first):
        env, generator = (
            gymnasium.make_vec(ID, 2, shaping=first)
            if kind == "vector"
            else gymnasium.make(ID, shaping=first).unwrapped,
            np.random.default_rng(0),
        )
        env.reset(seed=0)
        for _ in range(20):
            env.step(pick(env.action_masks(), generator))
        env.shaping = 2.0
        return np.array([env.step(pick(env.action_masks(), generator))[1] for _ in range(20)])

    assert rewards(0.0).any()
    assert np.array_equal(rewards(0.0), rewards(2.0))


def _dice(game):
    while len(rolls := [line["chance"] for line in game.record() if "dice" in line.get("chance", "")]) < 12:
        game.play(game.legal_moves()[0])
    return tuple(rolls[:12])


def test_a_copy_of_an_environments_game_has_a_future_of_its_own():
    def futures(seed):
        env = gymnasium.make(ID, seat=0, opponents=lambda observation, mask: mask.argmax()).unwrapped
        env.reset(seed=seed)
        copies = [_dice(env.game), _dice(env.game)]
        for _ in range(60):
            env.step(env.action_masks().argmax())
        return [*copies, _dice(env.game)]

    assert futures(0) == futures(0)
    assert len({*futures(0), *futures(1)}) == 6


def test_a_generator_that_is_set_seeds_the_games():
    def start(seed):
        env = gymnasium.make("zoogym/Okavango-v0", seat=1).unwrapped
        env.np_random = np.random.default_rng(seed)
        return b"".join(env.reset()[0].tobytes() for _ in range(5))

    assert start(1) == start(1) != start(2)


def test_playing_an_aec_environments_game_behind_its_back_is_noticed():
    env = zoo_v0.env()
    env.reset(seed=0)
    env.game.play("route asia cw")
    with pytest.raises(InputError, match="moves go through step"):
        env.last()


@pytest.mark.parametrize("notes", [{"agents": ["one"]}, {"game": "chess"}, {"model": object()}])
def test_a_record_that_could_not_be_read_again_is_not_written(notes, tmp_path):
    game = new_game("zoo")
    game.notes = notes
    with pytest.raises(InputError):
        game.save(tmp_path / "game.jsonl")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", ["aec", "parallel", "single", "vector"])
@pytest.mark.parametrize("options", [{"players": 5}, {"prices.tiger": 1000}, {"position": {}}, "easy"], ids=str)
def test_a_games_option_is_refused_at_a_reset(kind, options):
    with pytest.raises(InputError, match=r"reset\(\)"):
        THINGS[kind]().reset(options=options)


def test_what_is_set_on_the_environment_that_gymnasium_makes_reaches_it():
    env = gymnasium.make(ID)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.opponents = "expert"
    assert env.unwrapped.opponent_names[env.reset()[1]["opponents"][0]] == "expert"
    for name in ("seat", "players"):
        with pytest.raises(InputError, match=name):
            setattr(env, name, 2)
