"""One agent's results over a grid of its settings and the game's options, all on the same deals."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from zoogym.agents.judging.estimates import Estimate, difference_interval, mean_interval, results_of, share_interval
from zoogym.agents.loading.names import join_name, split_name
from zoogym.benchmarks.analysis.shadowing import Changes, has_habit, play_habit_job, run_shadowed
from zoogym.benchmarks.contests.deals import (
    adjusted_interval,
    adjusted_shares,
    first_agents,
    luck_share,
    place_estimates,
    seats_means,
)
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.running import make_plan, run_plan
from zoogym.benchmarks.contests.workers import Workers, start_workers
from zoogym.envs.core.header import CLOCK, seat_shares
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show, whole_number

Grid = Mapping[str, Any]  # by name: a list of values, or a dict of values by their labels
MOST_POINTS = 10_000
NONE = Estimate(0.0, 0.0, 0.0)  # a row's difference from itself


def _points(kind: str, grid: Grid | None) -> list[dict[str, tuple[Any, Any]]]:
    """Every combination, with a label and a value for each name."""
    if not isinstance(grid, Mapping | None):
        raise InputError(f"{kind} must be a dict of lists of values, not {show(grid)}")
    axes = {}
    for name, values in (grid or {}).items():
        listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
        if not listed:
            raise InputError(f"{kind} must give a list of values for {show(name)}, not {show(values)}")
        plain = [value.item() if isinstance(value, np.generic) else value for value in listed]
        axes[name] = list(values.items()) if isinstance(values, Mapping) else list(zip(plain, plain, strict=True))
    whole_number(
        f"the number of combinations of {kind}", int(np.prod([len(axis) for axis in axes.values()])), 1, MOST_POINTS
    )
    return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]


def _with_settings(agent: Any, settings: Mapping[str, Any]) -> Any:
    if not settings:
        return agent
    if not isinstance(agent, str):
        raise InputError(f"settings go to an agent's name, such as 'expert' or 'module:attribute', not {show(agent)}")
    name, own = split_name(agent)
    return join_name(name, own | dict(settings))


def _tables(against: Any, first_agent: Any) -> dict[Any, Any]:
    """By label, or under None if there is one: an agent for all other seats, or a list of them."""
    tables = dict(against) if isinstance(against, Mapping) else {None: first_agent if against is None else against}
    if not tables or any(isinstance(table, list | tuple) and not table for table in tables.values()):
        raise InputError(f"against must name at least one agent, not {show(against)}")
    return tables


def _rivals(game: str, table: Any, options: Mapping[str, Any]) -> list[Any]:
    """A list sets the number of players. For more seats than that, it is gone through again."""
    if isinstance(table, list | tuple) and "players" not in options:
        return list(table)
    listed = list(table) if isinstance(table, list | tuple) else [table]
    seats = Ruleset(game, options).players - 1
    if len(listed) > seats:
        raise InputError(f"against has {len(listed)} agents, but a game of {seats + 1} has seats for {seats}")
    return list(itertools.islice(itertools.cycle(listed), seats))


class Played(NamedTuple):
    plan: Plan
    rows: Array

    def by_deal(self, values: Array) -> Array:
        return values.reshape(-1, self.plan.players).mean(axis=1)

    @property
    def shares(self) -> Array:
        return seat_shares(self.rows["winners"], self.plan.players)

    @property
    def own(self) -> Array:
        return self.by_deal(first_agents(self.plan, self.rows, self.shares))

    @property
    def own_adjusted(self) -> Array:
        return self.by_deal(first_agents(self.plan, self.rows, adjusted_shares(self.plan, self.rows)))


def _less(first: Array, second: Array) -> Array:
    """In the deals that both have."""
    both = min(len(first), len(second))
    return first[:both] - second[:both]


def _seat_advantages(played: Played) -> dict[str, Estimate]:
    plan, rows = played
    if plan.adjusts_luck:
        shares = [adjusted_interval(seat) for seat in seats_means(plan, adjusted_shares(plan, rows))]
    else:
        shares = [share_interval(seat * plan.players, plan.players) for seat in seats_means(plan, played.shares)]
    return {f"seat_{seat}": Estimate(*(end - 1 / plan.players for end in share)) for seat, share in enumerate(shares)}


def _estimates(played: Played, baseline: Played) -> dict[str, Estimate]:
    plan, rows = played
    is_baseline = played is baseline
    estimates = {
        "win_share": share_interval(played.own * plan.players, plan.players),
        "difference": NONE if is_baseline else difference_interval(_less(played.own, baseline.own)),
        "rounds": mean_interval(played.by_deal(rows["rounds"])),
        "clock": share_interval(played.by_deal(rows["ending"] == CLOCK) * plan.players, plan.players),
    }
    if plan.ruleset.by_place:
        estimates["mean_place"] = place_estimates(plan, rows)[0]
    if plan.adjusts_luck:
        difference = _less(played.own_adjusted, baseline.own_adjusted)
        estimates["adjusted_win_share"] = adjusted_interval(played.own_adjusted)
        estimates["adjusted_difference"] = NONE if is_baseline else adjusted_interval(difference)
        estimates["luck_share"] = luck_share(plan, rows)
    return estimates | _seat_advantages(played)


def _columns(played: Played, baseline: Played) -> dict[str, Any]:
    columns: dict[str, Any] = {"games": len(played.rows)}
    for name, estimate in _estimates(played, baseline).items():
        ends = ("low", "high") if name == "win_share" else (f"{name}_low", f"{name}_high")
        columns |= dict(zip((name, *ends), estimate, strict=True))
    return columns | results_of(first_agents(*played, played.shares))


def _play(plan: Plan, workers: Workers) -> tuple[Played, Changes | None]:
    """With what the first agent's habit changed, if it has one."""
    if not has_habit(plan) or plan.has_text_agent:  # whose model is not to be asked twice
        return Played(plan, run_plan(plan, started=workers).rows), None
    jobs = run_shadowed(plan, workers, play_habit_job)
    rows = np.concatenate([rows for rows, _ in jobs])
    return Played(plan, rows), Changes.joined(changes for _, changes in jobs)


