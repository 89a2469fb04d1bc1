"""Matches and tournaments, from their arguments to their results."""

import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.agents.advice.adviser import champion_of
from zoogym.benchmarks.contests.entrants import enter
from zoogym.benchmarks.contests.plan import EFFORT, Chunk, Plan
from zoogym.benchmarks.contests.results import Results, adjusted_estimates, write_games
from zoogym.benchmarks.contests.store import CHUNKS, PLAN_FILE, RESULT_FILES, Store
from zoogym.benchmarks.contests.workers import MAX_WORKERS, Runner, chunk_runner
from zoogym.benchmarks.statistics.outcomes import gather
from zoogym.benchmarks.statistics.schedule import fewest_deals, tournament_matchups
from zoogym.envs.core.agent import AgentError
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.errors import InputError, one_of, real_number, whole_number
from zoogym.envs.kernel.rows import Array
from zoogym.envs.positions import positions_of
from zoogym.envs.storage.folders import claimed_folder
from zoogym.envs.storage.paths import PathLike, free_path
from zoogym.envs.storage.writing import writable_folder, write_atomically
from zoogym.envs.vector.openings import make_openings

MAX_GAMES = 100_000_000
GAMES_PER_AGENT = 1000  # by default
MOST_GAMES_PER_CHUNK, CHUNKS_WANTED, DEALS_PER_PRECISION_CHUNK = 1024, 64, 50


