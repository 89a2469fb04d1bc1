"""Pictures and render modes."""

import copy
import gzip
import itertools
import json
import math
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import render_test
from PIL import Image

from tests.support import DATA
from zoogym.benchmarks.analysis import Replay
from zoogym.envs import InputError, load_game, new_game, okavango_v0, zoo_v0
from zoogym.envs.game import history_of
from zoogym.envs.render import window
from zoogym.envs.render.lettering import text_width
from zoogym.envs.render.marks import HEIGHT, WIDTH, Text
from zoogym.envs.render.scene import draw_game
from zoogym.envs.zoo.board import default_board, route_squares
from zoogym.envs.zoo.components import CIRCUITS, ROUTE_COUNT, SPECIES_NAMES
from zoogym.envs.zoo.view.artwork import PAWN_RADIUS, board_art
from zoogym.envs.zoo.view.drawing import pawn_places
from zoogym.envs.zoo.view.geometry import PRAHA, PRAHA_RADIUS, Geometry

RECORDS = DATA / "records"


def drawing_of(game):
    return draw_game(history_of(game), game.state_bytes())


def texts_of(picture):
    return [mark for layer in picture for mark in layer if isinstance(mark, Text)]


def separate_circuits(length):
    squares = {f"s{index}": (*SPECIES_NAMES, "city Brno")[index % 21] for index in range(5 * length + 21)}
    circuits = {name: list(squares)[length * index :][:length] for index, name in enumerate(CIRCUITS)}
    return {"world": list(squares)[-30:], "circuits": circuits, "squares": squares}


def reordered_default():
    board = copy.deepcopy(default_board())
    circuits = board["circuits"]
    circuits["africa"], circuits["australia"] = circuits["australia"][::-1], circuits["africa"]
    return board


BOARDS = {
    "default": default_board(),
    "reordered": reordered_default(),
    "small": json.loads(gzip.decompress((RECORDS / "zoo-small-board.jsonl.gz").read_bytes()).splitlines()[0])[
        "options"
    ]["board"],
    "one square a circuit": separate_circuits(1),
    "separate": separate_circuits(22),
    "largest": separate_circuits(500),
}


@pytest.mark.parametrize("module", [okavango_v0, zoo_v0])
def test_pettingzoo_render_test(module, monkeypatch):
    monkeypatch.setattr(window, "can_show", lambda: False)  # so that no window opens where there is a screen
    assert module.env().metadata["render_modes"] == ["ansi", "human", "rgb_array"]
    render_test(module.env)


