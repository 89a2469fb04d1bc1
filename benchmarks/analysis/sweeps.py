"""One agent's results over a grid of its settings and the game's options, all on the same deals."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from zoogym.agents.core.estimates import difference_interval, mean_interval, results_of, share_interval
from zoogym.agents.loading.names import join_name, split_name
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.results import place_estimates
from zoogym.benchmarks.contests.running import make_plan, run_plan
from zoogym.envs.core.header import CLOCK, seat_shares
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.errors import InputError, show, whole_number
from zoogym.envs.kernel.rows import Array

Grid = Mapping[str, Any]  # by name: a list of values, or a dict of values by their labels
MOST_POINTS = 10_000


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


def _by_deal(plan: Plan, rows: Array) -> tuple[Array, Array, Array, dict[str, int]]:
    """The first agent's win share, the rounds and the share of games that the clock ended; and its results."""
    players = plan.players
    shares = seat_shares(rows["winners"], players)[np.arange(len(rows)), rows["game"] % players]
    means = [values.reshape(-1, players).mean(axis=1) for values in (shares, rows["rounds"], rows["ending"] == CLOCK)]
    return means[0], means[1], means[2], results_of(shares)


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
    **fixed_options: Any,
) -> pd.DataFrame:
    """A row for each combination of `options` and `settings`: `agent` in one seat, and `against` in all others.

    `agent` may be a dict of agents by label, and `against` is by default the first as given. Each row is a match
    on the same deals. `difference` is a row's win share less that of the first row with the same options (of
    all, if only options vary), deal by deal.
    """
    agents = dict(agent) if isinstance(agent, Mapping) else {None: agent}
    if not agents:
        raise InputError("a sweep needs at least one agent")
    plans, rival = [], next(iter(agents.values())) if against is None else against
    players = list(itertools.product(agents, _points("settings", settings)))
    if twice := {*fixed_options} & {*(options or ())} | {*(settings or ())} & {*(options or ())}:
        raise InputError(f"{show(twice.pop())} is given twice")
    for varied, (title, weights) in itertools.product(_points("options", options), players):
        chosen = overlaid(fixed_options, {name: value for name, (_, value) in varied.items()})
        player = _with_settings(agents[title], {name: value for name, (_, value) in weights.items()})
        seated = [player] + [rival] * (Ruleset(game, chosen).players - 1)
        labels = {name: label for name, (label, _) in (varied | weights).items()}
        labels |= {} if title is None else {"agent": title}
        plans.append(
            (labels, make_plan("match", game, seated, games, seed, None, chosen, starts))
        )  # all are checked first

    rows, group = [], len(players) if len(players) > 1 else len(plans)
    for index, (labels, plan) in enumerate(plans):
        played = run_plan(plan, workers=workers).rows
        shares, rounds, clocked, results = _by_deal(plan, played)
        if index % group == 0:
            baseline = shares
        both = min(len(shares), len(baseline))
        estimates = {
            "win_share": share_interval(shares * plan.players, plan.players),
            "difference": difference_interval(shares[:both] - baseline[:both]) if index % group else (0.0, 0.0, 0.0),
            "rounds": mean_interval(rounds),
            "clock": share_interval(clocked * plan.players, plan.players),
        }
        if plan.ruleset.by_place:
            estimates["mean_place"] = place_estimates(plan, played)[0]
        row = labels | {"games": len(shares) * plan.players}
        for name, estimate in estimates.items():
            ends = ("low", "high") if name == "win_share" else (f"{name}_low", f"{name}_high")
            row |= dict(zip((name, *ends), estimate, strict=True))
        rows.append(row | results)
    return pd.DataFrame(rows)
