"""Opening a game for people: a new one, or one from its record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zoogym.agents.advice.adviser import USUAL_JUDGE, adviser_for
from zoogym.agents.loading.load import load_agent
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import spec_of
from zoogym.envs.game import Game, new_game
from zoogym.envs.records.first_line import people_in
from zoogym.envs.records.history import History
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.paths import PathLike, as_path, is_same_file
from zoogym.ui import naming
from zoogym.ui.game_ui import ui_of
from zoogym.ui.session.seating import SeatPlan, is_human, seats_for
from zoogym.ui.session.session import Session


def fresh_game(game: str, agents: Sequence[Any], options: Mapping[str, Any], seed: int | None, position: Any) -> Game:
    most = spec_of(game).max_players
    if seats_for(agents) > most:
        raise InputError(f"{game} seats at most {most}, so you can play against at most {most - 1} agents")
    return new_game(game, seed, chance="manual", position=position, **{"players": seats_for(agents), **options})


def first_game_options(game: str) -> dict[str, Any]:
    """What the form for a new game suggests in place of the defaults."""
    fields = ui_of(spec_of(game)).guide.OPTIONS
    return {name: field.for_first_game for name, field in fields.items() if field.for_first_game is not None}


def start_of(game: Game) -> Any:
    """The position that its record starts from, or None for the usual opening."""
    return game.record()[0]["position"] if game.ruleset.is_set_up else None


def check_same_start(begun: Game, options: Mapping[str, Any], position: Any) -> None:
    """So that the words that began a game may be repeated when it is resumed."""
    asked = Ruleset(begun.name, overlaid(begun.options, options))
    if difference := begun.ruleset.difference_from(asked):
        raise InputError(f"a game that has begun keeps its options, and this one has {difference}")
    if position is not None:
        set_up = new_game(begun.name, chance="manual", position=position, **begun.options)
        if start_of(set_up) != start_of(begun):
            raise InputError("a game that has begun keeps its start, and this one did not start from that position")


def file_for(game: Game, resumed: PathLike | None, save: PathLike | None) -> PathLike | None:
    """Where to keep it. A record with no person in it is someone else's, and is not written to unasked."""
    return resumed if save is None and people_in(game.notes) else save


def would_overwrite(save: PathLike, resumed: PathLike | None) -> bool:
    return as_path(save).exists() and (resumed is None or not is_same_file(save, resumed))


@dataclass(frozen=True)
class SessionSettings:
    """What holds for every game of one command or widget."""

    hint: Any = USUAL_JUDGE
    seed: int | None = None

    def session(
        self,
        game: Game,
        seating: SeatPlan,
        path: PathLike | None,
        table: bool | None,
        before_claiming: Callable[[], None] = lambda: None,
        names: Sequence[str] = (),
    ) -> Session:
        """With `table` None, it is at a real table if the game's record was."""
        seeds = [None if self.seed is None else key_of(self.seed, seat) % 2**32 for seat in range(game.players)]
        agents = [
            None if is_human(agent) else load_agent(agent, game.name, seed)
            for agent, seed in zip(seating.agents, seeds, strict=True)
        ]
        adviser = adviser_for(self.hint, game.name, self.seed or 0)
        notes = {"agents": seating.names}
        tidy = naming.checked_names(names, game.players)
        if any(tidy):  # the other seats keep theirs
            recorded = naming.given_names(History(game.ruleset, (), game.notes))
            taken = set(map(str.casefold, tidy))
            others = ("" if name.casefold() in taken else name for name in recorded)
            notes[naming.NOTE] = [name or other for name, other in zip(tidy, others, strict=True)]
        before_claiming()
        is_table = game.is_table if table is None else table
        return Session(game, agents, notes, adviser, self.seed, path, is_table)