def make_plan(
    kind: str,
    game: str,
    agents: Any,
    games: int | None,
    seed: int,
    precision: float | None,
    options: Mapping[str, Any],
    starts: Any = None,
    adjust_luck: bool = False,
) -> Plan:
    spec = spec_of(game)
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    entrants = enter(agents, spec)
    if one_of("adjust_luck", adjust_luck, [True, False]):
        champion_of(spec)
    if kind == "match":
        if len(entrants) > spec.max_players or options.get("players", len(entrants)) != len(entrants):
            seats = options.get("players", f"at most {spec.max_players}")
            raise InputError(f"a match takes one agent a seat, but there are {len(entrants)} for {seats} players")
        ruleset, matchups = Ruleset(game, {**options, "players": len(entrants)}), np.arange(len(entrants))[None]
    else:
        ruleset = Ruleset(game, options)
        matchups = tournament_matchups(len(entrants), ruleset.players)
    chosen = {**options, "players": ruleset.players} if kind == "match" else options
    openings = None if starts is None else make_openings(game, chosen, (), starts)
    if precision is not None:
        precision = real_number("precision", precision, 1e-4, 0.5)
    if games is None:
        deals = -(-GAMES_PER_AGENT * max(len(entrants), ruleset.players) // ruleset.players**2)
        deals = (
            MAX_GAMES // ruleset.players
            if precision
            else deals + (-deals % len(matchups) if deals > len(matchups) else 0)
        )
    else:
        deals = max(-(-whole_number("games", games, 1, MAX_GAMES) // ruleset.players), fewest_deals(matchups))
    per_chunk = DEALS_PER_PRECISION_CHUNK if precision else -(-deals // CHUNKS_WANTED)
    per_chunk = min(per_chunk, MOST_GAMES_PER_CHUNK // ruleset.players)
    return Plan(kind, ruleset, entrants, matchups, seed, deals, per_chunk, precision, openings, adjust_luck)


def _chunks(plan: Plan, run: Runner, store: Store | None, records: Path | None) -> Iterator[Chunk]:
    """All of the plan's chunks in order: from the store where it has them, else played and stored."""

    def is_done(index: int) -> bool:
        names = map(plan.record_name, plan.games_of(index))
        return bool(store and store.has(index)) and (not records or all((records / name).exists() for name in names))

    done = 0
    while done < plan.chunks and store and is_done(done) and (stored := store.load(done)):
        yield stored
        done += 1
    for chunk in run(range(done, plan.chunks)):
        for game, text in chunk.records.items() if records else ():
            write_atomically(Path(records or "", plan.record_name(game)), text)
        if store and not chunk.failure:
            store.save(chunk)
        yield chunk


def _check_recordable(plan: Plan, rows: Array) -> None:
    states = positions_of(plan.ruleset, rows).state
    for row in np.flatnonzero(~plan.ruleset.spec.view("position").can_describe(states))[:1]:
        raise InputError(
            f"starts, row {row}: a record cannot start in the middle of a turn; start from game.position()"
        )


def _is_precise(plan: Plan, rows: Array) -> bool:
    shares = gather(plan.matchups, len(plan.entrants), rows["winners"]).win_shares()
    shares = adjusted_estimates(plan, rows) if plan.adjusts_luck else shares
    return all(share.high - share.low <= 2 * (plan.precision or 0) for share in shares)


def _stop(plan: Plan, failure: tuple[str, str], rows: Array, store: Store | None, records: Path | None) -> AgentError:
    """Keep the record of the failed game and the games that were finished. Only a store's files are ours to replace."""
    folder = store.folder if store else records or Path(tempfile.mkdtemp(prefix="zoogym-"))
    failed, games = ((folder / name) if store else free_path(folder / name) for name in ("failed.jsonl", "games.csv"))
    if failure[1]:
        write_atomically(failed, failure[1])
    write_games(games, plan, rows)
    recorded = f", and that game's record is {failed}" if failure[1] else ""
    return AgentError(f"{failure[0]}; the {len(rows):,} finished games are in {games}{recorded}")


def run_plan(
    plan: Plan,
    out: PathLike | None = None,
    record: PathLike | None = None,
    legal: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    on_progress: Callable[[int], None] = lambda games: None,
) -> Results:
    workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    if one_of("legal", legal, [True, False]) and record is None:
        warnings.warn("legal adds to records, so it does nothing without record", stacklevel=3)
    if record is not None and plan.starts:
        _check_recordable(plan, plan.starts.rows)
    with ExitStack() as stack:
        store = None if out is None else Store(stack.enter_context(claimed_folder(out, PLAN_FILE, CHUNKS)), plan)
        records = None if record is None else writable_folder(record)
        run = stack.enter_context(chunk_runner(plan, workers, ray, records is not None, legal))
        parts, effort, games, checked = [], np.zeros((len(plan.entrants), len(EFFORT))), 0, 0
        for chunk in _chunks(plan, run, store, records):
            parts.append(chunk.rows)
            if chunk.failure:
                raise _stop(plan, chunk.failure, np.concatenate(parts), store, records)
            effort, games = effort + chunk.effort, games + len(chunk.rows)
            on_progress(games)
            if plan.precision and games >= 1.02 * checked:  # a check reads every game so far
                parts, checked = [np.concatenate(parts)], games
                if _is_precise(plan, parts[0]):
                    break
        parts = [np.concatenate(parts)]
        results = Results(plan, parts[0], effort)
        if store:
            for kind, name in RESULT_FILES.items():
                getattr(results, f"to_{kind}")(store.folder / name)
        return results


def _contest(kind: str, summary: str) -> Callable[..., Results]:
    def contest(
        game: str,
        agents: Any,
        games: int | None = None,
        *,
        seed: int = 0,
        precision: float | None = None,
        out: PathLike | None = None,
        record: PathLike | None = None,
        legal: bool = False,
        workers: int | None = None,
        ray: str | None = None,
        starts: Any = None,
        adjust_luck: bool = False,
        **options: Any,
    ) -> Results:
        return run_plan(
            make_plan(kind, game, agents, games, seed, precision, options, starts, adjust_luck),
            out,
            record,
            legal,
            workers,
            ray,
        )

    contest.__name__ = contest.__qualname__ = kind
    contest.__doc__ = f"{summary} `agents` is a list of what `load_agent` takes, or a dict of those by name."
    return contest


match = _contest("match", "Play one agent a seat, with the seats rotated.")
tournament = _contest("tournament", "Rate any number of agents.")
