"""Matches and tournaments, from their arguments to their results."""

import functools
import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.agents.advice.adviser import CHAMPION, champion_of
from zoogym.agents.arena import BATCH_SIZE
from zoogym.benchmarks.contests.deals import adjusted_estimates, decision_of
from zoogym.benchmarks.contests.entrants import Entrant, make_entrant, named_agents
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.playing import EFFORT, Chunk, play_job
from zoogym.benchmarks.contests.results import Results, write_games
from zoogym.benchmarks.contests.seeding import TEXT_COUNTS
from zoogym.benchmarks.contests.store import CHUNKS, PLAN_FILE, RESULT_FILES, Store
from zoogym.benchmarks.contests.workers import Runner, Workers, start_workers
from zoogym.benchmarks.statistics.nash import require_solver
from zoogym.benchmarks.statistics.outcomes import gather
from zoogym.benchmarks.statistics.schedule import fewest_deals, tournament_matchups
from zoogym.benchmarks.statistics.sequential import OPEN
from zoogym.envs.core.player import AgentError
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.positions import positions_of
from zoogym.envs.vector.openings import make_openings
from zoogym.envs.views import position_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of, real_number, show, whole_number
from zoogym.runtime.files.folders import claimed_folder
from zoogym.runtime.files.paths import PathLike, free_path
from zoogym.runtime.files.writing import writable_folder, write_atomically

MAX_GAMES = 100_000_000
GAMES_PER_AGENT = 1000  # by default


def _luck_judge(adjust_luck: Any, ruleset: Ruleset) -> Entrant | None:
    if isinstance(adjust_luck, bool | np.bool_ | None):
        return make_entrant(CHAMPION, champion_of(ruleset.spec), ruleset) if adjust_luck else None
    judge = make_entrant(None, adjust_luck, ruleset)
    if not judge.agent.can_judge:
        raise InputError(f"adjust_luck is True or a judge, and {show(judge.name)} cannot judge positions")
    return judge


