import numpy as np
import pytest

from tests.support import Position
from zoogym.envs.core.header import CHANCE, CLOCK, WIN
from zoogym.envs.okavango.board import TILE_NAMES
from zoogym.envs.okavango.moves import SQUARE_NAMES, face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import DRAW
from zoogym.runtime.intrinsics.bits import members

RIVERS = {
    "north": [f"{column}3" for column in "abcdefghi"],
    "east": [f"g{row}" for row in range(1, 10)],
    "south": [f"{column}7" for column in "ihgfedcba"],
    "west": [f"c{row}" for row in range(9, 0, -1)],
}


class Board(Position):
    def __init__(self, tiles=None, pawns=None, **options):
        super().__init__("okavango", **options)
        state = self.state
        for name, face in (tiles or {}).items():
            square = SQUARE_NAMES[0].index(name)
            number = next(number for number in range(17) if face_name(number, square // 8) == face)
            state.tiles |= 1 << square
            state.crocodiles |= (number == 16) << square
            state.logs[:] |= [(number >> side & 1) << square for side in range(4)]
        for seat, names in (pawns or {}).items():
            corner = state.corner[seat]
            state.pawns[corner] = sum(1 << SQUARE_NAMES[corner].index(name) for name in names.split())
            state.round_number, state.phase, state.seat = 1, DRAW, CHANCE

    def tiles(self):
        squares = members(self.state.tiles)
        return {SQUARE_NAMES[0][square]: face_name(int(face_at(self.state, square)), square // 8) for square in squares}

    def pawns(self, seat):
        corner = self.state.corner[seat]
        return {SQUARE_NAMES[corner][square] for square in members(self.state.pawns[corner])}

    def idle(self):
        """An insertion far from corner A."""
        return self.do("tile water", "insert south water")

    def targets(self, square):
        return {move.split()[2] for move in self.moves() if move.startswith(f"move {square}")}


def full(river, face):
    return dict.fromkeys(RIVERS[river], face)


@pytest.mark.parametrize(
    ("players", "corners"), [(2, ["a1", "i9"]), (3, ["a1", "i9", "a9"]), (4, ["a1", "i1", "i9", "a9"])]
)
def test_seats_take_their_corners(players, corners):
    board = Board(players=players)
    assert all(corner in board.pawns(seat) for seat, corner in enumerate(corners))


def test_two_pawns_are_placed_one_at_a_time_in_seat_order():
    board = Board(variant="easy")
    assert board.moves() == {"place a1", "place b1", "place a2"}
    assert board.do("place b1").moves() == {"place a1", "place a2"}
    assert board.do("place a2").moves() == {"place i9", "place h9", "place i8"}
    assert board.do("place i9", "place h9").state.seat == CHANCE


@pytest.mark.parametrize(
    ("tile", "faces"),
    [
        ("straight", "NS EW"),
        ("bend", "NE ES SW NW"),
        ("cross", "NESW"),
        ("tee", "NES ESW NSW NEW"),
        ("dead_end", "N E S W"),
        ("water", "water"),
        ("crocodile", "crocodile"),
    ],
)
def test_any_face_goes_into_any_river(tile, faces):
    assert Board().do(f"tile {tile}").moves() == {f"insert {r} {face}" for r in RIVERS for face in faces.split()}


def test_a_push_moves_the_unbroken_run_with_its_pawns():
    board = Board({"a3": "NS", "b3": "NE", "d3": "EW"}, {0: "b3 d3 a1"}).do("tile cross", "insert north NESW")
    assert board.tiles() == {"a3": "NESW", "b3": "NS", "c3": "NE", "d3": "EW"}
    assert board.pawns(0) == {"c3", "d3", "a1"}


def test_a_tile_pushed_off_is_discarded_and_its_pawn_is_placed_by_its_owner():
    board = Board(full("north", "EW"), {1: "i3 e5 e4"}).do("tile cross", "insert north NESW")
    assert board.state.discards.tolist() == [1, 0, 0, 0, 0, 0, 0]
    assert (board.state.seat, board.moves()) == (1, {"place i9", "place h9", "place i8"})
    assert board.do("place h9").state.seat == 0


def test_the_tile_that_is_not_inserted_is_discarded():
    board = Board(draw=2).do("tile water", "tile cross")
    assert {move.split()[2] for move in board.moves()} == {"water", "NESW"}
    assert board.do("insert east NESW").state.discards[TILE_NAMES.index("water")] == 1


def test_the_discards_become_the_pile_when_a_tile_must_be_drawn_from_an_empty_one():
    board = Board(draw=2)
    board.state.pile[:], board.state.pile_size, board.state.discards[1] = [1, 0, 0, 0, 0, 0, 0], 1, 3
    assert set(board.outcomes()) == {"tile straight"}
    assert set(board.do("tile straight").outcomes()) == {"tile bend"}
    assert (board.state.pile_size, board.state.discards.sum()) == (3, 0)


def test_a_crocodile_strikes_all_eight_squares_around_it():
    board = Board({"e3": "crocodile"}, {0: "d2 f4 e5", 1: "e4 d5 i9"}).idle()
    assert (board.pawns(0), board.pawns(1)) == ({"e5"}, {"d5", "i9"})
    assert board.do("place a1", "place b1").state.seat == 1


def test_placing_begins_with_the_seat_whose_turn_it_is():
    board = Board({"e3": "crocodile"}, {0: "d2 e5 e6", 1: "e4 d5 d6"})
    board.state.turn = 1
    assert board.idle().state.seat == 1
    assert board.do("place i9").state.seat == 0


@pytest.mark.parametrize(("safe", "left"), [(True, {"d9", "a1", "e5"}), (False, {"a1", "e5"})])
def test_a_goal_square_protects_only_with_safe_homes(safe, left):
    board = Board(pawns={0: "d9 a1 e5"}, safe_homes=safe).do("tile crocodile", "insert west crocodile")
    assert board.pawns(0) == left


def test_a_threatened_start_square_is_kept_placed_on_and_left_but_not_moved_onto():
    assert Board({"c1": "crocodile"}, {0: "b1 e5 e6"}, safe_homes=False).idle().targets("b1") == {"a1"}
    assert Board({"c1": "crocodile"}, {0: "a1 e5 e6"}, safe_homes=False).idle().targets("a1") == {"a2"}
    assert "place b1" in Board({"c1": "crocodile"}, {0: "b2 e5 e6"}, safe_homes=False).idle().moves()


def test_a_pawn_that_was_put_back_may_move():
    assert Board({"e3": "crocodile"}, {0: "d2 e5 e6"}).idle().do("place b1").targets("b1") == {"a1", "b2"}


def test_a_run_stops_on_any_log_or_the_first_island_square():
    board = Board({"b3": "NES", "c3": "EW", "d3": "SW"}, {0: "b2 a1 e6"}).idle()
    assert board.targets("b2") == {"a2", "b1", "b3", "c3", "d3", "b4", "d4"}


def test_both_logs_must_reach_the_side_between_them():
    assert Board({"b3": "NE", "c3": "NS"}, {0: "b2 a2 b1"}).idle().targets("b2") == {"b3"}


def test_a_step_and_a_run_are_not_combined():
    assert Board({"b3": "NS"}, {0: "b1 a1 e6"}).idle().targets("b1") == {"b2"}


@pytest.mark.parametrize("obstacle", ["pawn", "crocodile"])
def test_a_run_passes_neither_a_pawn_nor_a_crocodile(obstacle):
    tiles = {"b3": "NE", "c3": "EW", "d3": "EW", "e3": "EW", "f3": "EW"}
    tiles |= {"g2": "crocodile"} if obstacle == "crocodile" else {}
    board = Board(tiles, {0: "b2 a2 b1", 1: "f3 i9 h9" if obstacle == "pawn" else "i8 i9 h9"}).idle()
    assert board.targets("b2") == {"b3", "c3", "d3", "e3"}


def test_other_colours_homes_are_closed_even_when_nobody_plays_them():
    assert Board(pawns={0: "b4 h2 e2"}).idle().moves() == {"end", "move b4 b5", "move e2 d2", "move e2 f2"}


def test_a_pawn_on_a_goal_square_only_steps_to_another():
    assert Board({"c9": "EW"}, {0: "d9 a1 a2"}).idle().targets("d9") == {"e9"}


def test_each_pawn_moves_once_and_the_turn_then_ends_by_itself():
    board = Board().idle().do("move b1 b2")
    assert board.moves() == {"end", "move a1 b1"}
    assert board.do("move a1 b1", "move a2 a1").state.turn == 1


@pytest.mark.parametrize(
    ("variant", "pawns", "wins"),
    [("easy", "d9 e8", True), ("medium", "d9 e8 a1", True), ("hard", "d9 e8 a1", False), ("hard", "d9 e8 f9", True)],
)
def test_enough_pawns_on_the_goal_win_at_once(variant, pawns, wins):
    state = (
        Board(pawns={0: pawns, 1: "h9 i8" + " i9" * (variant != "easy")}, variant=variant).idle().do("move e8 e9").state
    )
    assert (state.ending, state.winners) == ((WIN, 1) if wins else (0, 0))


def test_the_clock_ends_the_game_with_no_winner():
    state = Board(max_rounds=1).idle().do("end", "tile cross", "insert north NESW", "end").state
    assert (state.ending, state.winners) == (CLOCK, 0)


# The kernel's bit tricks, against the rules worked out square by square.
SIDES = {"N": (0, -1, "S"), "E": (1, 0, "W"), "S": (0, 1, "N"), "W": (-1, 0, "E")}
WATER = {square for river in RIVERS.values() for square in river}
HOMES = [set(names[57:]) for names in SQUARE_NAMES]


def _beside(square, across, down):
    return chr(ord(square[0]) + across) + str(int(square[1]) + down)


def _plain_push(tiles, river, face):
    course, tiles = RIVERS[river], dict(tiles)
    for square in course:
        face, tiles[square] = tiles.get(square), face
        if face is None:
            break
    return tiles


def _plain_targets(board, start):
    tiles, corner = board.tiles(), board.state.corner[board.state.seat]
    near = {
        _beside(s, x, y) for s, face in tiles.items() if face == "crocodile" for x in (-1, 0, 1) for y in (-1, 0, 1)
    }
    closed = near - (HOMES[corner] if board.state.safe_homes else set())
    closed |= {square for seat in range(board.state.players) for square in board.pawns(seat)}
    ground, goals = set(SQUARE_NAMES[corner]) - closed, set(SQUARE_NAMES[corner][60:])

    def reaches(square, side):
        return square not in WATER or side in tiles.get(square, "")

    found, waiting = set(), [start]
    while waiting:
        square = waiting.pop()
        for side, (across, down, facing) in SIDES.items():
            onto = _beside(square, across, down)
            if onto in ground - found and reaches(square, side) and reaches(onto, facing):
                found.add(onto)
                waiting += [onto] * (onto in WATER)
    return found & goals if start in goals else found


@pytest.mark.parametrize("seed", range(4))
def test_pushes_and_moves_agree_with_a_plain_reading_of_the_rules(seed):
    generator, compared = np.random.default_rng(seed), 0
    board = Board(players=4, safe_homes=seed % 2 == 0, crocodiles=min(seed, 2))
    while compared < 200 and not board.state.ending:
        name = generator.choice(sorted(board.outcomes() if board.state.seat == CHANCE else board.moves() - {"end"}))
        if name.startswith("move"):
            assert board.targets(name.split()[1]) == _plain_targets(board, name.split()[1])
            compared += 1
        expected = _plain_push(board.tiles(), *name.split()[1:]) if name.startswith("insert") else board.tiles()
        assert board.do(name).tiles() == expected
    assert compared == 200
