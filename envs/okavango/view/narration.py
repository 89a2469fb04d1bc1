"""Okavango's events in plain language."""

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import counted
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import face_name
from zoogym.envs.okavango.state import State
from zoogym.envs.records.events import Event

TILE_WORDS = {
    "straight": "a straight log",
    "bend": "a bend",
    "cross": "a cross",
    "tee": "a tee",
    "dead_end": "a dead end",
    "water": "open water",
    "crocodile": "a crocodile",
}
SIDES = {"N": "up", "E": "right", "S": "down", "W": "left"}
# Every face by its name, with the kind of tile that has it.
KIND_OF_FACE = {face_name(face, 0): board.TILE_NAMES[kind] for face, kind in enumerate(board.TILE_OF_FACE)}
SENTENCES = {
    "draw": "{who} draws {tile}",
    "insert": "{who} pushes {face} into the {origin} river",
    "carried": "{who}'s cub drifts to {square}",
    "swept": "{who}'s cub is swept off the board at {square}",
    "bitten": "a crocodile bites {who}'s cub on {square}",
    "place": "{who} puts a cub on the start square {square}",
    "move": "{who} moves a cub from {origin} to {square}{arrival}",
}


def face_words(face: str) -> str:
    """`NE` as "a bend (up, right)"."""
    kind = KIND_OF_FACE[face]
    if kind in ("water", "crocodile", "cross"):
        return TILE_WORDS[kind]
    return f"{TILE_WORDS[kind]} ({', '.join(SIDES[side] for side in face)})"


def sentence(event: Event) -> str:
    who = f"player {event.seat}"
    if event.event == "end":
        if event.detail == "no move":
            return f"{who} cannot move" if event.forced else f"{who} chooses not to move"
        return f"{who} has no move left" if event.forced else f"{who} ends the turn"
    return SENTENCES[event.event].format(
        who=who,
        tile=TILE_WORDS.get(event.item),
        face=event.event == "insert" and face_words(event.detail),
        arrival=": it reaches its mother" if event.detail == "goal" else "",
        origin=event.origin,
        square=event.square,
    )


def outcome(ruleset: Ruleset, state: State) -> str:
    if state.winners:
        return f"{state.pawns_to_win} cubs have reached their mother"
    return f"a draw, as nobody brought {state.pawns_to_win} cubs home in {counted(state.max_rounds, 'round')}"
