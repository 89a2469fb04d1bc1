"""Getting many games to study: by playing them, or from records."""

import math
import os
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import numpy as np

from zoogym.agents.arena import BATCH_SIZE, Arena, Fixtures, lineups_of
from zoogym.benchmarks.contests.running import make_plan
from zoogym.benchmarks.statistics.schedule import StartSchedule
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.game import Game, history_of
from zoogym.envs.records.history import History
from zoogym.envs.vector.openings import Openings
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.files.paths import PathLike, as_path

Games = Game | PathLike | Iterable[Game | PathLike]
STUDY_SEEDS = 1 << 59  # so that these games never meet the luck of a contest or a training run
MOST_GAMES, GAMES_AT_ONCE = 1_000_000, 256


def play_games(
    game: str, agents: Any, games: int = 1000, *, seed: int = 0, starts: Any = None, **options: Any
) -> list[Game]:
    """Play games and keep them, to study with `events`, `rounds`, `outcomes` or `Replay`.

    Every game has chance events of its own, so the games are independent, unlike those of a `match`.

    Args:
        game: "okavango" or "zoo".
        agents: An agent for each seat, as for `match`. They move on by one seat with each game.
        games: The number of games.
        seed: The seed of the games and of the agents' choices.
        starts: Positions to start from, as for `make_batch`.
        **options: The game's options. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        A list of finished `Game` objects, with their records.

    Example:
        >>> from zoogym.benchmarks.analysis import play_games
        >>> games = play_games("okavango", ["expert", "greedy"], games=2)
        >>> [game.notes["agents"] for game in games]
        [['expert', 'greedy'], ['greedy', 'expert']]
    """
    count = whole_number("games", games, 1, MOST_GAMES)
    plan = make_plan("match", game, agents, count, seed, None, options, starts)
    openings = plan.starts or Openings([plan.ruleset])
    # With fewer games than starts, those are a fair sample. Otherwise the games take them in turn.
    schedule = StartSchedule(openings.rows, 1, count, plan.seed)
    period = math.lcm(len(openings.rows), plan.players)  # after which a start would meet the same seats again
    at_once = BATCH_SIZE if plan.is_batched else GAMES_AT_ONCE
    played = []
    for first in range(0, count, at_once):
        numbers = np.arange(first, min(first + at_once, count))
        extra_moves = numbers // period % math.gcd(len(openings.rows), plan.players)
        lineups = lineups_of(plan.matchups, numbers + extra_moves)
        seeds = (key_of(seed, STUDY_SEEDS, first, index) % 2**32 for index in range(plan.players))
        seated = [entrant.player(own, first == 0) for entrant, own in zip(plan.entrants, seeds, strict=True)]
        fixtures = Fixtures(lineups, numbers, numbers, schedule.starts_of(numbers))
        arena = Arena(openings, seated, fixtures, key_of(seed, STUDY_SEEDS), logged=True).play()
        for slot, lineup in enumerate(lineups):
            played.append(arena.game(slot))
            played[-1].notes = {"agents": [plan.entrants[index].name for index in lineup]}
    return played


def _sources(games: Games) -> Iterator[Game | PathLike]:
    if isinstance(games, str | os.PathLike) and as_path(games).is_dir():
        yield from sorted(path for path in as_path(games).iterdir() if path.name.endswith((".jsonl", ".jsonl.gz")))
    elif isinstance(games, Game | str | os.PathLike):
        yield games
    elif isinstance(games, Iterable):
        yield from games
    else:
        raise InputError(f"expected games, record files or a folder of records, not {show(games)}")


def _kind(history: History) -> tuple[str, dict[str, Any], bytes]:
    return history.ruleset.spec.name, history.ruleset.options, history.ruleset.opening.tobytes()


def batches(games: Games) -> Iterator[tuple[int, list[History]]]:
    """Runs of games that share their options and their start, each with the number of its first game."""
    first, kind = 0, None
    for (name, *_), alike in groupby(map(history_of, _sources(games)), key=_kind):
        if kind not in (None, name):
            raise InputError(f"game {first} is {name}, but those before it are {kind}; study each game by itself")
        while batch := list(islice(alike, GAMES_AT_ONCE)):
            yield first, batch
            first, kind = first + len(batch), name
    if first == 0:
        raise InputError(f"there are no games in {show(games)}")
