"""Setting a person's game up: who sits where, from what position, and into which file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zoogym.agents.advice.adviser import CHAMPION, Adviser
from zoogym.agents.loading import load_agent
from zoogym.envs.core.agent import name_of
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.spec import spec_of
from zoogym.envs.errors import InputError, show, whole_number
from zoogym.envs.game import Game, load_game, new_game
from zoogym.envs.storage.paths import PathLike, as_path
from zoogym.envs.storage.writing import check_writable
from zoogym.ui.session.session import Session

HUMAN, YOU = "human", "you"  # a person's seat in a list of agents; in a record, the one that such a list left out


def is_human(agent: Any) -> bool:
    return isinstance(agent, str) and agent.strip().lower() == HUMAN


def label_of(agent: Any) -> str:
    return os.fspath(agent) if isinstance(agent, str | os.PathLike) else name_of(agent)


def seats_for(agents: Sequence[Any]) -> int:
    """A list with `human` in it names every seat. Any other leaves out the person's own."""
    return len(agents) + (not any(map(is_human, agents)))


def fresh_game(game: str, agents: Sequence[Any], options: Mapping[str, Any], seed: int | None, position: Any) -> Game:
    if seats_for(agents) > (most := spec_of(game).max_players):
        raise InputError(f"{game} seats at most {most}, so you can play against at most {most - 1} agents")
    return new_game(game, seed, chance="manual", position=position, **{"players": seats_for(agents), **options})


def resumed_game(path: PathLike, seed: int | None, save: PathLike | None) -> tuple[Game, PathLike | None]:
    """And where to keep it. A record with no person in it is someone else's, and is not overwritten."""
    game = load_game(path, seed, "manual")
    names = game.notes.get("agents")
    return game, save or (path if isinstance(names, list) and (YOU in names or HUMAN in names) else None)


def check_new_file(save: PathLike | None, resumed: PathLike | None) -> None:
    if (
        save is not None
        and as_path(save).exists()
        and (resumed is None or not as_path(save).samefile(as_path(resumed)))
    ):
        raise InputError(f"{show(os.fspath(save))} exists; play on from it with --resume, or save under another name")


def whole_table(game: Game, agents: Sequence[Any], own_seat: int | None) -> tuple[list[Any], list[str]]:
    """An agent or HUMAN for each seat, and their names for the record."""
    if any(map(is_human, agents)):
        if own_seat is not None:
            raise InputError("--seat cannot go with human: the agents' order gives every seat")
        if len(agents) != game.players:
            raise InputError(f"a game of {game.players} needs {game.players} seats named, not {len(agents)}")
        return list(agents), [HUMAN if is_human(agent) else label_of(agent) for agent in agents]
    if game.players != len(agents) + 1:
        raise InputError(f"a game of {game.players} needs {game.players - 1} agents beside you, not {len(agents)}")
    earlier = game.notes.get("agents")
    usual = (
        next((seat for seat, name in enumerate(earlier) if name in (YOU, HUMAN)), 0) if isinstance(earlier, list) else 0
    )
    seat = whole_number("--seat", usual if own_seat is None else own_seat, 0, game.players - 1)
    names = list(map(label_of, agents))
    return [*agents[:seat], HUMAN, *agents[seat:]], [*names[:seat], YOU, *names[seat:]]


@dataclass(frozen=True)
class Manner:
    """What holds for every game of one command or widget."""

    hint: Any = CHAMPION
    seed: int | None = None

    def session(
        self, game: Game, agents: Sequence[Any], names: list[str], path: PathLike | None, table: bool
    ) -> Session:
        if path is not None:
            check_writable(path)
        seeds = [None if self.seed is None else key_of(self.seed, seat) % 2**32 for seat in range(game.players)]
        seated = [
            None if is_human(agent) else load_agent(agent, game.name, seed)
            for agent, seed in zip(agents, seeds, strict=True)
        ]
        game.notes["agents"] = names
        return Session(game, seated, Adviser(self.hint, game.name, self.seed or 0), self.seed, path, table)
