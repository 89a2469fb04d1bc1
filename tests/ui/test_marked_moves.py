"""Hints on the board hide neither the picture nor each other."""

import itertools

import numpy as np
import pytest
from PIL import ImageColor

from tests.support import SMALL_BOARD, played
from zoogym.envs.okavango.view.artwork import centre
from zoogym.envs.okavango.view.drawing import POINT_NAMED
from zoogym.envs.pictures.marks import INK, PAPER, WIDTH, Shape
from zoogym.envs.pictures.raster import rasterise
from zoogym.envs.zoo.moves import MOVE_NAMES
from zoogym.envs.zoo.view.artwork import CONTINENTS
from zoogym.ui import Replay
from zoogym.ui.session.session import HINTS
from zoogym.ui.web.drawings import marked_moves

GROUND = [ImageColor.getrgb(colour) for colour in (PAPER, *(fill for fill, _ in CONTINENTS.values()))]


def pixels_under(shape):
    return rasterise([(), (shape._replace(fill="#000000", line=""),)], WIDTH).max(axis=2) == 0


def badges_among(marks):
    return [mark for mark in marks if isinstance(mark, Shape) and (mark.line, mark.width) == (INK, 1)]


def assert_hides_nothing(game, moves, text):
    marks = marked_moves(game, [((move,), text, 0.0) for move in moves])
    badges = list(map(pixels_under, badges_among(marks)))
    assert len(badges) == len(moves)
    assert all(badge.sum() > 1000 for badge in badges)
    assert not any((first & second).any() for first, second in itertools.combinations(badges, 2))
    hidden = rasterise(Replay(game).drawing(-1), WIDTH)[np.any(badges, axis=0)]
    assert set(map(tuple, hidden.tolist())) <= set(GROUND)


def game_where(verb, name, moves, **options):
    games = (played(name, count, **options) for count in itertools.count(moves))
    return next(game for game in games if game.legal_moves()[0].startswith(verb))


@pytest.mark.parametrize("text", ["88.8%", "played"])
@pytest.mark.parametrize("river", ["north", "east", "south", "west"])
def test_insertions_stand_clear_of_the_coordinates(river, text):
    game = game_where("insert", "okavango", 30)
    assert_hides_nothing(game, [next(move for move in game.legal_moves() if river in move)] * HINTS, text)


@pytest.mark.parametrize("home", ["a1", "i9", "a9", "i1"])
def test_a_move_to_a_start_or_goal_leaves_its_word(home):
    game, (x, y) = played("okavango", 0), centre(POINT_NAMED[home])
    marks = marked_moves(game, [((f"move {start} {home}",), "88.8%", 0.0) for start in ("e5", "d5")])
    badges = np.any([pixels_under(mark) for mark in badges_among(marks)], axis=0)
    assert badges[int(y) - 40 : int(y) + 10, int(x)].all()
    assert not badges[int(y) + 15 : int(y) + 40].any()


@pytest.mark.parametrize("options", [{"players": 6}, {"players": 2, "board": SMALL_BOARD}])
@pytest.mark.parametrize("first", ["route north_america+", "route africa", "route", "route world", "trade"])
def test_zoos_moves_stand_clear_of_names_squares_and_pawns(first, options):
    game = game_where("route", "zoo", 150, **options)
    moves = [move for move in MOVE_NAMES if move.startswith(first)][:HINTS]
    assert_hides_nothing(game, moves, "88.8%")
