"""Who sits where: as a command or a cell lists them, or as the game's record says."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from zoogym.agents.advice.adviser import CHAMPION
from zoogym.agents.loading.load import load_agent
from zoogym.agents.methods import name_of
from zoogym.envs.game import Game
from zoogym.envs.records.first_line import HUMAN, YOU, people_in
from zoogym.runtime.errors import InputError, show, whole_number

# As in module:attribute, but not after a Windows drive. Escapes in quoted settings are not read, so none hides one.
NAMES_CODE = re.compile(r":(?![\\/])")


class SeatPlan(NamedTuple):
    agents: list[Any]  # [seat]: what `load_agent` takes, or HUMAN
    names: list[str]  # [seat]: for the record


def is_human(agent: Any) -> bool:
    return isinstance(agent, str) and agent.strip().lower() == HUMAN


def label_of(agent: Any) -> str:
    return os.fspath(agent) if isinstance(agent, str | os.PathLike) else name_of(agent)


def seats_for(agents: Sequence[Any]) -> int:
    """A list with `human` in it names every seat. Any other leaves out the person's own."""
    return len(agents) + (not any(map(is_human, agents)))


def seating_of(game: Game, agents: Sequence[Any], own_seat: int | None) -> SeatPlan:
    """What is not asked for stays as the game's notes have it."""
    if any(map(is_human, agents)):
        return _every_seat(game, agents, own_seat)
    people = people_in(game.notes)
    if not agents and not people:
        agents = [CHAMPION] * (game.players - 1)
    elif not agents:
        agents = [_recorded(name, game) for seat, name in enumerate(game.notes["agents"]) if seat not in people]
    own_names = [game.notes["agents"][seat] for seat in people] or [YOU]
    if len(people) > 1 and (own_seat is not None or len(agents) + len(people) != game.players):
        raise InputError(
            f"in this game people have the seats {', '.join(map(str, people))}; name no agents to keep that, "
            "or every seat, with human for each person, to change it"
        )
    if len(people) <= 1 and game.players != len(agents) + 1:
        raise InputError(f"a game of {game.players} needs {game.players - 1} agents beside you, not {len(agents)}")
    own_seats = people or [0] if own_seat is None else [whole_number("--seat", own_seat, 0, game.players - 1)]
    seating = SeatPlan(list(agents), list(map(label_of, agents)))
    for seat, name in zip(own_seats, own_names, strict=True):
        seating.agents.insert(seat, HUMAN)
        seating.names.insert(seat, name)
    return seating


def _every_seat(game: Game, agents: Sequence[Any], own_seat: int | None) -> SeatPlan:
    if own_seat is not None:
        raise InputError("--seat cannot go with human: the agents' order gives every seat")
    if len(agents) != game.players:
        raise InputError(f"a game of {game.players} needs {game.players} seats named, not {len(agents)}")
    return SeatPlan(list(agents), [HUMAN if is_human(agent) else label_of(agent) for agent in agents])


def _recorded(name: str, game: Game) -> str:
    """A record may come from anyone, so it cannot make us run code."""
    advice = "name the agents, as when the game began"
    if NAMES_CODE.search(name):
        raise InputError(f"the record seats {show(name)}, but code is run only when you ask for it; {advice}")
    try:
        load_agent(name, game.name)
    except InputError as error:
        raise InputError(f"the record seats {show(name)}, which cannot be loaded ({error}); {advice}") from None
    return name
