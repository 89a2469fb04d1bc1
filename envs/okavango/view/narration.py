"""Okavango's events in plain language."""

from zoogym.envs.records.events import Event

TILE_WORDS = {
    **{"straight": "a straight log", "bend": "a bend", "cross": "a cross", "tee": "a tee"},
    **{"dead_end": "a dead end", "water": "open water", "crocodile": "a crocodile"},
}
SENTENCES = {
    "draw": "{who} draws {tile}",
    "insert": "{who} pushes {tile}{face} into the {origin} river",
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
        face="" if event.item in ("water", "crocodile", "cross") else f" ({event.detail})",
        arrival=": it reaches its mother" if event.detail == "goal" else "",
        origin=event.origin,
        square=event.square,
    )
