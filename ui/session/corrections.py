"""After an entry at a real table is corrected, those that followed it are played again where they still apply."""

from typing import Any, NamedTuple

from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import Game
from zoogym.envs.records.authors import REFUSING, UNKNOWN
from zoogym.envs.records.variations import Line, names_from
from zoogym.ui.session.lines import game_after
from zoogym.ui.words import move_words

NOTE = "to_replay"  # in a record


class TableEntry(NamedTuple):
    round: int
    turn: int  # whose it was
    seat: int
    move: str
    words: str  # they change with what the move does: "pay" for another animal is another move
    by: str


Waiting = tuple[TableEntry, ...]


def _turn_of(game: Game) -> tuple[int, int]:
    return int(game.state.round_number), int(game.state.turn)


def entries_after(game: Game, line: Line) -> Waiting:
    """Those of `line` that follow the one that is due in `game`."""
    start = game.log_length + 1
    position = game_after(game.ruleset, line.log[:start])
    entries = []
    for move, author in zip(names_from(game.ruleset, line.log, start), line.authors[start:], strict=True):
        if author != REFUSING:
            words = move_words(position, move)
            entries.append(TableEntry(*_turn_of(position), int(position.state.seat), move, words, author or UNKNOWN))
        position.play(move)
    return tuple(entries)


def waiting_in(note: Any) -> Waiting | None:
    """None if a record's note has another shape, and so is the user's own."""
    kinds = TableEntry.__annotations__
    if not isinstance(note, list) or not all(isinstance(entry, dict) for entry in note):
        return None
    if any(type(entry.get(name)) is not kind for entry in note for name, kind in kinds.items()):
        return None
    return tuple(TableEntry(*map(entry.get, kinds)) for entry in note)


def _applies(entry: TableEntry, game: Game) -> bool:
    if entry.seat != game.seat:
        return False
    possible = game.ruleset.spec.chance_outcomes(game.state) if game.seat == CHANCE else game.legal_moves()
    return entry.move in possible and move_words(game, entry.move) == entry.words


def next_entry(waiting: Waiting, game: Game) -> tuple[TableEntry | None, Waiting]:
    """The first that applies, if any does, and those that may still apply after it."""
    if not waiting or game.over:
        return None, ()
    now = _turn_of(game)
    start = next((index for index, entry in enumerate(waiting) if (entry.round, entry.turn) >= now), len(waiting))
    for index in range(start, len(waiting)):
        entry = waiting[index]
        if (entry.round, entry.turn) > now:
            break
        if _applies(entry, game):
            return entry, waiting[index + 1 :]
    return None, waiting[start:]
