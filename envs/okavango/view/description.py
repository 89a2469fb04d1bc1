"""A position of Okavango in words, with all that an observation holds."""

from collections.abc import Iterable

from zoogym.envs.core.text import counted
from zoogym.envs.descriptions import listed, seat_heading
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES, face_name
from zoogym.envs.okavango.observation import Observation, observe
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.rules import merit
from zoogym.envs.okavango.state import INSERT, MOVE, PLACE, Board, State
from zoogym.envs.okavango.view.short_rules import RIVER_COURSES, river_title
from zoogym.envs.views import Options
from zoogym.runtime.intrinsics.bits import members
from zoogym.runtime.rows import fields_of, new_row

BOARD = fields_of(new_row(Board), Board)


def _squares(corner: int, squares: int) -> list[str]:
    """The names of a set in that corner's frame."""
    return sorted(SQUARE_NAMES[corner][square] for square in members(squares))


def _options_line(state: State) -> str:
    homes = "safe" if state.safe_homes else "not safe"
    return (
        f"Each player has {state.pawns_each} cubs, of which {state.pawns_to_win} must arrive, "
        f"and draws {counted(state.draws, 'tile')} a turn. "
        f"The game has {counted(state.crocodile_tiles, 'crocodile')}, and goal squares are {homes}."
    )


def _seat_line(state: State, seat: int) -> str:
    corner = int(state.corner[seat])
    cubs = int(state.pawns[corner])
    facts = [f"cubs on {listed(_squares(corner, cubs))}"] if cubs else []
    if waiting := state.pawns_each - cubs.bit_count():
        facts.append(f"{counted(waiting, 'cub')} off the board")
    facts += [
        f"goal {listed(_squares(corner, board.GOALS))}",
        f"{(cubs & board.GOALS).bit_count()} arrived",
        f"{counted(-merit(state, BOARD, seat), 'square')} to go in all",
    ]
    return f"{seat_heading(state, seat)}: {'; '.join(facts)}."


def _river_line(state: State, river: int) -> str:
    tiles = [
        f"{SQUARE_NAMES[0][square]} {face_name(int(face_at(state, square)), square // 8)}"
        for square in RIVER_COURSES[river]
        if state.tiles >> square & 1
    ]
    return f"Tiles in the river {river_title(river)}: {listed(tiles)}."


def _tiles(counts: Iterable[int]) -> str:
    return listed(f"{count} {kind}" for kind, count in zip(board.TILE_NAMES, counts, strict=True) if count)


def _threatened_squares(state: State) -> list[str]:
    """A seat observes the shared squares and its own."""
    view = fields_of(new_row(Observation), Observation)
    names = set()
    for seat in range(state.players):
        observe(state, BOARD, seat, view)
        names |= {SQUARE_NAMES[state.corner[seat]][square] for square in view.threatened.nonzero()[0]}
    return sorted(names)


def _hand(state: State) -> list[str]:
    kinds = [board.TILE_NAMES[kind] for kind in members(state.drawn)]
    return kinds * state.hand_size if len(kinds) == 1 else kinds


def situation(state: State, options: Options) -> list[str]:
    lines = [
        _options_line(state),
        *(_seat_line(state, seat) for seat in range(state.players)),
        *(_river_line(state, river) for river in range(board.CORNERS)),
    ]
    if state.crocodiles:
        lines.append(f"Crocodiles threaten {listed(_threatened_squares(state))}.")
    lines.append(f"The pile has {counted(state.pile_size, 'tile')}: {_tiles(state.pile)}.")
    lines.append(f"Discards: {_tiles(state.discards)}.")
    turn = f"The last turn was player {state.turn}'s." if state.ending else f"It is player {state.turn}'s turn."
    if state.drawn:
        turn += f" Drawn: {listed(_hand(state))}."
    if state.moved:
        turn += f" Cubs that have moved in it stand on {listed(_squares(state.corner[state.turn], state.moved))}."
    return [*lines, turn]


def question(state: State, options: Options) -> str:
    if state.phase == PLACE:
        return "Put a cub that is off the board on a free start square."
    if state.phase == INSERT:
        tile = "the drawn tile" if state.hand_size == 1 else "one of the drawn tiles"
        return f"Insert {tile}: name the river, and how the tile lies."
    if state.phase == MOVE:
        return "Move a cub from one square to another, or end your turn."
    return f"Player {state.turn} is about to draw a tile."
