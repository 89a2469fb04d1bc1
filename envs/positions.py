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
    """Positions of one game and one set of options. They hold no luck and no record. Make them with `of`."""

    FIXED = ("ruleset",)
    ruleset: Ruleset
    _rows: Array  # uint8 [position, byte]. Only kernels write them, so every row is a lawful state

    def __init__(self, *_: Any) -> None:
        raise InputError("make positions with Positions.of(games) or batch.positions()")

    @staticmethod
    def of(games: "Game | Positions | Iterable[Game | Positions]", threads: int = 1) -> "Positions":
        """A copy of each game's position. Other `Positions` among them are joined in."""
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
        """For `step`, `sample`, `children` and `observation`. Positions that come from these have as many."""
        return self._threads

    @threads.setter
    def threads(self, threads: int) -> None:
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)

    @property
    def players(self) -> int:
        """How many seats there are."""
        return self.ruleset.players

    @property
    def seat(self) -> Array:
        """[N]: a seat, CHANCE or OVER."""
        return self._field("seat").astype(np.int64)

    @property
    def turn(self) -> Array:
        """[N]: whose turn it is."""
        return self._field("turn").astype(np.int64)

    @property
    def rewards(self) -> Array:
        """[N, players]; zero until OVER."""
        return self.ruleset.rewards(self._rows)

    @property
    def state(self) -> Any:
        """A copy, with each field of `game.state` as an array [N, ...]."""
        return self.state_bytes().view(dtype_of(self.ruleset.spec.state))[:, 0].view(np.recarray)

    def state_bytes(self) -> Array:
        """uint8 [N, bytes]: a copy."""
        return self._rows.copy()

    def keys(self) -> Array:
        """uint64 [N]: a hash that is equal for equal positions, however they were reached, and in any process."""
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
        """[N, observation size], for one seat or one for each row.

        By default that is the seat that decides, and where none does, the one whose turn it is.
        """
        seats = self._viewers() if seat is None else as_seats(seat, len(self), self.players)
        form = Form(self.ruleset.spec, "vector", dtype)
        views = form.empty(len(self))
        (engine,) = form.engines(self.ruleset.engine[None])
        self._run(position_kernel.observe_rows, seats, views.view(np.uint8), engine=engine)
        return views

    def _viewers(self) -> Array:
        deciders = self.seat
        return np.where(deciders < 0, self._field("turn"), deciders)

    def action_mask(self) -> Array:
        """int8 [N, actions]; zeros where no seat decides."""
        masks = np.empty((len(self), self.ruleset.spec.actions), np.int8)
        position_kernel.write_masks(self._rows, masks)
        return masks

    def effects(self) -> tuple[Array, Array, Array]:
        """What each legal action does: its row [M], its number [M], and its effects, float32 [M, F].

        `layout_of(game).effects` names the F effects. They are in the rules' own units.
        """
        return list_effects(self.ruleset, self._rows)

    def facts(self) -> "Facts":
        """Named arrays about the seat that decides, in the rules' own units and words.

        Where no seat decides, they are about the seat whose turn it is. docs/study.md lists the names.

        Returns:
            An object with an array [N] for each name, as an attribute or a key. `dict(facts)` has them all.

        Example:
            >>> from zoogym.envs import Positions, new_game
            >>> game = new_game("zoo", seed=1)
            >>> game.play("route africa cw")
            >>> facts = Positions.of(game).facts()
            >>> facts.cash.tolist(), facts.phase.tolist()
            ([8000], ['travel'])
        """
        from zoogym.envs.views import facts_view  # here, so that no kernel's cache depends on the views

        return facts_view(self.ruleset.spec).facts_of(self.ruleset, self.state)

    def chances(self) -> Array:
        """[N, outcomes]: probabilities, and zeros where no chance is due."""
        odds = np.zeros((len(self), len(self.ruleset.spec.outcome_names)))
        position_kernel.write_odds(self.ruleset.engine, self._rows, odds)
        return odds

    def step(self, choices: Any) -> "Positions":
        """After an action or an outcome's number for each row, and any forced moves. OVER rows stay as they are."""
        numbers = as_actions(choices, len(self))
        after = np.empty_like(self._rows)
        if self._run(position_kernel.step_rows, numbers, after):
            raise self._refusal(numbers)
        return self._with(after)

    def sample(self, seed: int | np.random.Generator | None = None) -> "Positions":
        """After whatever chance is due, up to the next decision. A row's luck depends on the seed and its number."""
        key = int(seed.integers(1 << 63)) if isinstance(seed, np.random.Generator) else key_of(seed)
        after = np.empty_like(self._rows)
        self._run(position_kernel.sample_rows, np.array([key]), after)
        return self._with(after)

    def children(self) -> tuple["Positions", Array, Array]:
        """Every child of every row, in order, with its parent's row and the choice that leads to it."""
        firsts = np.empty(len(self), np.int64)
        count = position_kernel.number_children(self.ruleset.engine, self._rows, firsts)
        rows, parents, choices = self._room_for_children(count)
        self._run(position_kernel.expand_rows, firsts, rows, parents, choices)
        return self._with(rows), parents, choices

    def game(self, index: int, seed: int | None = None, chance: str = "auto") -> Game:
        """One row as a game to play on. Its record starts from this position, or from the next that words can give."""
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
