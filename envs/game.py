"""One game, played by move names."""

import copy
import operator
import os
from collections.abc import Collection
from typing import Any

import numpy as np

from zoogym.envs.core.header import CHANCE, ENDINGS, NOBODY, STREAMS, legal_actions, legal_flags
from zoogym.envs.core.loop import ILLEGAL, NO_ACTION, draw_once, observe_seats, play_and_observe
from zoogym.envs.core.ruleset import Ruleset, key_of, new_streams
from zoogym.envs.core.spec import spec_of
from zoogym.envs.core.text import headline, position_text
from zoogym.envs.descriptions import describe_position, describe_rules
from zoogym.envs.records.authors import Authors
from zoogym.envs.records.first_line import JsonLine
from zoogym.envs.records.format import Record, read_record, record_lines, record_text, write_record
from zoogym.envs.records.history import History
from zoogym.envs.records.setups import set_up, whole_position
from zoogym.envs.records.variations import Line, Log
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
    """One game, in progress or finished, which you play by the names of its moves. `new_game` and `load_game` make one.

    Seats count from 0. The game plays any decision that has only one legal move, and draws its own dice, tiles and
    cards unless it was made with `chance="manual"`. Printing a game gives its position as text, and a notebook shows
    its picture. `copy` and `pickle` keep the game's random generators, and so its future; `clone` does not.

    Attributes:
        notes: A dict of further keys for the first line of the game's record, such as "agents". You may change it.

    Example:
        >>> from zoogym.envs import new_game
        >>> game = new_game("okavango", seed=0, max_rounds=3)
        >>> while not game.over:
        ...     game.play(game.legal_moves()[0])
        >>> game.ending, game.rewards
        ('clock', [0.0, 0.0])
    """

    FIXED = ("ruleset", "chance")
    ruleset: Ruleset
    chance: str
    has_history: bool
    notes: dict[str, Any]  # further keys for the record's first line, such as "agents"
    # A record that it was loaded from may have these, and `save` keeps them.
    variations: tuple[Log, ...] = ()
    is_table = False
    authors: tuple[Authors, ...] = ()  # [line]: the game's, and then each variation's
    _row: Array
    _fields: Any  # a view of the row
    _luck: Array
    _own_draws: Array  # with no luck, the kernel waits at chance
    _log: Array
    _sizes: tuple[int, int]  # of an observation and of a mask
    _seat: int
    _named_moves: dict[str, int] | None

    def __init__(self, ruleset: Ruleset, state: Array, luck: Array, history: Any = (), chance: str = "auto") -> None:
        """`history` is None where it was not kept."""
        if (state.shape, state.dtype, luck.shape) != (ruleset.opening.shape, np.uint8, (STREAMS,)):
            raise InputError(f"that is no state of {ruleset.spec.name}; make a game with new_game or load_game")
        known = () if history is None else history
        log = np.empty(len(known) + FIRST_LOG_SIZE, np.int64)
        log[0] = len(known)
        log[1 : len(known) + 1] = known
        row = state.copy()
        vars(self).update(  # past the guard, which would double the cost of a copy
            ruleset=ruleset,
            chance=one_of("chance", chance, ["auto", "manual"]),
            has_history=history is not None,
            notes={},
            _row=row,
            _fields=ruleset.fields(row),
            _luck=luck,
            _own_draws=luck if chance == "auto" else luck[:0],
            _log=log,
            _sizes=(ruleset.spec.observation_size, ruleset.spec.actions),
        )
        self._step(NO_ACTION)

    @property
    def name(self) -> str:
        """The name of the game: "okavango" or "zoo"."""
        return self.ruleset.spec.name

    @property
    def options(self) -> dict[str, Any]:
        """A copy of all the game's options as a dict, with the defaults filled in."""
        return copy.deepcopy(self.ruleset.options)

    @property
    def players(self) -> int:
        """The number of seats."""
        return self.ruleset.players

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._seat == NOBODY

    @property
    def seat(self) -> int | None:
        """The seat that decides now. It is `CHANCE` while a manual game waits for an outcome, and None at the end."""
        return None if self.over else self._seat

    @property
    def round(self) -> int:
        """The number of the round, from 1. A round is one turn of every seat."""
        return max(int(self._fields.round_number), 1)

    @property
    def ending(self) -> str | None:
        """How the game ended: "win", or "clock" if it reached `max_rounds`. It is None while the game goes on."""
        return ENDINGS.get(self._fields.ending)

    @property
    def rewards(self) -> list[float]:
        """A list with each seat's reward. The rewards are 0 until the end, and sum to 0. A sole winner gets 1."""
        return self.ruleset.rewards(self._row[None])[0].tolist()

    @property
    def winners(self) -> list[int]:
        """A list of the seats that have won. With ZOO's option `play_on`, they are known before the game is over."""
        return members(self._fields.winners)

    @property
    def state(self) -> Any:
        """A copy of the raw state as a numpy record. See docs/reference.md for its fields."""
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
    def log_length(self) -> int:
        return self._log.item(0)

    def places(self) -> list[int]:
        """Give each seat's place, as it would be if the game stopped now.

        Returns:
            A list with a place for each seat, from 1. Seats that are level have the same place.
        """
        return self.ruleset.places(self._row[None])[0].tolist()

    def standings(self) -> list[int]:
        """Rank the seats, as they would be ranked if the game stopped now.

        Returns:
            A list of the seats from first to last. Seats that are level come in seat order.
        """
        return sorted(range(self.players), key=self.places().__getitem__)

    def state_bytes(self) -> Array:
        return self._row.copy()

    def legal_moves(self) -> list[str]:
        """List the moves that the deciding seat may play.

        Returns:
            The names of the moves, in the order of their action numbers. The list is empty if no seat decides.

        Example:
            >>> from zoogym.envs import new_game
            >>> game = new_game("zoo", seed=0)
            >>> game.play("route asia cw")
            >>> game.legal_moves()
            ['roll', 'car', 'plane']
        """
        return list(self._moves())

    def _moves(self) -> dict[str, int]:
        """The legal actions by name. They are named once a position."""
        moves = self._named_moves
        if moves is None:
            moves = self.__dict__["_named_moves"] = self.ruleset.spec.moves(self._fields)
        return moves

    def action_of(self, move: str) -> int:
        """Turn the name of a move into its action number.

        Args:
            move: The name of a legal move, in any letter case.

        Returns:
            The action's index in the action space. Actions are numbered from the side of the seat that decides.
        """
        moves = self._moves()
        name = move if isinstance(move, str) and move in moves else self._spelt(move)
        if name not in moves:
            raise self._refusal(show(move), f"nearest legal moves: {nearest(name, list(moves))}")
        return moves[name]

    def move_of(self, action: int) -> str:
        """Turn an action number into the name of its move.

        Args:
            action: The number of an action that is legal for the seat that decides.

        Returns:
            The name, as `legal_moves` lists it.
        """
        number = self._number(action)
        for name, legal in self._moves().items():
            if legal == number:
                return name
        raise self._illegal(number)

    def chances(self) -> dict[str, float]:
        """List the outcomes of the chance event at which a manual game waits.

        Returns:
            A dict from each outcome's name to its probability. It is empty if no chance event is due. Rolls of the dice
            with the same total are one entry.

        Example:
            >>> from zoogym.envs import new_game
            >>> game = new_game("zoo", chance="manual")
            >>> game.play("route asia cw")
            >>> game.play("car")
            >>> len(game.chances()), round(game.chances()["dice 1 1"], 4)
            (11, 0.0278)
        """
        return self.ruleset.chances(self._row)

    def play(self, move: str) -> None:
        """Play a move, or tell a manual game the outcome of the chance event that is due.

        Args:
            move: A name from `legal_moves` or from `chances`, in any letter case.

        Raises:
            InputError: If the move is not legal. The game is then unchanged.
        """
        if self._seat != CHANCE:
            self._step(self.action_of(move))
            return
        outcomes = self.ruleset.spec.chance_outcomes(self._fields)
        name = self._spelt(move)
        if name not in outcomes:
            raise InputError(f"{show(move)} cannot happen here; possible: {nearest(name, list(outcomes))}")
        self._step(outcomes[name])

    def draw(self) -> str:
        """Let the game's own random generator decide the chance event at which a manual game waits.

        Returns:
            The name of the outcome, which has been played.
        """
        if self._seat != CHANCE:
            raise InputError("no chance event is due")
        name = self.ruleset.spec.chance_name(self._fields, draw_once(self.ruleset.engine, self._row, self._luck))
        self.play(name)
        return name

    def position(self) -> dict[str, Any]:
        """Give the position at the start of the current turn, in a form that you can edit.

        Returns:
            A dict for `new_game(position=...)`, which can be written as JSON or TOML. See docs/formats.md for its keys.

        Example:
            >>> from zoogym.envs import Positions, new_game
            >>> position = new_game("zoo").position()
            >>> position["seats"][0]["cash"] = 9000
            >>> Positions.of(new_game("zoo", position=position)).facts().cash.tolist()
            [9000]
        """
        return whole_position(self.ruleset, history_of(self).turn_start())

    def _spelt(self, move: Any) -> str:
        if not isinstance(move, str):
            raise InputError(f"a move is a name from legal_moves(), not {show(move)}")
        return self.ruleset.spec.spelling(move)

    def play_action(self, action: int) -> tuple[Array, Array]:
        """Play a move by its action number.

        Args:
            action: The number of a legal action.

        Returns:
            The observation, float32 [observation size], and the action mask, int8 [actions], of the seat that decides
            next. Both are zeros if no seat decides.
        """
        if self._seat == CHANCE:
            raise self._illegal(self._number(action))
        return self._step(self._number(action))

    def _step(self, action: int) -> tuple[Array, Array]:
        observation = np.empty(self._sizes[0], np.float32)
        mask = np.empty(self._sizes[1], np.int8)
        play = play_and_observe.compiled
        while True:
            if self._log[0] + 2 > len(self._log):
                self._log = np.concatenate([self._log, self._log])
            seat = play(self.ruleset.engine, self._row, self._own_draws, self._log, action, observation, mask)
            if seat == ILLEGAL:
                raise self._illegal(action)
            if seat != CHANCE or self.chance == "manual":  # or else the log was full
                self.__dict__.update(_seat=seat, _named_moves=None)  # past the guard, which would add a tenth
                if seat < 0:
                    observation[:], mask[:] = 0, 0
                return observation, mask
            action = NO_ACTION

    def observation(self, seat: int | None = None) -> Array:
        """Give the observation vector that the environments would give.

        Args:
            seat: The seat whose view you want. The default is the seat that decides, so name one if no seat does.

        Returns:
            A float32 array [observation size], with values from 0 to 1.
        """
        if seat is None and self._seat == CHANCE:
            raise InputError("a chance event is due, so no seat decides; name the seat whose view you want")
        seat = whole_number("seat", self.seat if seat is None else seat, 0, self.players - 1)
        views = np.empty((self.players, self._sizes[0]), np.float32)
        observe_seats(self.ruleset.engine, self._row, views.view(np.uint8))
        return views[seat].copy()

    def action_mask(self) -> Array:
        """Give the action mask of the seat that decides.

        Returns:
            An int8 array [actions], with 1 for each legal action. It is all zeros if no seat decides.
        """
        return legal_flags(self._fields, self._sizes[1]).view(np.int8)

    def record(self, legal: bool = False) -> list[JsonLine]:
        """Give the game's record, which names every decision and chance event so far.

        Args:
            legal: Whether each decision also lists the moves that were legal.

        Returns:
            A list with a dict for each line of the record. See docs/formats.md for their keys.
        """
        return record_lines(history_of(self), lines_of(self)[1:], self.is_table, legal)

    def save(self, path: PathLike, legal: bool = False) -> None:
        """Write the game's record as JSON Lines, for `load_game`, `Replay` or `zoogym replay`.

        A loaded game keeps its record's variations, and whether it was played at a real table.

        Args:
            path: The file to write. It is compressed with gzip if its name ends in ".gz".
            legal: Whether each decision also lists the moves that were legal.
        """
        write_record(path, record_text(self.record(legal)))

    def clone(self, seed: int | None = None, chance: str = "auto") -> "Game":
        """Copy the game, and give the copy new random generators, so that it cannot reveal this game's future.

        Args:
            seed: The seed of the copy's chance events. With None they differ each time.
            chance: "auto" or "manual", as for `new_game`.

        Returns:
            A `Game` with the same position and record.
        """
        twin = Game(self.ruleset, self._row, luck_from(key_of(seed)), self._known_history, chance)
        vars(twin).update(self._beside_the_moves())
        return twin

    def _beside_the_moves(self) -> dict[str, Any]:
        of_a_record = {"variations": self.variations, "is_table": self.is_table, "authors": self.authors}
        return {"notes": copy.deepcopy(self.notes), **of_a_record}

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.ruleset, self._row, self._luck.copy(), self._known_history, self.chance)
        return Game, arguments, self._beside_the_moves()

    def __str__(self) -> str:
        return position_text(self.ruleset, self._fields)

    def __repr__(self) -> str:
        return f"<{headline(self.ruleset, self._fields)}>"

    def describe(self) -> str:
        """Describe the position in words, for a person or a language model.

        The description has all that the observation holds, in the rules' own units and from the view of the seat that
        decides. It ends with the question and the legal moves, or the outcomes of a chance event, or the result.

        Returns:
            Lines of plain text. Positions with different observations have different descriptions.

        Example:
            >>> from zoogym.envs import new_game
            >>> game = new_game("zoo", seed=0)
            >>> game.play("route asia cw")
            >>> game.describe().splitlines()[-1]
            'Legal moves: roll, car, plane'
        """
        return describe_position(self.ruleset, self._row)

    def rules(self) -> str:
        """Give the rules in short, as they are under this game's options.

        Returns:
            Lines of plain text with the aim, the rules with their figures, and how moves are written.

        Example:
            >>> from zoogym.envs import new_game
            >>> new_game("okavango", variant="easy").rules().splitlines()[1]
            'Be the first to lead both of your cubs across the logs to their mother.'
        """
        return describe_rules(self.ruleset)

    def picture(self, width: int = 1080) -> Array:
        """Draw the position and the last move.

        Args:
            width: The picture's width in pixels, from 64 to 8,192.

        Returns:
            An RGB image as a uint8 array [height, width, 3]. At the default width it is 750 pixels high.
        """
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
    """Start one game, to play by the names of its moves.

    Args:
        game: "okavango" or "zoo".
        seed: The seed of the game's dice, tiles and cards. With None they differ each time.
        chance: With "auto" the game draws its own chance events. With "manual" it waits at each one, until you name the
            outcome to `Game.play` or call `Game.draw`.
        position: A position to start from, in place of the opening: a dict as from `Game.position`, or the path of a
            TOML or JSON file.
        **options: The game's options, such as `players=4`. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        A `Game` at its first decision, or with manual chance at any chance event that comes before that.

    Example:
        >>> from zoogym.envs import new_game
        >>> game = new_game("zoo", seed=1, players=4)
        >>> game.play("route asia cw")
        >>> game.seat, game.legal_moves()
        (0, ['roll', 'car', 'plane'])
    """
    luck = luck_from(key_of(seed))
    ruleset = Ruleset(game, options) if position is None else set_up(spec_of(game), options, position)
    return Game(ruleset, ruleset.opening, luck, (), chance)


