"""Okavango's events in plain language."""

from zoogym.envs.okavango.view.teaching.words import TILE_WORDS, face_words
from zoogym.envs.records.events import Event

SENTENCES = {
    "draw": "{who} draws {tile}",
    "insert": "{who} pushes {face} into the {origin} river",
    "carried": "{who}'s cub drifts to {square}",
    "swept": "{who}'s cub is swept off the board at {square}",
    "bitten": "a crocodile bites {who}'s cub on {square}",
    "place": "{who} puts a cub on its start square {square}",
    "move": "{who} moves a cub from {origin} to {square}{arrival}",
}


def sentence(event: Event) -> str:
    who = f"player {event.seat}"
    if event.event == "end":
        if event.detail == "no move":
            return f"{who} cannot move" if event.forced else f"{who} chooses not to move"
        return f"{who} has no move left" if event.forced else f"{who} ends its turn"
    return SENTENCES[event.event].format(
        who=who,
        tile=TILE_WORDS.get(event.item),
        face=event.event == "insert" and face_words(event.detail),
        arrival=": it reaches its mother" if event.detail == "goal" else "",
        origin=event.origin,
        square=event.square,
    )
