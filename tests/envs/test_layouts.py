"""Named views, planes, and the forms of observation on every adapter."""

import inspect

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test
from pettingzoo.test.parallel_test import sample_action

from tests.support import played
from zoogym.envs import InputError, layout_of, make_batch, new_game, okavango_v0
from zoogym.training import make_vec_env

FORMS = [(kind, dtype) for kind in ("vector", "masked", "planes") for dtype in ("float32", "uint8")]


def test_split_names_every_number_once_and_gives_views(game):
    layout = layout_of(game)
    numbers = np.arange(6 * layout.size, dtype=np.float32).reshape(2, 3, -1)
    parts, tensors = layout.split(numbers), layout.split(torch.from_numpy(numbers))
    assert np.array_equal(np.concatenate([part.reshape(2, 3, -1) for part in parts.values()], axis=-1), numbers)
    assert all(np.shares_memory(part, numbers) and np.array_equal(part, tensors[name]) for name, part in parts.items())
    name, shape = ("pawns", (4, 64)) if game == "okavango" else ("seats", (6, 40))
    assert layout.split(numbers[0, 0])[name].shape == shape
    with pytest.raises(InputError, match=r"not shape \(2, 3, 5\)"):
        layout.split(numbers[..., :5])


def test_actions_are_named_as_seat_0_plays_them(game):
    names = layout_of(game).actions
    assert len(set(names)) == len(names) == len(new_game(game).action_mask())
    for one in (one for moves in range(60) if (one := played(game, moves)).seat == 0):
        for move in one.legal_moves():
            name = names[one.action_of(move)]
            assert name in (move, move.replace("trade ", "trade +")) or name.split()[-1] == move.split()[-1]


@pytest.mark.parametrize("seat", range(4))
def test_planes_show_the_board_turned_to_the_observer(seat):
    layout, game = layout_of("okavango"), played("okavango", 400, players=4)
    game = new_game("okavango", position=game.position(), chance="manual")
    position, seen = game.position(), game.observation(seat)
    planes = dict(zip(layout.channels, np.rot90(layout.planes(seen), -seat, (1, 2)), strict=True))

    def squares(channel):
        return {f"{'abcdefghi'[column]}{row + 1}" for row, column in np.argwhere(planes[channel])}

    for further in range(4):
        assert squares(f"pawns {further}") == set(position["pawns"][(seat + further) % 4])
        way = "NESW"[(further + seat) % 4]
        assert squares(f"log {'NESW'[further]}") == {
            square for square, face in position["tiles"].items() if way in face
        }
    assert (squares("tile"), len(squares("river")), len(squares("goal"))) == (set(position["tiles"]), 32, 3)
    assert np.array_equal(layout.planes(torch.from_numpy(seen)[None, None])[0, 0], layout.planes(seen))


def test_an_actions_square_is_where_its_pawn_or_tile_lands():
    layout, checked = layout_of("okavango"), 0
    for game in (played("okavango", moves, players=3, crocodiles=0) for moves in range(100, 130)):
        for move in game.legal_moves():
            (row, column), after = layout.action_squares[game.action_of(move)], game.clone(chance="manual")
            after.play(move)
            planes = dict(zip(layout.channels, layout.planes(after.observation(game.seat)), strict=True))
            assert (
                row == column == -1 if move == "end" else planes["tile" if "insert" in move else "pawns 0"][row, column]
            )
            checked += 1
    assert checked > 100


def adapters(**form):
    """Each adapter's first observation and mask, and one at the end of a game."""
    settings = {"max_rounds": 2, **form}
    batch = make_batch("okavango", 2, seed=0, **settings)
    step = batch.reset()
    yield step.observation
    yield batch.observe(1)
    while not step.truncated.any():
        step = batch.step(step.action_mask.argmax(axis=1))
    yield step.final_observation
    env = okavango_v0.env(**settings)
    env.reset(seed=0)
    yield env.observe("player_1")
    yield env.last()[0]
    yield okavango_v0.parallel_env(**settings).reset(seed=0)[0]["player_0"]
    yield gymnasium.make("zoogym/Okavango-v0", **settings).reset(seed=0)[0]
    envs = gymnasium.make_vec("zoogym/Okavango-v0", 2, autoreset_mode="SameStep", **settings)
    seen, info = envs.reset(seed=0)
    assert seen in envs.observation_space
    while "final_obs" not in info:
        seen, *_, info = envs.step(info["action_mask"].argmax(axis=1))
    yield from (seen, info["final_obs"][info["_final_obs"]][0])
    if settings.get("dtype") == "uint8":  # which SB3 would misread
        return
    native, dones = make_vec_env("okavango", 2, seed=0, **settings), [False]
    yield native.reset()
    while not dones[0]:
        _, _, dones, infos = native.step(native.action_masks().argmax(axis=1))
    assert infos[0]["terminal_observation"] in native.observation_space
    yield infos[0]["terminal_observation"]


@pytest.mark.parametrize(("kind", "dtype"), FORMS)
def test_every_adapter_gives_every_form(kind, dtype):
    vectors = list(adapters(observation="vector"))[: -2 if dtype == "uint8" else None]
    for vector, found in zip(vectors, adapters(observation=kind, dtype=dtype), strict=True):
        expected = layout_of("okavango").planes(vector) if kind == "planes" else vector
        if kind == "masked":
            assert found["action_mask"].shape == (*vector.shape[:-1], 261)
            found = found["observation"]
        assert (found.dtype, found.shape) == (dtype, expected.shape)
        assert np.abs(found - expected * (255 if dtype == "uint8" else 1)).max() <= (1 if dtype == "uint8" else 0)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("kind", "dtype"), FORMS)
def test_every_form_passes_the_libraries_checks(kind, dtype):
    form = {"observation": kind, "dtype": dtype, "max_rounds": 5}
    check_env(gymnasium.make("zoogym/Okavango-v0", **form).unwrapped, skip_render_check=True)
    api_test(okavango_v0.env(**form), num_cycles=100)
    if kind == "masked" or "infos" in inspect.signature(sample_action).parameters:  # older checks ignore info's mask
        parallel_api_test(okavango_v0.parallel_env(**form), num_cycles=100)


@pytest.mark.parametrize(
    "form", [{"observation": "planes"}, {"observation": "image"}, {"dtype": "float64"}, {"dtype": None}]
)
def test_a_form_that_zoo_lacks_is_refused(form):
    with pytest.raises(InputError, match="must be one of"):
        make_batch("zoo", 1, **form)