def _deals(games: int | None, is_open_ended: bool, agents: int, matchups: Array) -> int:
    players = matchups.shape[1]
    if games is not None:
        return max(-(-whole_number("games", games, 1, MAX_GAMES) // players), fewest_deals(matchups))
    if is_open_ended:
        return MAX_GAMES // players
    deals = -(-GAMES_PER_AGENT * max(agents, players) // players**2)
    return deals + (-deals % len(matchups) if deals > len(matchups) else 0)


def _margin(decide: Any, kind: str, precision: float | None, players: int) -> float | None:
    if decide is None:
        return None
    if kind != "match":
        raise InputError("decide is about the first agent of a match, and a tournament has none; play a match")
    if precision:
        raise InputError("decide and precision each say when to stop; give one of them")
    return real_number("decide", decide, 1e-4, round(0.9 / players, 4))  # it must stay below the fair share


def make_plan(
    kind: str,
    game: str,
    agents: Any,
    games: int | None,
    seed: int,
    precision: float | None,
    options: Mapping[str, Any],
    starts: Any = None,
    adjust_luck: Any = False,
    batch_size: int = BATCH_SIZE,
    decide: float | None = None,
    ranking: bool = False,
) -> Plan:
    spec = spec_of(game)
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    batch_size = whole_number("batch_size", batch_size, 1, MAX_GAMES)
    if precision is not None:
        precision = real_number("precision", precision, 1e-4, 0.5)
    named = named_agents(agents)
    if kind == "match":
        if len(named) > spec.max_players or options.get("players", len(named)) != len(named):
            seats = options.get("players", f"at most {spec.max_players}")
            raise InputError(f"a match takes one agent a seat, but there are {len(named)} for {seats} players")
        options = {**options, "players": len(named)}
    ruleset = Ruleset(game, options)
    matchups = np.arange(len(named))[None] if kind == "match" else tournament_matchups(len(named), ruleset.players)
    decide = _margin(decide, kind, precision, ruleset.players)
    if one_of("ranking", ranking, [True, False]):
        require_solver()
    plan = Plan(
        kind=kind,
        ruleset=ruleset,
        entrants=[make_entrant(name, given, ruleset) for name, given in named],
        matchups=matchups,
        seed=seed,
        deals=_deals(games, bool(precision or decide), len(named), matchups),
        precision=precision,
        decide=decide,
        ranking=ranking,
        starts=None if starts is None else make_openings(game, options, (), starts),
        luck_judge=_luck_judge(adjust_luck, ruleset),
        batch_size=batch_size,
    )
    if ranking:
        plan.require_all_to_meet(plan.deals)
    return plan


def _stored_chunks(plan: Plan, store: Store, records: Path | None) -> Iterator[Chunk]:
    """Up to the first that lacks its file or a record."""
    for index in range(plan.chunks):
        if (chunk := store.load(index)) is None:
            return
        plan.take_mark(chunk.moves or b"")
        if records and not all((records / plan.record_name(game)).exists() for game in plan.games_of(index)):
            if plan.has_text_agent:
                raise InputError(
                    f"{records} lacks the records of games in {store.folder}, and games with a TextAgent are not "
                    "played again; leave record out, or choose another folder"
                )
            return
        yield chunk


def _chunks(plan: Plan, runner: Runner, store: Store | None, records: Path | None) -> Iterator[Chunk]:
    """All of the plan's chunks in order: from the store where it has them, else played and stored."""
    done = 0
    for done, chunk in enumerate(_stored_chunks(plan, store, records) if store else (), 1):  # noqa: B007
        yield chunk
    if done == plan.chunks:
        return
    for chunk in runner.run(plan.jobs(done, plan.chunks, runner.workers)):
        if chunk.index < done:
            continue
        plan.take_mark(chunk.moves or b"")
        for game, text in chunk.records.items():
            write_atomically(Path(records or "", plan.record_name(game)), text)
        if store and len(chunk.rows) == len(plan.games_of(chunk.index)):
            store.save(chunk)
        yield chunk


def _warn_of_idle_workers(plan: Plan, workers: int) -> None:
    jobs = len(list(itertools.islice(plan.jobs(0, plan.chunks), workers)))
    if plan.depends_on_batches and jobs < min(workers, plan.chunks):
        warnings.warn(
            f"only {jobs} of {workers} workers will have games, as an agent with a generator of its own is given the "
            "same batches on any number of them; a lower batch_size makes more",
            stacklevel=4,
        )


def _check_recordable(plan: Plan, rows: Array) -> None:
    states = positions_of(plan.ruleset, rows).state
    can_describe = position_view(plan.ruleset.spec).can_describe(states)
    if not can_describe.all():
        raise InputError(
            f"starts, row {can_describe.argmin()}: a record cannot start in the middle of a turn; "
            "start from game.position()"
        )


def _is_settled(plan: Plan, rows: Array) -> bool:
    if plan.ranking and plan.strangers(len(rows) // plan.players):
        return False
    if plan.decide:
        return decision_of(plan, rows) != OPEN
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


def check_recording(record: PathLike | None, legal: bool) -> None:
    if one_of("legal", legal, [True, False]) and record is None:
        raise InputError("legal adds to records, so it needs record")


def _play(
    plan: Plan, runner: Runner, store: Store | None, records: Path | None, on_progress: Callable[[int], None]
) -> Results:
    parts: list[Array] = []
    effort = np.zeros((len(plan.entrants), len(EFFORT)))
    text_counts = np.zeros((len(plan.entrants), len(TEXT_COUNTS)), np.int64)
    games = checked = 0
    is_whole = True
    for chunk in _chunks(plan, runner, store, records):
        parts.append(chunk.rows)
        if chunk.failure:
            raise _stop(plan, chunk.failure, np.concatenate(parts), store, records)
        is_whole &= len(chunk.rows) == len(plan.games_of(chunk.index))  # or else a failure follows
        effort += chunk.effort
        if chunk.text_counts is not None:
            text_counts += chunk.text_counts
        games += len(chunk.rows)
        on_progress(games)
        if plan.is_open_ended and is_whole and games >= 1.02 * checked:  # a check reads every game so far
            parts = [np.concatenate(parts)]
            checked = games
            if _is_settled(plan, parts[0]):
                break
    parts = [np.concatenate(parts)]
    return Results(plan, parts[0], effort, text_counts if plan.has_text_agent else None)


def run_plan(
    plan: Plan,
    out: PathLike | None = None,
    record: PathLike | None = None,
    legal: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    on_progress: Callable[[int], None] = lambda games: None,
    started: Workers | None = None,
) -> Results:
    """`started` takes the place of `workers` and `ray`, for a caller that has many plans."""
    check_recording(record, legal)
    if record is not None and plan.starts:
        _check_recordable(plan, plan.starts.rows)
    with ExitStack() as stack:
        store = None if out is None else Store(stack.enter_context(claimed_folder(out, PLAN_FILE, CHUNKS)), plan)
        records = None if record is None else writable_folder(record)
        play = functools.partial(play_job, record=records is not None, legal=legal)
        runner = (started or stack.enter_context(start_workers(workers, ray)))(plan, play)
        _warn_of_idle_workers(plan, runner.workers)
        if store:
            store.start(*runner)
        results = _play(plan, runner, store, records, on_progress)
        if store:
            for kind, name in RESULT_FILES.items():
                getattr(results, f"to_{kind}")(store.folder / name)
        return results


def match(
    game: str,
    agents: Any,
    games: int | None = None,
    *,
    seed: int = 0,
    precision: float | None = None,
    decide: float | None = None,
    ranking: bool = False,
    out: PathLike | None = None,
    record: PathLike | None = None,
    legal: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    starts: Any = None,
    adjust_luck: Any = False,
    batch_size: int = BATCH_SIZE,
    **options: Any,
) -> Results:
    """Play agents against each other, one in each seat, and measure their win rates with confidence intervals.

    A *deal* is one draw of the dice, tiles and cards. Each deal is played once under every rotation of the seats. See
    docs/evaluation.md for the method.

    Args:
        game: "okavango" or "zoo".
        agents: A list with an agent for each seat, as `load_agent` takes them, or a dict of those by the names that the
            results should use. Its length sets the number of players. Your own object plays without being copied. A
            class is called once in each process, or if it takes `seed`, once for each chunk of games.
        games: The number of games in all, rounded up to whole deals. The default is about 1,000. With `precision` or
            `decide` it is only an upper limit.
        seed: The seed of the deals and of the agents' choices.
        precision: Play until every agent's 95% interval is at most this wide on each side, such as 0.01.
        decide: A margin, such as 0.02. Play until a sequential test finds that the first agent is "better" or "worse"
            than its fair share of 1 / players, or "equal" to within the margin. The verdict is `summary["decision"]`,
            which is "open" if `games` ran out first.
        ranking: Whether the summary and the report include `Results.ranking`.
        out: A folder that keeps the games and the reports. The same call goes on from it after a stop, and with more
            `games` it plays only the new ones. The folder is refused if an agent's class name, `version`, `fingerprint`
            or weights have changed. After any other change to an agent of yours, all its stored games must repeat; with
            no change, its last 64 must.
        record: A folder that gets a record of each game.
        legal: Whether those records also list the legal moves.
        workers: How many processes play. The default is this process alone. The results are the same for any number.
        ray: The address of a Ray cluster to play on, or "local" to start one on loopback. Its workers are sent the
            agents' weights and modules, and need the same zoogym. "local" is refused once Ray has been imported.
        starts: Positions to start from, as for `make_batch`. Each is played under every rotation of the seats, and they
            are shuffled if some cannot come round. The column `start` of `Results.games` says which one a game had.
        adjust_luck: True to add win shares with the luck taken out, by a control variate from "champion". It may also
            be another agent that evaluates positions. This narrows the intervals, but each game takes longer.
            `summary["luck"]` is then a lower bound on the share of the results' variance that is luck.
        batch_size: The most positions that an agent is asked about in one call. It changes the games only if an agent
            has a random generator of its own, in place of `Decisions.noise`.
        **options: The game's options. See docs/okavango.md and docs/zoo.md for the lists.

    Returns:
        The `Results`.

    Raises:
        AgentError: If an agent raises an error or plays an illegal move.

    Example:
        >>> from zoogym.benchmarks import match
        >>> results = match("okavango", ["greedy", "random"], games=20)
        >>> results.agents[["label", "win_share", "games"]]
            label  win_share  games
        0  greedy        1.0     20
        1  random        0.0     20
    """
    plan = make_plan(
        "match", game, agents, games, seed, precision, options, starts, adjust_luck, batch_size, decide, ranking
    )
    return run_plan(plan, out, record, legal, workers, ray)


def tournament(
    game: str,
    agents: Any,
    games: int | None = None,
    *,
    seed: int = 0,
    precision: float | None = None,
    decide: float | None = None,
    ranking: bool = False,
    out: PathLike | None = None,
    record: PathLike | None = None,
    legal: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    starts: Any = None,
    adjust_luck: Any = False,
    batch_size: int = BATCH_SIZE,
    **options: Any,
) -> Results:
    """Play any number of agents against each other at mixed tables, and rate them on the Elo scale.

    "greedy" has the rating 0, or without it the first agent does. See docs/evaluation.md for the method.

    Args:
        game: "okavango" or "zoo".
        agents: A list of agents, as `load_agent` takes them, or a dict of those by the names that the results should
            use. With fewer agents than seats, an agent takes several seats, and its win share is for one seat.
        games: The number of games in all, rounded up to whole deals. The default gives each agent about 1,000.
        seed: As for `match`.
        precision: As for `match`.
        decide: It must be None, as only a match has a first agent to decide about.
        ranking: As for `match`.
        out: As for `match`.
        record: As for `match`.
        legal: As for `match`.
        workers: As for `match`.
        ray: As for `match`.
        starts: As for `match`.
        adjust_luck: As for `match`.
        batch_size: As for `match`.
        **options: The game's options. `players` sets the number of seats at each table.

    Returns:
        The `Results`, whose frame `agents` has each agent's `rating`.

    Example:
        >>> from zoogym.benchmarks import tournament
        >>> results = tournament("okavango", ["random", "greedy", "expert"], games=60)
        >>> results.agents.sort_values("rating").label.tolist()
        ['random', 'greedy', 'expert']
    """
    plan = make_plan(
        "tournament", game, agents, games, seed, precision, options, starts, adjust_luck, batch_size, decide, ranking
    )
    return run_plan(plan, out, record, legal, workers, ray)
