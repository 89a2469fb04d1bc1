"""One game, played by move names."""

import copy
import operator
import os
from collections.abc import Collection
from typing import Any

import numpy as np

from zoogym.envs.core.header import CHANCE, ENDINGS, NOBODY, STREAMS, legal_actions
from zoogym.envs.core.loop import ILLEGAL, NO_ACTION, draw_once, observe_seats, play_and_observe
from zoogym.envs.core.ruleset import Ruleset, key_of, new_streams
from zoogym.envs.core.spec import spec_of
from zoogym.envs.core.text import headline, position_text
from zoogym.envs.descriptions import describe_position, describe_rules
from zoogym.envs.records.first_line import JsonLine
from zoogym.envs.records.format import Record, read_record, record_lines, record_text, write_record
from zoogym.envs.records.history import History
from zoogym.envs.records.setups import set_up, whole_position
from zoogym.envs.records.variations import Log
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import Guarded
from zoogym.runtime.errors import InputError, nearest, one_of, show, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.intrinsics.bits import members

FIRST_LOG_SIZE = 256


def luck_from(key: int) -> Array:
    """The generators of slot 0 in a batch with this key."""
    return new_streams(key, np.zeros(1), STREAMS)[0]


class Game(Guarded):
    """A game in progress or finished. Make one with `new_game` or `load_game`."""

    FIXED = ("ruleset", "chance")
    # A record that it was loaded from may have these, and `save` keeps them.
    variations: tuple[Log, ...] = ()
    is_table = False

    def __init__(self, ruleset: Ruleset, state: Array, luck: Array, history: Any = (), chance: str = "auto") -> None:
        """`history` is None where it was not kept."""
        if (state.shape, state.dtype, luck.shape) != (ruleset.opening.shape, np.uint8, (STREAMS,)):
            raise InputError(f"that is no state of {ruleset.spec.name}; make a game with new_game or load_game")
        self.ruleset = ruleset
        self.has_history = history is not None
        history = () if history is None else history
        self.notes: dict[str, Any] = {}  # further keys for the record's first line, such as "agents"
        self.chance = one_of("chance", chance, ["auto", "manual"])
        self._row = state.copy()
        self._luck = luck
        self._own_draws = luck if chance == "auto" else luck[:0]  # with no luck, the kernel waits at chance
        self._log = np.empty(len(history) + FIRST_LOG_SIZE, np.int64)
        self._log[0], self._log[1 : len(history) + 1] = len(history), history
        self._sizes = ruleset.spec.observation_size, ruleset.spec.actions
        self._play = play_and_observe.compiled
        self._seat = CHANCE
        self._step(NO_ACTION)

    @property
    def name(self) -> str:
        """The game's name, as `new_game` takes it."""
        return self.ruleset.spec.name

    @property
    def options(self) -> dict[str, Any]:
        """A copy of all its options."""
        return copy.deepcopy(self.ruleset.options)

    @property
    def players(self) -> int:
        """How many seats there are."""
        return self.ruleset.players

    @property
    def over(self) -> bool:
        """Whether it has ended."""
        return self._seat == NOBODY

    @property
    def seat(self) -> int | None:
        """Who decides: a seat, CHANCE where a manual game waits for an outcome, or None once the game is over."""
        return None if self.over else self._seat

    @property
    def round(self) -> int:
        """From 1."""
        return max(int(self._fields.round_number), 1)

    @property
    def ending(self) -> str | None:
        """How the game ended, "win" or "clock"; None while it goes on."""
        return ENDINGS.get(self._fields.ending)

    @property
    def rewards(self) -> list[float]:
        """For each seat; 0 until the end."""
        return self.ruleset.rewards(self._row[None])[0].tolist()

    @property
    def winners(self) -> list[int]:
        """The seats that have won. With ZOO's `play_on`, that is known before the game is over."""
        return members(self._fields.winners)

    @property
    def state(self) -> Any:
        """A copy of the position, by the fields that docs/reference.md lists."""
        return self.ruleset.fields(self.state_bytes())

    @property
    def history(self) -> Array:
        """Its moves and chance outcomes so far, as numbers; `record` names them."""
        if not self.has_history:
            raise InputError("this game has no record: a vector environment keeps histories only with a render_mode")
        return self._log[1 : self._log[0] + 1].copy()

    @property
    def _known_history(self) -> Array | None:
        return self.history if self.has_history else None

    def _unread(self) -> Collection[str]:
        return {"seed", "position", *self.ruleset.options} if "ruleset" in vars(self) else ()

    @property
    def _fields(self) -> Any:
        return self.ruleset.fields(self._row)

    @property
    def log_length(self) -> int:
        return self._log.item(0)

    def places(self) -> list[int]:
        """Each seat's place if the game stopped now, from 1. Seats that are level have the same one."""
        return self.ruleset.places(self._row[None])[0].tolist()

    def standings(self) -> list[int]:
        """The seats from first to last if the game stopped now; level ones in seat order."""
        return sorted(range(self.players), key=self.places().__getitem__)

    def state_bytes(self) -> Array:
        return self._row.copy()

    def legal_moves(self) -> list[str]:
        """Their names, in the order of their action numbers."""
        return list(self.ruleset.spec.moves(self._fields))

    def action_of(self, move: str) -> int:
        """The action number of a legal move, for the seat that decides."""
        moves = self.ruleset.spec.moves(self._fields)
        name = self._spelt(move)
        if name not in moves:
            raise self._refusal(show(move), f"nearest legal moves: {nearest(name, list(moves))}")
        return moves[name]

    def move_of(self, action: int) -> str:
        """The name of a legal action, for the seat that decides."""
        number = self._number(action)
        if number not in legal_actions(self._fields):
            raise self._illegal(number)
        return self.ruleset.spec.move_name(self._fields, number)

    def chances(self) -> dict[str, float]:
        """The outcomes that a manual game waits for, with their probabilities. Rolls of one total are one entry."""
        return self.ruleset.chances(self._row)

    def play(self, move: str) -> None:
        """A move, or the outcome of the chance event that is due, by its name in any letter case."""
        if self._seat != CHANCE:
            self._step(self.action_of(move))
            return
        outcomes = self.ruleset.spec.chance_outcomes(self._fields)
        name = self._spelt(move)
        if name not in outcomes:
            raise InputError(f"{show(move)} cannot happen here; possible: {nearest(name, list(outcomes))}")
        self._step(outcomes[name])

    def draw(self) -> str:
        """Let the game's own luck decide the chance event that a manual game waits at. Gives the outcome."""
        if self._seat != CHANCE:
            raise InputError("no chance event is due")
        name = self.ruleset.spec.chance_name(self._fields, draw_once(self.ruleset.engine, self._row, self._luck))
        self.play(name)
        return name

    def position(self) -> dict[str, Any]:
        """The start of the current turn in words, for `new_game(position=...)`."""
        return whole_position(self.ruleset, history_of(self).turn_start())

    def _spelt(self, move: Any) -> str:
        if not isinstance(move, str):
            raise InputError(f"a move is a name from legal_moves(), not {show(move)}")
        return self.ruleset.spec.spelling(move)

    def play_action(self, action: int) -> tuple[Array, Array]:
        """Play by action number. Gives the next decider's observation and mask, or zeros if no seat decides."""
        if self._seat == CHANCE:
            raise self._illegal(self._number(action))
        return self._step(self._number(action))

    def _step(self, action: int) -> tuple[Array, Array]:
        observation = np.empty(self._sizes[0], np.float32)
        mask = np.empty(self._sizes[1], np.int8)
        while True:
            if self._log[0] + 2 > len(self._log):
                self._log = np.concatenate([self._log, self._log])
            seat = self._play(self.ruleset.engine, self._row, self._own_draws, self._log, action, observation, mask)
            if seat == ILLEGAL:
                raise self._illegal(action)
            if seat != CHANCE or self.chance == "manual":  # or else the log was full
                self.__dict__["_seat"] = seat  # past the guard, which would add a tenth to a step
                if seat < 0:
                    observation[:], mask[:] = 0, 0
                return observation, mask
            action = NO_ACTION

    def observation(self, seat: int | None = None) -> Array:
        """A seat's view; by default that of the seat that decides."""
        if seat is None and self._seat == CHANCE:
            raise InputError("a chance event is due, so no seat decides; name the seat whose view you want")
        seat = whole_number("seat", self.seat if seat is None else seat, 0, self.players - 1)
        views = np.empty((self.players, self._sizes[0]), np.float32)
        observe_seats(self.ruleset.engine, self._row, views.view(np.uint8))
        return views[seat].copy()

    def action_mask(self) -> Array:
        """int8 [actions]: 1 where legal."""
        mask = np.zeros(self._sizes[1], np.int8)
        mask[legal_actions(self._fields)] = 1
        return mask

    def record(self, legal: bool = False) -> list[JsonLine]:
        """The lines of its record so far; with `legal`, each decision lists the legal moves."""
        return record_lines(history_of(self), self.variations, self.is_table, legal)

    def save(self, path: PathLike, legal: bool = False) -> None:
        """Write its record, gzipped if the name ends in .gz."""
        write_record(path, record_text(self.record(legal)))

    def clone(self, seed: int | None = None, chance: str = "auto") -> "Game":
        """The same position with a new future."""
        twin = Game(self.ruleset, self._row, luck_from(key_of(seed)), self._known_history, chance)
        vars(twin).update(self._beside_the_moves())
        return twin

    def _beside_the_moves(self) -> dict[str, Any]:
        return {"notes": copy.deepcopy(self.notes), "variations": self.variations, "is_table": self.is_table}

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.ruleset, self._row, self._luck.copy(), self._known_history, self.chance)
        return Game, arguments, self._beside_the_moves()

    def __str__(self) -> str:
        return position_text(self.ruleset, self._fields)

    def __repr__(self) -> str:
        return f"<{headline(self.ruleset, self._fields)}>"

    def describe(self) -> str:
        """The position in words, for a person or a language model.

        It has all that the observation holds, in the rules' own units and from the view of the seat that decides. Then
        come the question and the legal moves, or the possible outcomes of a chance event, or the result.

        Returns:
            Lines of plain text. Positions with different observations have different descriptions.

        Example:
            >>> game = new_game("zoo", seed=0)
            >>> game.play("route asia cw")
            >>> game.describe().splitlines()[-1]
            'Legal moves: roll, car, plane'
        """
        return describe_position(self.ruleset, self._row)

    def rules(self) -> str:
        """The rules in short, as they are under this game's options.

        Returns:
            Lines of plain text: the aim, the rules with their figures, and how moves are written.

        Example:
            >>> new_game("okavango", variant="easy").rules().splitlines()[1]
            'Be the first to lead both of your cubs across the logs to their mother.'
        """
        return describe_rules(self.ruleset)

    def picture(self, width: int = 1080) -> Array:
        """The position and the last move, as uint8 [height, width, 3]."""
        from zoogym.envs.render import raster, scene  # they import matplotlib

        history = History(self.ruleset, self._log[1 : self._log[0] + 1] if self.has_history else (), self.notes)
        return raster.rasterise(scene.draw_game(history, self._row), whole_number("width", width, 64, 8192))

    def _repr_png_(self) -> bytes:
        from zoogym.envs.render.raster import as_png

        return as_png(self.picture())

    def _number(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self._sizes[1] or type(action) is bool:
            raise InputError(f"an action is a whole number from 0 to {self._sizes[1] - 1}, not {show(action)}")
        return number

    def _illegal(self, action: int) -> InputError:
        return self._refusal(f"action {action}", f"legal actions: {show(legal_actions(self._fields), 120)}")

    def _refusal(self, what: str, hint: str) -> InputError:
        if self.over:
            return InputError(f"{what} is not legal: the game is over")
        if self._seat == CHANCE:
            return InputError(f"{what} is not legal: a chance event such as {next(iter(self.chances()))!r} is due")
        return InputError(f"{what} is not legal for seat {self.seat}; {hint}")


def start_game(ruleset: Ruleset, key: int) -> Game:
    return Game(ruleset, ruleset.opening, luck_from(key))


def new_game(game: str, seed: int | None = None, *, chance: str = "auto", position: Any = None, **options: Any) -> Game:
    """Start a game of "okavango" or "zoo", from the opening or from a `position` or its file.

    With `chance="manual"` it waits to be told the outcome of each chance event.
    """
    luck = luck_from(key_of(seed))
    ruleset = Ruleset(game, options) if position is None else set_up(spec_of(game), options, position)
    return Game(ruleset, ruleset.opening, luck, (), chance)


def load_game(path: PathLike, seed: int | None = None, chance: str = "auto") -> Game:
    """Replay and check a record. `seed` sets the luck from where the record stops."""
    luck = luck_from(key_of(seed))
    record = read_record(path)
    game = Game(record.stepper.ruleset, record.stepper.row, luck, record.log, chance)
    game.notes = record.notes
    game.variations = record.variations
    game.is_table = record.is_table
    return game


def history_of(source: Game | Record | PathLike) -> History:
    if isinstance(source, Game):
        return History(source.ruleset, source.history, source.notes)
    if not isinstance(source, Record | str | os.PathLike):
        raise InputError(f"expected a game or the path of a record, not {show(source)}")
    record = source if isinstance(source, Record) else read_record(source)
    return History(record.stepper.ruleset, record.log, record.notes)


def game_at(history: History, position: int, seed: int | None) -> Game:
    """One of its trace's positions, with a new future."""
    game = Game(
        history.ruleset, history.trace.rows[position], luck_from(key_of(seed)), history.trace.log_before(position)
    )
    game.notes = copy.deepcopy(history.notes)
    return game
