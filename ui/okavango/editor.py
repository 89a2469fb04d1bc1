"""Setting an Okavango position up by pointing. An edit is a few words, which change the position's description."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES
from zoogym.envs.okavango.view.artwork import tile
from zoogym.envs.okavango.view.narration import KIND_OF_FACE, TILE_WORDS, face_words
from zoogym.envs.okavango.view.position import RIVER_SQUARES
from zoogym.envs.records.setups import Position
from zoogym.runtime.errors import InputError, show
from zoogym.ui.controls import Choice, Controls, Field
from zoogym.ui.okavango.controls import spot_of

FACES = sorted(KIND_OF_FACE, key=lambda face: (board.TILE_NAMES.index(KIND_OF_FACE[face]), face))


def _on_rivers(face: str, position: Position) -> tuple[Choice, ...]:
    """A click on a cub is for the cub, so the square under it is a button."""
    seats = {square: seat for seat, cubs in enumerate(position["pawns"]) for square in cubs}
    return tuple(
        Choice(f"under player {seats[square]}'s cub on {square}", f"tile {square} {face}")
        if square in seats
        else Choice(f"on {square}", f"tile {square} {face}", spot_of(square))
        for square in RIVER_SQUARES
    )


def tools(position: Position, options: Mapping[str, Any]) -> Controls:
    choices = [
        Choice(face_words(face), children=_on_rivers(face, position), icon=tile(face), is_picture=True)
        for face in FACES
    ]
    choices.append(Choice("no tile", children=_on_rivers("none", position)))
    taken = {square for cubs in position["pawns"] for square in cubs}
    for seat, corner in enumerate(board.CORNERS_IN_PLAY[options["players"]]):
        free = [name for name in SQUARE_NAMES[corner] if name not in taken]
        free = [name for name in free if name in position["tiles"] or name not in RIVER_SQUARES]
        for cub in position["pawns"][seat]:
            targets = tuple(Choice(f"to {name}", f"cub {seat} {cub} {name}", spot_of(name)) for name in free)
            choices.append(Choice(f"player {seat}'s cub on {cub}", spot=spot_of(cub), children=targets))
    return Controls("pick a tile and the squares that it lies on; then each cub and where it stands", choices)


def fields(position: Position) -> list[Field]:
    return [
        Field(
            f"discarded: {TILE_WORDS[kind].removeprefix('a ')}", f"discards {kind}", position["discards"].get(kind, 0)
        )
        for kind in board.TILE_NAMES
    ]


def edited(position: Position, edit: list[Any]) -> Position:
    match edit:
        case ["tile", square, face]:
            tiles = position["tiles"] | {square: face}
            return position | {"tiles": {name: face for name, face in tiles.items() if face != "none"}}
        case ["cub", int(seat), origin, target]:
            pawns = [
                [target if (index, cub) == (seat, origin) else cub for cub in cubs]
                for index, cubs in enumerate(position["pawns"])
            ]
            return position | {"pawns": pawns}
        case ["discards", kind, count]:
            return position | {"discards": position["discards"] | {kind: count}}
    raise InputError(f"{show(edit)} is no edit of a position")
