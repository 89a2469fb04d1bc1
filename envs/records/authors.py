"""Who made each move. A record names each seat, and says `by` whom a move was made where that was someone else."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.options import plain_word
from zoogym.envs.records.first_line import HUMAN, YOU, people_in
from zoogym.runtime.errors import InputError, show

UNKNOWN = ""  # also the author of a chance event
REFUSING = "refusing"  # the board turned an offer down, for a person who takes none
Authors = tuple[str | None, ...]  # [entry of a log]. None, and any past its end: whoever has the seat


def author_named(name: Any) -> str:
    """Every person is HUMAN."""
    if name is not None and not isinstance(name, str):
        raise InputError(f"by must be an agent's name, human or null, not {show(name)}")
    return HUMAN if plain_word(name) in (HUMAN, YOU) else name or UNKNOWN


def seat_authors(notes: Mapping[str, Any], players: int) -> list[str]:
    """[seat]: who has it."""
    names = notes.get("agents")
    if isinstance(names, list | tuple) and len(names) == players:
        return [author_named(str(name)) for name in names]
    return [UNKNOWN] * players


def seats_in_doubt(notes: Mapping[str, Any]) -> list[int]:
    """Those that may have changed hands, by the traces that this left in the formats before `by`."""
    people = people_in(notes)
    if not people:
        return []
    names = list(map(plain_word, notes["agents"]))
    if "game_number" in notes:  # a contest's game, so a person sat down later
        return list(range(len(names)))
    # The board called its one person "you", and a seat that they took over "human".
    return [seat for seat in people if names[seat] == HUMAN and YOU in names]


def refusing_seats(notes: Mapping[str, Any]) -> list[Any]:
    """Those whose answers to offers may be the board's."""
    seats = notes.get(REFUSING)
    return seats if isinstance(seats, list) else []


def has_doubts(notes: Mapping[str, Any]) -> bool:
    return bool(seats_in_doubt(notes) or refusing_seats(notes))
