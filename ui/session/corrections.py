"""After an entry at a real table is corrected, those that followed it are played again where they still apply."""

from typing import NamedTuple

from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import Game
from zoogym.envs.records.variations import Log, names_from
from zoogym.ui.session.lines import game_after
from zoogym.ui.words import move_words


class TableEntry(NamedTuple):
    turn: tuple[int, int]  # the round, and whose turn it was
    seat: int | None
    move: str
    words: str  # they change with what the move does: "pay" for another animal is another move


def _turn_of(game: Game) -> tuple[int, int]:
    return int(game.state.round_number), int(game.state.turn)


def entries_after(game: Game, log: Log) -> list[TableEntry]:
    """Those of `log` that follow the one that is due in `game`."""
    position = game_after(game.ruleset, log[: game.log_length + 1])
    entries = []
    for move in names_from(game.ruleset, log, game.log_length + 1):
        entries.append(TableEntry(_turn_of(position), position.seat, move, move_words(position, move)))
        position.play(move)
    return entries


def _applies(entry: TableEntry, game: Game) -> bool:
    if (entry.turn, entry.seat) != (_turn_of(game), game.seat):
        return False
    possible = game.ruleset.spec.chance_outcomes(game.state) if game.seat == CHANCE else game.legal_moves()
    return entry.move in possible and move_words(game, entry.move) == entry.words


def next_entry(entries: list[TableEntry], game: Game) -> str | None:
    """The first that applies. It is taken off the list, with those before it."""
    for index, entry in enumerate(entries):
        if entry.turn > _turn_of(game):
            break
        if _applies(entry, game):
            del entries[: index + 1]
            return entry.move
    return None