def load_game(path: PathLike, seed: int | None = None, chance: str = "auto") -> Game:
    """Read a game's record, and replay it to check that every move is legal.

    Args:
        path: A record, as `Game.save` writes it or as typed by hand. See docs/formats.md for the format.
        seed: The seed of the chance events after the record's end, if you play on.
        chance: "auto" or "manual", as for `new_game`.

    Returns:
        The `Game` where the record stops. If it is not over, you can play on.

    Example:
        >>> from zoogym.envs import load_game, new_game
        >>> game = new_game("zoo", seed=1)
        >>> game.play("route asia cw")
        >>> game.save("game.jsonl")
        >>> load_game("game.jsonl").record() == game.record()
        True
    """
    luck = luck_from(key_of(seed))
    record = read_record(path)
    game = Game(record.stepper.ruleset, record.stepper.row, luck, record.log, chance)
    game.notes = record.notes
    game.variations = record.variations
    game.is_table = record.is_table
    game.authors = record.authors
    return game


def history_of(source: Game | Record | PathLike) -> History:
    if isinstance(source, Game):
        return History(source.ruleset, source.history, source.notes, *source.authors[:1])
    if not isinstance(source, Record | str | os.PathLike):
        raise InputError(f"expected a game or the path of a record, not {show(source)}")
    record = source if isinstance(source, Record) else read_record(source)
    return History(record.stepper.ruleset, record.log, record.notes, record.authors[0])


def lines_of(game: Game) -> list[Line]:
    """The game itself, and then its variations."""
    logs = (tuple(game.history.tolist()), *game.variations)
    return [Line(log, *game.authors[number : number + 1]) for number, log in enumerate(logs)]


def game_at(history: History, position: int, seed: int | None) -> Game:
    """One of its trace's positions, with a new future."""
    game = Game(
        history.ruleset, history.trace.rows[position], luck_from(key_of(seed)), history.trace.log_before(position)
    )
    game.notes = copy.deepcopy(history.notes)
    game.authors = (history.by[: len(history.trace.log_before(position))],)
    return game
