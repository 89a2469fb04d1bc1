"""Playing games and writing out their decisions as rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.arena import Arena, Fixtures
from zoogym.agents.loading.load import load_for_training
from zoogym.agents.methods import name_of
from zoogym.envs.core.header import HEADER, choice_of, write_mask
from zoogym.envs.core.loop import NO_ACTION, advance, observe
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.forms import Form, check_dtype
from zoogym.envs.vector.openings import MOST_RESTARTS, NO_DECISION, make_openings
from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints, Masks
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.intrinsics.pointers import as_row
from zoogym.training.data.memory import require_memory
from zoogym.training.data.rows import Data, columns_of

DATA_SEEDS = 1 << 58  # so that these games never meet the luck of a contest or a training run
ROWS_AT_ONCE = 50_000
MOST_GAMES_AT_ONCE = 4096
WORKING_MEMORY = 300_000_000  # bytes, for the rows of the games in play


class DataColumns(NamedTuple):
    observations: ByteRows
    masks: Masks
    actions: Ints
    seats: Ints
    games: Ints


@kernel
def write_rows(engine: Ints, states: ByteRows, logs: IntRows, out: DataColumns) -> None:
    """Plays each log again from its state, until `out` is full."""
    row = 0
    nothing = engine[:0]  # for the luck and the log, as the log that is replayed has every chance outcome
    for slot in range(len(states)):
        game = as_row(states[slot], HEADER)
        choice = NO_ACTION
        length = logs[slot, 0]
        for code in logs[slot, 1 : length + 1]:
            advance(engine, game, nothing, nothing, choice)
            choice = choice_of(code)
            is_decision = code >= 0
            if is_decision and row < len(out.actions):
                observe(engine, game, game.seat, out.observations[row])
                write_mask(game.legal, out.masks[row])
                out.actions[row] = code
                out.seats[row] = game.seat
                out.games[row] = slot
                row += 1


def _write_games(arena: Arena, columns: dict[str, Array]) -> Array:
    """Into as many rows as there are. Gives the rewards of the games that have rows, which it numbers from 0."""
    games = arena.games
    observations = columns["observation"]
    out = DataColumns(
        observations=observations.view(np.uint8),
        masks=columns["action_mask"],
        actions=columns["action"],
        seats=columns["seat"],
        games=columns["game"],
    )
    (engine,) = Form(games.spec, "vector", observations.dtype).engines(games.engines)
    write_rows(engine, games.openings.rows[games.seatings["opening"]], games.logs, out)
    slots, game_numbers = np.unique(columns["game"], return_inverse=True)
    columns["game"][:] = game_numbers
    rewards = games.rulesets[0].rewards(games.states[slots]).astype(np.float32)
    columns["outcome"][:] = rewards[columns["game"], columns["seat"]]
    return rewards


def _games_to_play(rows_left: int, rows_done: int, games_done: int) -> int:
    """As many as the rows so far suggest, and never many more than have been seen."""
    suggested = min(rows_left, ROWS_AT_ONCE) * games_done // max(rows_done, 1) + 1
    return min(suggested, 4 * games_done + 1, MOST_GAMES_AT_ONCE)


def collect(
    game: str,
    agents: Sequence[Any],
    rows: int,
    seed: int = 0,
    *,
    starts: Any = None,
    dtype: Any = "float32",
    **options: Any,
) -> Data:
    """Play games and record their decisions as a dataset, for imitation learning or offline RL. It needs no torch.

    Args:
        game: "okavango" or "zoo".
        agents: A list with an agent for each seat, as `load_agent` takes them. Agent i always sits in seat i.
        rows: How many decisions to collect. The last game is played to its end, and its rows are cut to fit. A size is
            refused if it does not fit in free memory, or under the limit of a container, a Slurm job or `ulimit`.
        seed: The seed of the games and of the agents' choices.
        starts: Positions to start from, as for `make_batch`. The games take them in turn.
        dtype: The observations' dtype: "float32", or "uint8" for values from 0 to 255 in a quarter of the memory.
        **options: The game's options. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        The rows, as `Data`.

    Example:
        >>> from zoogym.training import collect
        >>> data = collect("zoo", ["expert", "greedy", "greedy"], rows=100)
        >>> data.observation.shape, data.action.shape
        ((100, 572), (100,))
    """
    if not isinstance(agents, list | tuple) or options.get("players", len(agents)) != len(agents):
        raise InputError(f"agents must be a list with one for each seat, not {show(agents)}")
    rows = whole_number("rows", rows, 1, 10**15)
    key = key_of(seed, DATA_SEEDS)
    openings = make_openings(game, {**options, "players": len(agents)}, (), starts)
    ruleset = openings.rulesets[0]
    kinds = columns_of(ruleset, check_dtype(dtype))
    needed = rows * sum(kind.itemsize for kind in kinds.values())
    require_memory(needed + min(needed, WORKING_MEMORY), f"{rows:,} rows", "; ask for fewer, or for dtype='uint8'")
    seated = [
        load_for_training(agent, game, key_of(seed, DATA_SEEDS, seat) % 2**32) for seat, agent in enumerate(agents)
    ]

    columns = {name: np.empty(rows, kind) for name, kind in kinds.items()}
    rewards: list[Array] = []
    rows_done = 0
    games_done = 0
    while rows_done < rows:
        deals = games_done + np.arange(_games_to_play(rows - rows_done, rows_done, games_done))
        games_done += len(deals)
        lineups = np.tile(np.arange(len(agents)), (len(deals), 1))
        fixtures = Fixtures(lineups, deals, deals, deals % len(openings.rows))
        arena = Arena(openings, seated, fixtures, key, True).play()

        decisions = int(arena.games.seatings["decisions"].sum())
        new_rows = slice(rows_done, min(rows_done + decisions, rows))
        rows_done = new_rows.stop
        if not rows_done and games_done > MOST_RESTARTS:
            raise InputError(NO_DECISION)
        earlier_games = sum(map(len, rewards))
        rewards.append(_write_games(arena, {name: column[new_rows] for name, column in columns.items()}))
        columns["game"][new_rows] += earlier_games

    about = {
        "game": ruleset.spec.name,
        "options": ruleset.options,
        "layout": ruleset.spec.layout,
        "agents": [name_of(agent) for agent in seated],
        "seed": None if seed is None else int(seed),
    }
    return Data(**columns, rewards=np.concatenate(rewards), about=about)
