"""Many positions as values, for search and for data."""

import functools
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil

from zoogym.envs.core.header import CHANCE, NOBODY, headers_of
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.forms import Form
from zoogym.envs.game import Game, luck_from
from zoogym.envs.vector import position_kernel
from zoogym.envs.vector.actions import as_actions, as_seats, row_numbers
from zoogym.envs.vector.effects import list_effects
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import Guarded
from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.rows import dtype_of
from zoogym.runtime.threads import MAX_THREADS, ThreadTeam, task_address

if TYPE_CHECKING:
    from zoogym.envs.facts import Facts

OVER = NOBODY
SHARES, FEWEST_TO_SHARE = 1024, 256
SURELY_FREE = 1 << 26  # bytes. Asking the system costs more than a small call does
NO_NUMBERS = np.empty(0, np.int64)
_teams = threading.local()  # a team serves one caller at a time


@functools.cache
def _stale_clearer(spec: GameSpec) -> int:
    return spec.clear_stale.link(position_kernel.call_clear_stale, spec.state)


class Positions(Guarded):
    """N positions of one game with the same options, for search and for computing features.

    `Positions.of` and `Batch.positions` make them. They hold no random generators and no history, and chance events are
    explicit: a row is a decision, a chance node or a finished game. Stepping gives new positions, and leaves these as
    they are.

    `len(positions)` is N. Rows are indexed as in numpy, and `positions[indices]` is always a copy and always
    `Positions`. `positions[indices] = others` replaces rows.

    Example:
        >>> from zoogym.envs import Positions, new_game
        >>> positions = Positions.of([new_game("zoo", seed) for seed in range(4)])
        >>> actions = positions.action_mask().argmax(axis=1)
        >>> after = positions.step(actions).sample(seed=0)
        >>> after.observation().shape, after.seat.tolist()
        ((4, 572), [0, 0, 0, 0])
    """

    FIXED = ("ruleset",)
    ruleset: Ruleset
    _rows: Array  # uint8 [position, byte]. Only kernels write them, so every row is a lawful state

    def __init__(self, *_: Any) -> None:
        raise InputError("make positions with Positions.of(games) or batch.positions()")

    @staticmethod
    def of(games: "Game | Positions | Iterable[Game | Positions]", threads: int = 1) -> "Positions":
        """Copy the positions of some games.

        Args:
            games: A `Game`, other `Positions`, or a list of either. All must be of one game, with the same options.
            threads: How many threads work on the positions.

        Returns:
            `Positions`, with the rows in the order given.
        """
        items = list(games) if isinstance(games, Iterable) and not isinstance(games, Positions | str) else [games]
        if not items:
            raise InputError("Positions.of needs at least one game")
        rows: list[Array] = []
        for index, item in enumerate(items):
            if not isinstance(item, Game | Positions):
                raise InputError(f"row {sum(map(len, rows))}: expected a game, not {show(item)}")
            if index == 0:
                ruleset = item.ruleset
            if difference := item.ruleset.difference_from(ruleset):
                raise InputError(f"row {sum(map(len, rows))} differs from row 0: {difference}")
            rows.append(item.state_bytes()[None] if isinstance(item, Game) else item._rows)
        return positions_of(ruleset, np.concatenate(rows), threads)

    @property
    def threads(self) -> int:
        """How many threads `step`, `sample`, `children` and `observation` use. New positions inherit the number."""
        return self._threads

    @threads.setter
    def threads(self, threads: int) -> None:
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)

    @property
    def players(self) -> int:
        """The number of seats."""
        return self.ruleset.players

    @property
    def seat(self) -> Array:
        """An int64 array [N]: the seat that decides, or `CHANCE` at a chance node, or `OVER` in a finished game."""
        return self._field("seat").astype(np.int64)

    @property
    def turn(self) -> Array:
        """An int64 array [N]: the seat whose turn it is. Another seat may decide within that turn, as in an auction."""
        return self._field("turn").astype(np.int64)

    @property
    def rewards(self) -> Array:
        """A float array [N, players] with each seat's reward. A row is zeros until its game is over."""
        return self.ruleset.rewards(self._rows)

    @property
    def state(self) -> Any:
        """A copy of the raw states as a numpy record array [N]. See docs/reference.md for its fields."""
        return self.state_bytes().view(dtype_of(self.ruleset.spec.state))[:, 0].view(np.recarray)

    def state_bytes(self) -> Array:
        """uint8 [N, bytes]: a copy."""
        return self._rows.copy()

    def keys(self) -> Array:
        """Hash the positions, as for a transposition table.

        Returns:
            A uint64 array [N]. Equal positions have equal keys in any process, however they were reached.
        """
        words = self._rows.view(np.int64)
        keys = np.empty(len(self), np.int64)
        spare = np.empty(words.shape[1], np.int64)
        spec = self.ruleset.spec
        position_kernel.write_keys(
            _stale_clearer(spec), self.ruleset.board_key, words, spec.position_size // 8, spare, keys
        )
        return keys.view(np.uint64)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {self.ruleset.spec.title}, {self.players} players>"

    def __copy__(self) -> "Positions":
        return self[:]

    def __getitem__(self, indices: Any) -> "Positions":
        return self._with(self._rows.take(row_numbers(indices, len(self)), axis=0))

    def __setitem__(self, indices: Any, others: "Positions | Game") -> None:
        given = others if isinstance(others, Positions) else Positions.of(others)
        numbers = row_numbers(indices, len(self))
        if difference := given.ruleset.difference_from(self.ruleset):
            raise InputError(f"row {numbers[0] if len(numbers) else 0} cannot take a position with {difference}")
        if len(given) not in (1, len(numbers)):
            raise InputError(f"there are {len(given)} positions for {len(numbers)} rows")
        self._rows[numbers] = given._rows

    def observation(self, seat: Any = None, dtype: Any = "float32") -> Array:
        """Give the observation vectors that the environments would give.

        Args:
            seat: One seat for all rows, or integers [N] with a seat for each. The default is the seat that decides, and
                where none does, the seat whose turn it is.
            dtype: "float32" for values from 0 to 1, or "uint8" for values from 0 to 255.

        Returns:
            An array [N, observation size].
        """
        seats = self._viewers(seat)
        form = Form(self.ruleset.spec, "vector", dtype)
        views = form.empty(len(self))
        (engine,) = form.engines(self.ruleset.engine[None])
        self._run(position_kernel.observe_rows, seats, views.view(np.uint8), engine=engine)
        return views

    def _viewers(self, seat: Any) -> Array:
        if seat is not None:
            return as_seats(seat, len(self), self.players)
        deciders = self.seat
        return np.where(deciders < 0, self._field("turn"), deciders)

    def action_mask(self) -> Array:
        """Give the legal actions of the seat that decides.

        Returns:
            An int8 array [N, actions], with 1 for each legal action. A row is zeros where no seat decides.
        """
        masks = np.empty((len(self), self.ruleset.spec.actions), np.int8)
        position_kernel.write_masks(self._rows, masks)
        return masks

    def effects(self) -> tuple[Array, Array, Array]:
        """Say what each legal action would do, as F numbers that `Layout.effects` names.

        Returns:
            Three arrays, with an entry for each of the M legal actions in all rows. They are the row [M], the action
            [M], and the effects, float32 [M, F], in the rules' own units.

        Example:
            >>> from zoogym.envs import Positions, layout_of, new_game
            >>> game = new_game("okavango", seed=0)
            >>> rows, actions, effects = Positions.of(game).effects()
            >>> effects.shape == (len(game.legal_moves()), len(layout_of("okavango").effects))
            True
        """
        return list_effects(self.ruleset, self._rows)

    def facts(self, seat: Any = None) -> "Facts":
        """Give named arrays about one seat of each position, in the rules' own units and words.

        See docs/study.md for the names.

        Args:
            seat: One seat for all rows, or integers [N] with a seat for each. The default is the seat that decides, and
                at a chance node the seat whose turn it is. A finished game has no such seat, so it needs one named.

        Returns:
            An object with an array [N] for each name, as an attribute or a key. `dict(facts)` has them all. Comparing a
            fact with a word that it never holds is an error, so a misspelt word cannot pass unseen.

        Example:
            >>> from zoogym.envs import Positions, new_game
            >>> game = new_game("zoo", seed=1)
            >>> game.play("route africa cw")
            >>> facts = Positions.of(game).facts()
            >>> facts.cash.tolist(), facts.phase.tolist()
            ([8000], ['travel'])
        """
        from zoogym.envs.views import facts_view  # here, so that no kernel's cache depends on the views

        if seat is None and (self.seat == OVER).any():
            raise InputError("nobody is to move in a finished game, so say whose facts you mean: facts(seat)")
        return facts_view(self.ruleset.spec).facts_of(self.ruleset, self.state, self._viewers(seat))

    def chances(self) -> Array:
        """Give the probability of each outcome at the chance nodes. `Layout.outcomes` names the outcomes.

        Returns:
            A float64 array [N, outcomes]. A row is zeros where no chance event is due.
        """
        odds = np.zeros((len(self), len(self.ruleset.spec.outcome_names)))
        position_kernel.write_odds(self.ruleset.engine, self._rows, odds)
        return odds

    def step(self, choices: Any) -> "Positions":
        """Play one action or one chance outcome in each row, and then any moves that are forced.

        Args:
            choices: Integers [N]: an action where a seat decides, and an outcome's number at a chance node. The entry
                for a finished game is ignored.

        Returns:
            New `Positions`, each at its next decision or chance node. Finished games stay as they are.

        Raises:
            InputError: If a choice is not legal. The message names its row.
        """
        numbers = as_actions(choices, len(self))
        after = np.empty_like(self._rows)
        if self._run(position_kernel.step_rows, numbers, after):
            raise self._refusal(numbers)
        return self._with(after)

    def sample(self, seed: int | np.random.Generator | None = None) -> "Positions":
        """Draw the chance events that are due, until every row is at a decision or at its end.

        Args:
            seed: A seed or a numpy `Generator`. A row's outcomes depend on the seed and on the row's index, so use a
                `Generator` in a loop. With None they differ each time.

        Returns:
            New `Positions`. Rows that were not at a chance node stay as they are.
        """
        key = int(seed.integers(1 << 63)) if isinstance(seed, np.random.Generator) else key_of(seed)
        after = np.empty_like(self._rows)
        self._run(position_kernel.sample_rows, np.array([key]), after)
        return self._with(after)

    def children(self) -> tuple["Positions", Array, Array]:
        """Expand every row by each of its legal actions, or at a chance node by each possible outcome.

        Returns:
            The M children as `Positions`, the row of each one's parent, int64 [M], and the action or outcome that leads
            to it, int64 [M]. They are ordered by parent, and then by choice.

        Raises:
            InputError: If the children would not fit in free memory.

        Example:
            >>> from zoogym.envs import Positions, new_game
            >>> game = new_game("zoo", seed=0)
            >>> game.play("route asia cw")
            >>> children, parents, choices = Positions.of(game).children()
            >>> [game.move_of(action) for action in choices]
            ['roll', 'car', 'plane']
        """
        firsts = np.empty(len(self), np.int64)
        count = position_kernel.number_children(self.ruleset.engine, self._rows, firsts)
        rows, parents, choices = self._room_for_children(count)
        self._run(position_kernel.expand_rows, firsts, rows, parents, choices)
        return self._with(rows), parents, choices

    def game(self, index: int, seed: int | None = None, chance: str = "auto") -> Game:
        """Turn one row into a game that you can play on, draw or save.

        Args:
            index: The row.
            seed: The seed of the game's chance events. With None they differ each time.
            chance: "auto" or "manual", as for `new_game`.

        Returns:
            A `Game`. Its record starts from this position, or from the next turn if the row is in the middle of one.
        """
        row = self._rows[whole_number("the row", index, -len(self), len(self) - 1)]
        return Game(self.ruleset.starting_at(row), row, luck_from(key_of(seed)), (), chance)

    def _room_for_children(self, count: int) -> tuple[Array, Array, Array]:
        """The system may promise more memory than it has, and kill the process that then uses it."""
        width = self._rows.shape[1]
        needed = count * (width + 16)
        if needed < SURELY_FREE or needed < psutil.virtual_memory().available:
            with suppress(MemoryError):
                return np.empty((count, width), np.uint8), np.empty(count, np.int64), np.empty(count, np.int64)
        raise InputError(
            f"these {len(self):,} positions have {count:,} children, which need {needed / 1e9:,.1f} GB, more memory "
            "than is free; take them in parts, as positions[start:stop].children()"
        )

    def _field(self, name: str) -> Array:
        return headers_of(self._rows)[name]

    def _with(self, rows: Array) -> "Positions":
        twin = object.__new__(Positions)
        twin.__dict__.update(ruleset=self.ruleset, _rows=rows, _threads=self._threads)
        return twin

    def _run(
        self,
        task: Kernel,
        given: Array,
        out: Array,
        parents: Array = NO_NUMBERS,
        choices: Array = NO_NUMBERS,
        engine: Array | None = None,
    ) -> int:
        threads = self._threads if len(out) >= FEWEST_TO_SHARE else 1
        teams = vars(_teams)
        name = f"of {threads}"
        if name not in teams:
            teams[name] = ThreadTeam(SHARES, threads)
        engine = self.ruleset.engine if engine is None else engine
        work = position_kernel.Task(SHARES, engine, self._rows, given, out, parents, choices)
        return position_kernel.run_task.compiled(teams[name].ready(), task_address(task), work)

    def _refusal(self, choices: Array) -> InputError:
        masks = self.action_mask()
        odds = self.chances()
        for row, (seat, choice) in enumerate(zip(self.seat.tolist(), choices.tolist(), strict=True)):
            possible = np.flatnonzero(odds[row] if seat == CHANCE else masks[row]).tolist()
            if seat != OVER and choice not in possible:
                break
        if seat == CHANCE:
            return InputError(f"row {row}: outcome {choice} cannot happen; possible outcomes: {show(possible, 120)}")
        return InputError(
            f"row {row}: action {choice} is not legal for seat {seat}; legal actions: {show(possible, 120)}"
        )


def positions_of(ruleset: Ruleset, rows: Array, threads: int = 1) -> Positions:
    """For our own code, which has lawful states that wait for a choice. It keeps `rows`."""
    positions = object.__new__(Positions)
    positions.ruleset = ruleset
    positions._rows = rows
    positions.threads = threads
    return positions