def _habit_columns(plan: Plan, changes: Changes | None) -> dict[str, float]:
    if changes is None:
        return dict.fromkeys(["changed", "unmet"], np.nan if has_habit(plan) else 0.0)
    return {"changed": changes.changed_share, "unmet": changes.unmet_share}


def sweep(
    game: str,
    agent: Any,
    against: Any = None,
    *,
    settings: Grid | None = None,
    options: Grid | None = None,
    games: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    starts: Any = None,
    adjust_luck: Any = False,
    **fixed_options: Any,
) -> pd.DataFrame:
    """Play a match for each combination of an agent's settings and the game's options, all on the same deals.

    Args:
        game: "okavango" or "zoo".
        agent: The agent under study, as `load_agent` takes it, or a dict of several by label. It plays one seat.
        against: The agent in the other seats. The default is the first agent, as it was given. A list is a mixed table,
            clockwise from the agent, and sets the number of players. A dict has several tables by label.
        settings: A dict from the name of one of the agent's settings to a list of values, or to a dict of values by
            label. The agent must then be given by its name.
        options: The same for the game's options.
        games: The number of games for each combination.
        seed: The seed of the deals.
        workers: How many processes play.
        starts: Positions to start from, as for `match`.
        adjust_luck: As for `match`.
        **fixed_options: The game's options that are the same for all combinations.

    Returns:
        A frame with a row for each combination, and the agent's `win_share`, `low`, `high`, `games`, `wins`, `draws`
        and `losses`. `difference` is its win share less that of the first row with the same options and table, or of
        the very first row if the agent does not vary. `rounds` is the mean length, `clock` the share of games that
        reached `max_rounds`, and `seat_0`, `seat_1` and so on are each seat's advantage. Each of these has an interval,
        as in `rounds_low` and `rounds_high`. For a `Habit`, `changed` and `unmet` are the shares of its decisions in
        which its rule changed the move, or could not be followed; they are NaN if a `TextAgent` plays. `adjust_luck`
        adds `luck_share`, `adjusted_win_share` and `adjusted_difference`, and the option `play_on` adds `mean_place`.

    Example:
        >>> from zoogym.agents import Habit
        >>> from zoogym.benchmarks.analysis import sweep
        >>> agents = {"plain": "greedy", "walker": Habit("greedy", {("car", "plane"): "roll"})}
        >>> (sweep("zoo", agents, games=6).changed > 0).tolist()
        [False, True]
    """
    agents = dict(agent) if isinstance(agent, Mapping) else {None: agent}
    if not agents:
        raise InputError("a sweep needs at least one agent")
    tables = _tables(against, next(iter(agents.values())))
    players = list(itertools.product(agents, _points("settings", settings)))
    if twice := {*fixed_options} & {*(options or ())} | {*(settings or ())} & {*(options or ())}:
        raise InputError(f"{show(twice.pop())} is given twice")
    plans = []  # all are checked before any is played
    for varied, table, (title, weights) in itertools.product(_points("options", options), tables, players):
        chosen = overlaid(fixed_options, {name: value for name, (_, value) in varied.items()})
        player = _with_settings(agents[title], {name: value for name, (_, value) in weights.items()})
        seated = [player, *_rivals(game, tables[table], chosen)]
        labels = {name: label for name, (label, _) in (varied | weights).items()}
        labels |= {name: label for name, label in {"agent": title, "against": table}.items() if label is not None}
        plans.append((labels, make_plan("match", game, seated, games, seed, None, chosen, starts, adjust_luck)))

    rows, group = [], len(players) if len(players) > 1 else len(plans)
    reports_habits = any(has_habit(plan) for _, plan in plans)
    with start_workers(workers, None) as started:
        for index, (labels, plan) in enumerate(plans):
            played, changes = _play(plan, started)
            if index % group == 0:
                baseline = played
            rows.append(labels | _columns(played, baseline) | (_habit_columns(plan, changes) if reports_habits else {}))
    return pd.DataFrame(rows)
