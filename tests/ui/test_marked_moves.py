"""Hints on the board hide neither the picture nor each other."""

import functools
import itertools

import numpy as np
import pytest
from PIL import ImageColor

from tests.support import SMALL_BOARD, played
from zoogym.envs.okavango.view.artwork import CELL, board, centre
from zoogym.envs.okavango.view.drawing import POINT_NAMED
from zoogym.envs.render.marks import INK, PAPER, WHITE, WIDTH, Shape
from zoogym.envs.render.raster import rasterise
from zoogym.envs.zoo.moves import MOVE_NAMES
from zoogym.envs.zoo.view.artwork import CONTINENTS
from zoogym.ui import Replay
from zoogym.ui.okavango.controls import controls
from zoogym.ui.session.session import HINTS
from zoogym.ui.web.drawings import marked_moves

GROUND = [ImageColor.getrgb(colour) for colour in (PAPER, *(fill for fill, _ in CONTINENTS.values()))]


@functools.cache
def picture_of(game):
    return rasterise(Replay(game).drawing(-1), WIDTH)


def pixels_under(shape):
    return rasterise([(), (shape._replace(fill="#000000", line=""),)], WIDTH)[..., 0] == 0


def badges_among(marks):
    return [mark for mark in marks if isinstance(mark, Shape) and (mark.line, mark.width) == (INK, 1)]


def assert_hides_nothing(game, moves, text):
    marks = marked_moves(game, [((move,), text, 0.0) for move in moves])
    badges = list(map(pixels_under, badges_among(marks)))
    assert len(badges) == len(moves)
    assert all(badge.sum() > 1000 for badge in badges)
    assert not any((first & second).any() for first, second in itertools.combinations(badges, 2))
    hidden = picture_of(game)[np.any(badges, axis=0)]
    assert set(map(tuple, hidden.tolist())) <= set(GROUND)


def game_where(verb, name, moves, **options):
    games = (played(name, count, **options) for count in itertools.count(moves))
    return next(game for game in games if game.legal_moves()[0].startswith(verb))


@pytest.fixture(scope="module")
def at_a_push():
    return game_where("insert", "okavango", 30)


@pytest.mark.parametrize("text", ["88.8%", "played"])
@pytest.mark.parametrize("river", ["north", "east", "south", "west"])
def test_a_rivers_best_insertion_stands_by_its_entry_and_clear_of_its_button(at_a_push, river, text):
    game = at_a_push
    move = next(move for move in game.legal_moves() if river in move)
    assert_hides_nothing(game, [move], text)
    marks = marked_moves(game, [((move,), text, 0.0)] * HINTS)
    (badge,) = badges_among(marks)
    (entry,) = (choice.spot for face in controls(game).choices for choice in face.children if choice.move == move)
    distances = np.linalg.norm(np.argwhere(pixels_under(badge))[:, ::-1] - entry[:2], axis=1)
    assert entry[2] < distances.min() < 1.5 * CELL


@pytest.mark.parametrize("move", ["move b2 b1", "move b2 a2", "move d8 d9", "move d2 d1", "move b5 a5", "place i9"])
def test_a_move_to_a_start_or_goal_leaves_its_word(move):
    x, y = map(int, centre(POINT_NAMED[move.split()[-1]]))
    plain, marks = [board((0, 2))], marked_moves(played("okavango", 0), [((move,), "88.8%", 0.0)])
    changed = (rasterise([*plain, marks], WIDTH) != rasterise(plain, WIDTH)).any(axis=2)
    assert changed[y - 10 : y + 5, x - 30 : x + 30].mean() > 0.9
    assert not changed[y + 17 : y + 30, x - 19 : x + 19].any()


@pytest.mark.parametrize("starts", [["e6"], ["e4"], ["e6", "e4", "d5"], ["d5", "e4", "e6"]])
def test_moves_to_one_square_hide_neither_each_other_nor_a_lone_arrows_head(starts):
    marks = marked_moves(played("okavango", 0), [((f"move {start} e5",), "88.8%", 0.0) for start in starts])
    arrows = [mark for mark in marks if isinstance(mark, Shape) and mark.line == WHITE and mark.fill]
    shapes = badges_among(marks) + arrows * (len(starts) == 1)
    assert len(shapes) == 3
    assert np.sum(list(map(pixels_under, shapes)), axis=0).max() == 1


@pytest.mark.parametrize("options", [{"players": 6}, {"players": 2, "board": SMALL_BOARD}])
def test_zoos_moves_stand_clear_of_names_squares_and_pawns(options):
    game = game_where("route", "zoo", 150, **options)
    for first in ("route north_america+", "route africa", "route", "route world"):
        assert_hides_nothing(game, [move for move in MOVE_NAMES if move.startswith(first)][:HINTS], "88.8%")
