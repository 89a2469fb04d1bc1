"""Okavango's happenings in plain language."""

from zoogym.envs.happenings import Happening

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


def sentence(happening: Happening) -> str:
    who = f"player {happening.seat}"
    if happening.event == "end":
        if happening.detail == "no move":
            return f"{who} cannot move" if happening.forced else f"{who} chooses not to move"
        return f"{who} has no move left" if happening.forced else f"{who} ends its turn"
    return SENTENCES[happening.event].format(
        who=who,
        tile=TILE_WORDS.get(happening.item),
        face="" if happening.item in ("water", "crocodile", "cross") else f" ({happening.detail})",
        arrival=": it reaches its mother" if happening.detail == "goal" else "",
        origin=happening.origin,
        square=happening.square,
    )
