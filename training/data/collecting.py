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
from zoogym.envs.layout import Form, check_dtype
from zoogym.envs.vector.openings import MOST_RESTARTS, NO_DECISION, make_openings
from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints, Masks
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.intrinsics.pointers import as_row
from zoogym.training.data.rows import Data, columns_of, require_memory

DATA_SEEDS = 1 << 58  # so that these games never meet the luck of a contest or a training run
ROWS_AT_ONCE, MOST_GAMES_AT_ONCE = 50_000, 4096
WORKING_MEMORY = 300_000_000  # bytes, for the rows of the games in play


class Rows(NamedTuple):
    observations: ByteRows
    masks: Masks
    actions: Ints
    seats: Ints
    games: Ints


@kernel
def write_rows(engine: Ints, states: ByteRows, logs: IntRows, out: Rows) -> None:
    """Plays each log again from its state, until `out` is full."""
    row, nothing = 0, engine[:0]
    for slot in range(len(states)):
        game, choice = as_row(states[slot], HEADER), NO_ACTION
        for code in logs[slot, 1 : logs[slot, 0] + 1]:
            advance(engine, game, nothing, nothing, choice)
            choice = choice_of(code)
            if code >= 0 and row < len(out.actions):
                observe(engine, game, game.seat, out.observations[row])
                write_mask(game.legal, out.masks[row])
                out.actions[row] = code
                out.seats[row] = game.seat
                out.games[row] = slot
                row += 1


def _write_games(arena: Arena, columns: dict[str, Array]) -> Array:
    """Into as many rows as there are. Gives the rewards of the games that have some."""
    games, seen = arena.games, columns["observation"]
    out = Rows(seen.view(np.uint8), *(columns[name] for name in ("action_mask", "action", "seat", "game")))
    (engine,) = Form(games.spec, "vector", seen.dtype).engines(games.engines)
    write_rows(engine, games.openings.rows[games.seatings["opening"]], games.logs, out)
    played, columns["game"][:] = np.unique(columns["game"], return_inverse=True)
    rewards = games.rulesets[0].rewards(games.states[played]).astype(np.float32)
    columns["outcome"][:] = rewards[columns["game"], columns["seat"]]
    return rewards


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
    """That many decisions of games with `agents[i]` in seat i. The last game is played out, and its rows are cut."""
    if not isinstance(agents, list | tuple) or options.get("players", len(agents)) != len(agents):
        raise InputError(f"agents must be a list with one for each seat, not {show(agents)}")
    rows, key = whole_number("rows", rows, 1, 10**15), key_of(seed, DATA_SEEDS)
    openings = make_openings(game, {**options, "players": len(agents)}, (), starts)
    ruleset = openings.rulesets[0]
    kinds = columns_of(ruleset, check_dtype(dtype))
    needed = rows * sum(kind.itemsize for kind in kinds.values())
    require_memory(needed + min(needed, WORKING_MEMORY), f"{rows:,} rows", "; ask for fewer, or for dtype='uint8'")
    seeds = (key_of(seed, DATA_SEEDS, seat) % 2**32 for seat in range(len(agents)))
    seated = [load_for_training(agent, game, own) for agent, own in zip(agents, seeds, strict=True)]
    columns, rewards = {name: np.empty(rows, kind) for name, kind in kinds.items()}, list[Array]()
    done = dealt = 0
    while done < rows:
        # As many games as the rows so far suggest, and never many more than have been seen.
        wanted = min(rows - done, ROWS_AT_ONCE) * dealt // max(done, 1) + 1
        deals = np.arange(dealt, dealt := dealt + min(wanted, 4 * dealt + 1, MOST_GAMES_AT_ONCE))
        lineups = np.tile(np.arange(len(agents)), (len(deals), 1))
        arena = Arena(openings, seated, Fixtures(lineups, deals, deals, deals % len(openings.rows)), key, True).play()
        part = slice(done, done := min(done + int(arena.games.seatings["decisions"].sum()), rows))
        if not done and dealt > MOST_RESTARTS:
            raise InputError(NO_DECISION)
        earlier = sum(map(len, rewards))
        rewards.append(_write_games(arena, {name: column[part] for name, column in columns.items()}))
        columns["game"][part] += earlier
    about: dict[str, Any] = {"game": ruleset.spec.name, "options": ruleset.options, "layout": ruleset.spec.layout}
    about |= {"agents": list(map(name_of, seated)), "seed": None if seed is None else int(seed)}
    return Data(**columns, rewards=np.concatenate(rewards), about=about)