def test_stepping_imports_no_drawing_and_human_mode_prints_without_a_screen(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    if sys.platform != "linux":
        monkeypatch.setenv("MPLBACKEND", "agg")
    script = """
import sys
from zoogym.envs import make_batch, zoo_v0
batch = make_batch("zoo", 8)
batch.reset(), batch.step(batch.sample_actions())
env = zoo_v0.env(render_mode="rgb_array")
env.reset(), env.step(0)
print([name for name in sys.modules if "matplotlib" in name or "fontTools" in name])
zoo_v0.env(render_mode="human").reset()
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.splitlines()[:2] == ["[]", "ZOO, round 1: player 0 decides"]


def test_human_mode_keeps_one_window_with_the_latest_picture(monkeypatch):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    monkeypatch.setattr(window, "can_show", lambda: True)
    monkeypatch.setattr(pyplot, "show", lambda block: None)
    env = okavango_v0.env(render_mode="human")
    env.reset(seed=1)
    env.step(env.game.action_of(env.game.legal_moves()[0]))
    assert pyplot.get_figlabels() == [window.WINDOW]
    assert (pyplot.figure(window.WINDOW).axes[0].images[0].get_array() == env.game.picture()).all()
    env.close()
    assert pyplot.get_figlabels() == []


@pytest.mark.parametrize("name", ["Okavango", "Zoo"])
def test_record_video(name, tmp_path):
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.make(f"zoogym.envs:zoogym/{name}-v0", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, tmp_path / "videos")
    _, info = env.reset(seed=0)
    for _ in range(3):
        *_, info = env.step(info["action_mask"].argmax())
    last = env.unwrapped.render()
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with moviepy.VideoFileClip(video) as clip:
        frames = list(clip.iter_frames())
    assert len(frames) == 4
    assert np.abs(frames[-1].astype(int) - last).mean() < 4


def test_a_vector_environment_is_drawn_with_its_last_move_if_it_keeps_histories():
    envs = gymnasium.make_vec("zoogym.envs:zoogym/Okavango-v0", num_envs=2, render_mode="rgb_array")
    _, info = envs.reset(seed=0)
    envs.step(info["action_mask"].argmax(axis=1))
    first, second = envs.render()
    assert first.shape == (750, 1080, 3)
    assert (first != second).any()
    assert [text for text in texts_of(drawing_of(envs.games.seated.game(0))) if "draws" in text.text]
    unlogged = gymnasium.make_vec("zoogym/Okavango-v0", num_envs=2)
    unlogged.reset(seed=0)
    assert unlogged.envs[0].game.picture().shape == first.shape


@pytest.mark.parametrize("name", ["okavango-4-hard", "zoo-6"])
def test_every_output_shows_the_same_drawing(name, tmp_path):
    game = load_game(RECORDS / f"{name}.jsonl.gz")
    replay, before = Replay(game), game.state_bytes()
    assert replay.naming.picture(drawing_of(game)) == replay.drawing(len(replay.steps) - 1)
    (tmp_path / "game.png").write_bytes(game._repr_png_())
    assert (np.array(Image.open(tmp_path / "game.png")) == game.picture()).all()
    replay.to_gif(tmp_path / "game.gif", frames=3, width=540)
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 3
        gif.seek(2)
        assert np.abs(np.array(gif.convert("RGB"), int) - game.picture(540)).mean() < 3
    assert (game.state_bytes() == before).all()


@pytest.mark.parametrize("path", sorted(RECORDS.iterdir()), ids=lambda path: path.name)
def test_no_text_overlaps_another_or_leaves_the_picture(path):
    game = load_game(path)
    game.notes["agents"] = ["a name that is far too long for any panel " * 3] * game.players
    replay = Replay(game)
    for step in {*range(0, len(replay.steps), 47), len(replay.steps) - 1}:
        texts = texts_of(replay.drawing(step))
        left, top, right, bottom = np.array(
            [
                (x, y - 0.75 * size, x + text_width(text, size, bold), y + 0.2 * size)
                for text, x, y, size, _, bold in texts
                if text
            ]
        ).T
        assert min(left.min(), top.min(), WIDTH - right.max(), HEIGHT - bottom.max()) >= 0
        overlaps = (left[:, None] < right) & (left < right[:, None]) & (top[:, None] < bottom) & (top < bottom[:, None])
        shown = [text.text for text in texts if text.text]
        # A cub covers the word on its start or goal square.
        pairs = [(shown[first], shown[second]) for first, second in np.argwhere(np.triu(overlaps, 1))]
        assert not [pair for pair in pairs if pair[0] not in ("start", "goal")]
        assert not [text for text in shown if text.endswith("…") and not text.startswith("a name")]


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_any_board_is_laid_out_with_every_route_on_its_own_squares(board):
    geometry = Geometry(board)
    for route in range(ROUTE_COUNT):
        assert [geometry.squares.get(point) for point in geometry.route_points(route)] == route_squares(board, route)
    assert min(math.dist(point, PRAHA) for point in geometry.squares) > PRAHA_RADIUS + geometry.radius
    assert geometry.radius > (12 if len(board["squares"]) < 150 else 0.5)
    assert new_game("zoo", board=board).picture(360).shape == (250, 360, 3)


@pytest.mark.parametrize("name", ["default", "reordered"])
def test_shared_squares_are_drawn_once_and_every_city_is_named(name):
    assert sorted(Geometry(BOARDS[name]).squares.values()) == sorted(BOARDS[name]["squares"])
    cities = {content[5:] for content in BOARDS[name]["squares"].values() if content.startswith("city ")}
    assert cities <= {text.text for text in texts_of(drawing_of(new_game("zoo", board=BOARDS[name])))}


def test_six_pawns_on_any_square_hide_nothing():
    game = new_game("zoo", players=6)
    art, state = board_art(game.options), game.state
    for route in range(0, 2 * len(CIRCUITS), 2):
        for position, square in enumerate(art.geometry.route_points(route)):
            state.zoos["route"], state.zoos["position"] = route, position
            squares, spots = zip(*pawn_places(art, state), strict=True)
            assert set(squares) == {square}
            assert min(itertools.starmap(math.dist, itertools.combinations(spots, 2))) > 2 * PAWN_RADIUS
            nearest = min(math.dist(spot, point) for spot in spots for point in art.geometry.squares)
            assert nearest > PAWN_RADIUS + art.geometry.radius


def test_odd_names_and_bad_sizes():
    game = new_game("zoo", players=2)
    game.notes["agents"] = ["$\\frac{$\n\x1b", "動物園 \U0001f993"]
    assert "$\\frac{$\\n\\x1b" in [text.text for text in texts_of(drawing_of(game))]
    assert game.picture().dtype == np.uint8
    with pytest.raises(InputError, match="width"):
        game.picture(0)
